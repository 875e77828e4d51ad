import type { RepositoryPermission } from '@octokit/graphql-schema'
import { newIds, VIEWER, type Post } from './basics'
import { newCheck, type Check, type CheckOptions, type CheckOutcome } from './checks'
import { BareRepository, type MergeMethod } from './git'
import { Issue, type IssueOptions } from './issue'
import { Pull, type PullOptions } from './pull'

/** All of these can be changed at any time. */
export class Settings {
  defaultBranch = 'main'
  parent: Repo | undefined
  squashMergeAllowed = true
  mergeCommitAllowed = true
  rebaseMergeAllowed = true
  viewerDefaultMergeMethod: MergeMethod = 'MERGE'
  autoMergeAllowed = false
  mergeQueue = false
  requiresReview = false
  requiresUpToDate = false
  requiredChecks: string[] = []
  deleteBranchOnMerge = false
  unreadable = false
  /** Its PRs are holes, each with an error, among the viewer's. */
  needsSignOn = false
  /** By login. The viewer, and anyone who has posted as a member, has WRITE unless listed. */
  permissions: Record<string, RepositoryPermission> = {}
}

export class Repo extends Settings {
  readonly id = newIds('R').id
  readonly owner: string
  readonly name: string
  readonly url: string
  readonly bare: BareRepository
  readonly issues: Issue[] = []
  readonly pulls: Pull[] = []
  /** By commit. */
  readonly checks = new Map<string, Check[]>()
  /** As of the last `sync`. */
  branches = new Map<string, string>()
  private readonly members = new Set([VIEWER])

  constructor(
    readonly nameWithOwner: string,
    barePath: string,
    settings: Partial<Settings>,
  ) {
    super()
    Object.assign(this, settings)
    ;[this.owner, this.name] = nameWithOwner.split('/') as [string, string]
    this.url = `https://github.com/${nameWithOwner}`
    this.bare = new BareRepository(barePath)
  }

  get items(): Issue[] {
    return [...this.issues, ...this.pulls]
  }

  issue(options: IssueOptions): Issue {
    const issue = new Issue(this, options)
    this.issues.push(issue)
    return issue
  }

  pull(options: PullOptions): Pull {
    const pull = new Pull(this, options)
    this.pulls.push(pull)
    this.sync()
    if (pull.headOid) return pull
    this.pulls.pop()
    throw new Error(`Push ${pull.branch} and ${pull.base} before opening a pull request between them.`)
  }

  /** The newest pull request from a branch of that name. */
  pullOf(branch: string): Pull | undefined {
    return this.pulls.findLast((pull) => pull.branch === branch)
  }

  check(branchOrOid: string, name: string, outcome: CheckOutcome, options: CheckOptions = {}): Check {
    const commit = this.bare.commit(branchOrOid)
    if (!commit) throw new Error(`${this.nameWithOwner} has no ${branchOrOid}.`)
    this.sync()
    return this.report(commit, newCheck('CheckRun', name, outcome, options))
  }

  /** A status replaces the one with its context. A run is listed beside the earlier ones. */
  report(commit: string, check: Check): Check {
    const isReplaced = ({ kind, name }: Check) => kind === 'StatusContext' && kind === check.kind && name === check.name
    this.checks.set(commit, [...this.checksOf(commit).filter((other) => !isReplaced(other)), check])
    for (const pull of this.pulls) pull.settle()
    return check
  }

  checksOf(commit: string): Check[] {
    return this.checks.get(commit) ?? []
  }

  /** Notices pushes. */
  sync(): void {
    const open = this.pulls.filter(({ state }) => state === 'OPEN')
    for (const repo of new Set([this, ...open.map(({ from }) => from)])) repo.branches = repo.bare.branches()
    for (const pull of open) pull.follow(pull.from.branches.get(pull.branch), this.branches.get(pull.base))
    for (const pull of open) pull.settle()
  }

  /** Learns from a post whether its author is a member. */
  meet<Kind extends Post>(post: Kind): Kind {
    if (post.author && ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(post.association)) this.members.add(post.author)
    return post
  }

  get collaborators(): Map<string, RepositoryPermission> {
    return new Map([
      ...[...this.members].map((login) => [login, 'WRITE'] as const),
      ...Object.entries(this.permissions),
    ])
  }

  canPush(login: string | null): boolean {
    return ['WRITE', 'MAINTAIN', 'ADMIN'].includes(this.collaborators.get(login ?? '') ?? '')
  }
}

export function sameName(one: string | null, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase()
}

export function findRepo(repos: Repo[], nameWithOwner: string): Repo | undefined {
  return repos.find((repo) => !repo.unreadable && sameName(repo.nameWithOwner, nameWithOwner))
}
