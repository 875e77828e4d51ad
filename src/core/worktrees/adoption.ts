import { existsSync, realpathSync } from 'node:fs'
import { messageOf, oneLine } from '../../shared/text'
import { assertBranchName, commitAt, fetchRef, mainRemote, NETWORK_LIMIT_MS, type Start } from '../git/base'
import { gitLine, type Checkout } from '../git/git'
import { gitFolder } from '../git/head'
import { expandPath, type Project } from '../projects/project'
import { listWorktrees, sharedFolder, type ListedWorktree } from './registration'

const PULL_REQUEST = /^(?:#?|https?:\/\/([^/]+)\/([^/]+\/[^/]+)\/pull\/)(\d{1,9})(?:(?<=\/pull\/\d+)[/?#].*)?$/

export interface BranchAdoption {
  /** A `copy` is a local branch that Muster is to create. */
  kind: 'branch' | 'copy'
  branch: string
  start: Start
  /** The remote whose branch of the same name a copy is to follow. */
  remote?: string
  pr?: string
}

export type Adoption = BranchAdoption | ({ kind: 'worktree' } & ListedWorktree)

interface Search {
  repo: Checkout
  project: Project
  note: (text: string) => void
}

/** Works out what `adopt` was pointed at, and fetches it. Changes no branch and no folder. */
export async function findAdoption(search: Search, target: string, cwd: string): Promise<Adoption> {
  const { repo, project } = search
  if (!sharedFolder(project.path))
    throw new Error(`${project.name} is not a git repository, so it has nothing to adopt.`)
  const worktrees = await listWorktrees(repo)
  const path = expandPath(target, cwd)
  const real = existsSync(path) ? realpathSync(path) : path
  const worktree = worktrees.find((listed) => listed.path === real)
  if (worktree || /^[/.~]/.test(target)) {
    if (real === project.path)
      throw new Error(`That is the project's own folder: "muster spawn ${project.name} --here".`)
    // Without its .git file, git in that folder could act on a repository further up.
    if (!worktree || !existsSync(gitFolder(real) ?? ''))
      throw new Error(`${path} is not a worktree of ${project.name}.`)
    return { kind: 'worktree', ...worktree }
  }
  const found = await (PULL_REQUEST.test(target) ? findPullRequest(search, target) : findBranch(search, target))
  const holder = worktrees.find(({ branch }) => branch === found.branch)
  if (!holder) return found
  const instead = holder.path === project.path ? `spawn ${project.name} --here` : `adopt ${project.name} ${holder.path}`
  throw new Error(`${found.branch} is checked out in ${holder.path}. To work there: "muster ${instead}".`)
}

async function findBranch(search: Search, target: string): Promise<BranchAdoption> {
  const { repo, project, note } = search
  await assertBranchName(repo, target)
  const local = await commitAt(repo, `refs/heads/${target}`)
  if (local) return { kind: 'branch', branch: target, start: { ref: target, commit: local } }
  const named = (await gitLine(repo, ['remote'])).split('\n').find((remote) => target.startsWith(`${remote}/`))
  const branch = named ? target.slice(named.length + 1) : target
  const remote = named ?? (await mainRemote(repo))
  const found = remote && (await fromRemote(search, remote, branch, note))
  if (!found) throw new Error(`${project.name} has no branch, PR or worktree "${target}".`)
  return found
}

async function fromRemote(
  search: Search,
  remote: string,
  branch: string,
  note: Search['note'],
): Promise<BranchAdoption | null> {
  const ref = `${remote}/${branch}`
  await assertBranchName(search.repo, branch)
  await fetchRef(search.repo, remote, `refs/heads/${branch}`, `refs/remotes/${ref}`).catch((error: unknown) =>
    note(`Could not fetch ${ref}: ${oneLine(messageOf(error), 160)}`),
  )
  const commit = await commitAt(search.repo, `refs/remotes/${ref}`)
  return commit ? { ...(await localOrCopy(search, branch, { ref, commit })), remote } : null
}

/** A local branch of that name is the user's, so it is taken as it stands. */
async function localOrCopy({ repo, note }: Search, branch: string, start: Start): Promise<BranchAdoption> {
  const local = await commitAt(repo, `refs/heads/${branch}`)
  if (!local) return { kind: 'copy', branch, start }
  if (local !== start.commit) note(`Your ${branch} differs from ${start.ref}, and is checked out as it is.`)
  return { kind: 'branch', branch, start: { ref: branch, commit: local } }
}

async function findPullRequest(search: Search, target: string): Promise<BranchAdoption> {
  const { repo, project, note } = search
  const [, host, slug, number] = PULL_REQUEST.exec(target) ?? []
  const remote = await remoteFor(search, host, slug ?? project.github)
  const ref = `refs/muster/pull/${number}`
  await fetchRef(repo, remote, `refs/pull/${number}/head`, ref).catch((error: unknown) => {
    throw new Error(`Could not fetch PR ${number} from ${remote}: ${messageOf(error)}`)
  })
  const commit = await gitLine(repo, ['rev-parse', ref])
  const heads = await gitLine(repo, ['ls-remote', '--heads', '--', remote], { timeoutMs: NETWORK_LIMIT_MS })
  const [branch, ...rivals] = heads
    .split('\n')
    .flatMap((line) => line.split(`${commit}\trefs/heads/`)[1] ?? [])
    .filter((name) => name !== project.base)
  const pr = host ? `https://${host}/${slug}/pull/${number}` : number
  const real = branch && rivals.length === 0 && (await fromRemote(search, remote, branch, note))
  if (real) return { ...real, pr }
  note(`No single branch of ${remote} is PR ${number}, so it is checked out as pr-${number}, with nowhere to push.`)
  return { ...(await localOrCopy(search, `pr-${number}`, { ref: `#${number}`, commit })), pr }
}

/** The same number means another PR in another repository, so a URL must fit a remote where that can be told. */
async function remoteFor({ repo, project }: Search, host?: string, slug?: string): Promise<string> {
  const lines = (await gitLine(repo, ['config', '--get-regexp', String.raw`^remote\..*\.url$`], { expect: [0, 1] }))
    .split('\n')
    .map((line) => /^remote\.(.*?)\.url (.*?)(?:\.git)?\/?$/.exec(line) ?? [])
  const wanted = slug?.toLowerCase()
  const fitting = lines.find(([, , url]) => url?.toLowerCase().split(/[:/]/).slice(-2).join('/') === wanted)?.[1]
  const isElsewhere = host && wanted !== project.github?.toLowerCase() && lines.some(([, , url]) => url?.includes(host))
  const remote = fitting ?? (isElsewhere ? undefined : await mainRemote(repo))
  if (!remote) throw new Error(`${project.name} has no remote for ${slug ?? 'its PRs'}. Add one with "git remote add".`)
  return remote
}
