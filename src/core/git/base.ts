import { messageOf, oneLine } from '../../shared/text'
import { git, gitLine, isAncestor, type Checkout } from './git'
import { despiteOtherGits } from './retry'

export const NETWORK_LIMIT_MS = 15_000
const USUAL_BASES = ['main', 'master', 'trunk', 'develop']

export interface Start {
  ref: string
  commit: string
}

interface Ref {
  commit: string
  /** The remote that a local branch follows. */
  remote: string
  /** Where a symbolic ref points. */
  target: string
}

export type Refs = Map<string, Ref>

export async function listRefs(repo: Checkout, patterns: string[]): Promise<Refs> {
  const format = '--format=%(refname) %(objectname) %(upstream:remotename) %(symref)'
  const lines = (await gitLine(repo, ['for-each-ref', format, ...patterns])).split('\n').filter(Boolean)
  return new Map(
    lines.map((line) => {
      const [name = '', commit = '', remote = '', target = ''] = line.split(' ')
      return [name, { commit, remote, target }]
    }),
  )
}

/** By the ref's full name. */
export async function commitAt(repo: Checkout, ref: string): Promise<string | undefined> {
  return (await listRefs(repo, [ref])).get(ref)?.commit
}

/** The base branch, here and on each remote. All worktrees of a repository have the same. */
export function baseRefs(checkout: Checkout, base: string): Promise<Refs> {
  return listRefs(checkout, [`refs/heads/${base}`, `refs/remotes/*/${base}`])
}

/** Local and remote branches, by their short names. */
export async function listBranches(repo: Checkout): Promise<string[]> {
  const refs = await listRefs(repo, ['refs/heads', 'refs/remotes'])
  const names = [...refs.keys()].map((ref) => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, ''))
  return [...new Set(names)].filter((name) => name !== 'HEAD')
}

export async function mainRemote(repo: Checkout): Promise<string | undefined> {
  const remotes = (await gitLine(repo, ['remote'])).split('\n').filter(Boolean)
  return remotes.includes('origin') ? 'origin' : remotes[0]
}

/** The remote's default branch, else a usual name, else the branch in use. Null when there is no commit. */
export async function detectBase(repo: Checkout): Promise<string | null> {
  const [branches, remote] = await Promise.all([listBranches(repo), mainRemote(repo)])
  const candidates = [
    remote && (await defaultBranchOf(repo, remote)),
    ...USUAL_BASES,
    await gitLine(repo, ['branch', '--show-current']),
  ]
  return candidates.find((name) => name && branches.includes(name)) ?? branches[0] ?? null
}

async function defaultBranchOf(repo: Checkout, remote: string): Promise<string | undefined> {
  const prefix = `refs/remotes/${remote}/`
  const known = (await listRefs(repo, [`${prefix}HEAD`])).get(`${prefix}HEAD`)
  if (known) return known.target.slice(prefix.length)
  const asked = await git(repo, ['ls-remote', '--symref', '--', remote, 'HEAD'], {
    expect: 'any',
    timeoutMs: NETWORK_LIMIT_MS,
  })
  return asked.stdout.match(/^ref: refs\/heads\/(\S+)/)?.[1]
}

export async function assertBranchName(repo: Checkout, name: string): Promise<void> {
  const { exit } = await git(repo, ['check-ref-format', `refs/heads/${name}`], { expect: 'any' })
  if (exit !== 0 || name.startsWith('-') || name === 'HEAD') throw new Error(`"${name}" is not a valid branch name.`)
}

const fetches = new Map<string, Promise<unknown>>()

/** Spawns that overlap share one fetch, since two would collide on the ref's lock. */
export function fetchRef(repo: Checkout, remote: string, theirs: string, ours: string): Promise<unknown> {
  const key = [repo.cwd, remote, theirs].join('\0')
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules']
  const args = ['fetch', ...quietly, '--', remote, `+${theirs}:${ours}`]
  const fetching =
    fetches.get(key) ??
    despiteOtherGits(() => git(repo, args, { timeoutMs: NETWORK_LIMIT_MS })).finally(() => fetches.delete(key))
  fetches.set(key, fetching)
  return fetching
}

/** What `freshBase` needs to see, beside the local branches. */
export function basePatterns(base: string): string[] {
  return ['refs/heads', `refs/remotes/*/${base}`]
}

/** The remote's tip, just fetched, unless the local branch has all of that and more. */
export async function freshBase(
  repo: Checkout,
  base: string,
  refs: Refs,
  note: (text: string) => void,
): Promise<Start> {
  const local = refs.get(`refs/heads/${base}`)
  const known = [...refs.keys()].flatMap(
    (ref) => (ref.endsWith(`/${base}`) && ref.match(/^refs\/remotes\/([^/]+)\//)?.[1]) || [],
  )
  const remote =
    (local?.remote !== '.' && local?.remote) ||
    (known.includes('origin') ? 'origin' : known[0]) ||
    (local ? undefined : await mainRemote(repo))
  const ref = `${remote}/${base}`
  let theirs: Ref | undefined
  if (remote) {
    await fetchRef(repo, remote, `refs/heads/${base}`, `refs/remotes/${ref}`).catch((error: unknown) =>
      note(
        `Could not fetch ${ref}, so the base may be out of date. "git fetch ${remote}" in the project shows more: ${oneLine(messageOf(error), 160)}`,
      ),
    )
    theirs = (await listRefs(repo, [`refs/remotes/${ref}`])).get(`refs/remotes/${ref}`)
  }
  if (!theirs) {
    if (local) return { ref: base, commit: local.commit }
    throw new Error(`There is no branch "${base}" in ${repo.cwd} to use as the base.`)
  }
  if (local && local.commit !== theirs.commit) {
    if (await isAncestor(repo, theirs.commit, local.commit)) {
      note(`Your ${base} is ahead of ${ref}, so its unpushed commits are included.`)
      return { ref: base, commit: local.commit }
    }
    if (!(await isAncestor(repo, local.commit, theirs.commit))) {
      note(`Your ${base} and ${ref} have diverged, so your unpushed commits are left out.`)
    }
  }
  return { ref, commit: theirs.commit }
}
