import type { MergeableState, MergeStateStatus, PullRequestReviewDecision } from '@octokit/graphql-schema'
import { refuse } from './basics'
import { newCheck, newest, passed, type CheckOptions, type CheckOutcome, type StatusOutcome } from './checks'
import type { MergeMethod } from './git'
import { Issue, type IssueOptions } from './issue'
import type { Repo } from './repo'
import { Review, Thread, type ReviewOptions } from './review'

export interface PullOptions extends Partial<Omit<IssueOptions, 'state'>> {
  head: string
  base?: string
  /** The fork that has the head branch. */
  from?: Repo
  draft?: boolean
  closes?: number[]
  maintainerCanModify?: boolean
}

const CLOSING_WORDS = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi

export class Pull extends Issue {
  readonly branch: string
  readonly base: string
  readonly from: Repo
  readonly maintainerCanModify: boolean
  readonly reviews: Review[] = []
  readonly threads: Thread[] = []
  private readonly linked: number[]
  draft: boolean
  /** The two tips when the repository was last read, or when this was closed. */
  headOid = ''
  baseOid = ''
  mergeCommit: string | null = null
  autoMerge: MergeMethod | null = null
  /** It stays in the merge queue until a test merges it or clears this. */
  queued = false
  /** Replaces what git says. */
  mergeable: MergeableState | undefined

  constructor(repo: Repo, options: PullOptions) {
    super(repo, { ...options, title: options.title ?? options.head }, 'pull')
    this.branch = options.head
    this.base = options.base ?? repo.defaultBranch
    this.from = options.from ?? repo
    this.maintainerCanModify = this.from !== repo && (options.maintainerCanModify ?? true)
    this.draft = options.draft ?? false
    this.linked = options.closes ?? []
  }

  get head(): string {
    this.repo.sync()
    return this.headOid
  }

  get closes(): Issue[] {
    const named = this.base === this.repo.defaultBranch ? [...this.body.matchAll(CLOSING_WORDS)] : []
    const numbers = [...this.linked, ...named.map((match) => Number(match[1]))]
    return this.repo.issues.filter(({ number }) => numbers.includes(number))
  }

  check(name: string, outcome: CheckOutcome, options: CheckOptions = {}) {
    return this.repo.report(this.head, newCheck('CheckRun', name, outcome, options))
  }

  status(context: string, outcome: StatusOutcome, options: { url?: string } = {}) {
    return this.repo.report(this.head, newCheck('StatusContext', context, outcome, options))
  }

  review(options: ReviewOptions): Review {
    this.repo.sync()
    const review = this.repo.meet(new Review(this, options))
    this.reviews.push(review)
    this.threads.push(...(options.threads ?? []).map((thread) => new Thread(review, thread)))
    if (review.state !== 'PENDING') this.touch()
    this.settle()
    return review
  }

  /** Each author's last review, of those in the given states. */
  latestReviews(...states: Review['state'][]): Review[] {
    const reviews = this.reviews.filter(({ state }) => states.includes(state))
    return [...new Map(reviews.map((review) => [review.author, review])).values()]
  }

  get reviewDecision(): PullRequestReviewDecision | null {
    if (!this.repo.requiresReview) return null
    const opinions = this.latestReviews('APPROVED', 'CHANGES_REQUESTED').filter(({ author }) =>
      this.repo.canPush(author),
    )
    if (opinions.length === 0) return 'REVIEW_REQUIRED'
    return opinions.every(({ state }) => state === 'APPROVED') ? 'APPROVED' : 'CHANGES_REQUESTED'
  }

  get mergeability(): MergeableState {
    if (this.state !== 'OPEN') return 'UNKNOWN'
    return this.mergeable ?? (this.repo.bare.conflicts(this.baseOid, this.headOid) ? 'CONFLICTING' : 'MERGEABLE')
  }

  get mergeStateStatus(): MergeStateStatus {
    const { repo, mergeability } = this
    if (mergeability !== 'MERGEABLE') return mergeability === 'UNKNOWN' ? 'UNKNOWN' : 'DIRTY'
    if (repo.requiresUpToDate && repo.bare.history(this.baseOid, this.headOid).length > 0) return 'BEHIND'
    if (this.unmetRule) return 'BLOCKED'
    return newest(repo.checksOf(this.headOid)).every(passed) ? 'CLEAN' : 'UNSTABLE'
  }

  get unmetRule(): string | undefined {
    const checks = newest(this.repo.checksOf(this.headOid))
    for (const name of this.repo.requiredChecks) {
      const check = checks.find((candidate) => candidate.name === name)
      if (!check) return `Required status check "${name}" is expected.`
      if (!passed(check))
        return `Required status check "${name}" is ${check.state === 'PENDING' ? 'in progress' : 'failing'}.`
    }
    if ((this.reviewDecision ?? 'APPROVED') === 'APPROVED') return undefined
    return 'At least 1 approving review is required by reviewers with write access.'
  }

  get ready(): boolean {
    return !this.draft && ['CLEAN', 'UNSTABLE'].includes(this.mergeStateStatus)
  }

  /** Follows the two branches. A missing tip is a deleted branch. */
  follow(head: string | undefined, base: string | undefined): void {
    if (!head || !base) return this.end('CLOSED')
    const { bare } = this.repo
    if (head !== this.headOid) {
      const ref = `refs/pull/${this.number}/head`
      if (this.from === this.repo) bare.git('update-ref', ref, head)
      else bare.git('fetch', '--no-tags', this.from.bare.path, `+${head}:${ref}`)
      this.headOid = head
      this.touch()
    }
    if (this.baseOid && base !== this.baseOid && bare.history(base, this.baseOid).includes(head)) {
      this.mergeCommit = base
      return this.end('MERGED')
    }
    this.baseOid = base
  }

  /** Carries out an auto-merge whose requirements are met. */
  settle(): void {
    if (!this.autoMerge || !this.ready) return
    if (this.repo.mergeQueue) this.queued = true
    else this.land(this.autoMerge)
  }

  /** Merges as an administrator can, whatever the rules say. */
  merge(method: MergeMethod = 'SQUASH', message?: string): void {
    this.repo.sync()
    if (this.state !== 'OPEN') refuse('Pull Request is not mergeable')
    this.land(method, message)
  }

  override close(): void {
    this.repo.sync()
    if (this.state === 'OPEN') this.end('CLOSED')
  }

  private land(method: MergeMethod, message = `${this.title} (#${this.number})`): void {
    const { repo } = this
    this.mergeCommit = repo.bare.merge(method, this.baseOid, this.headOid, message)
    if (!this.mergeCommit) refuse('Pull Request is not mergeable')
    repo.bare.git('update-ref', `refs/heads/${this.base}`, this.mergeCommit, this.baseOid)
    if (repo.deleteBranchOnMerge && this.from === repo) repo.bare.git('update-ref', '-d', `refs/heads/${this.branch}`)
    this.end('MERGED')
    repo.sync()
  }

  private end(state: 'CLOSED' | 'MERGED'): void {
    super.close()
    this.state = state
    this.autoMerge = null
    this.queued = false
    if (state === 'MERGED') for (const issue of this.closes) issue.close()
  }
}
