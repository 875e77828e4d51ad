import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { basePatterns, listRefs, type Refs } from '../git/base'
import type { Checkout } from '../git/git'
import { remembered } from '../git/remembered'
import { listFolder } from '../system/files'
import { sharedFolder } from './registration'

export interface Branches {
  /** Up to date for the base, here and on the remotes. */
  refs: Refs
  hasBranch(name: string): boolean
  /** Only for names that begin with the stem. */
  hasRemoteBranch(name: string): boolean
}

/** What a spawn must know of a repository's branches. The commits of other agents do not make it ask git again. */
export async function findBranches(repo: Checkout, base: string, stem: string): Promise<Branches> {
  const shared = sharedFolder(repo.cwd) ?? repo.cwd
  const hasOwnFile = (ref: string): boolean => existsSync(join(shared, ref))
  const remotes = listFolder(join(shared, 'refs/remotes')).map((remote) => `refs/remotes/${remote}`)
  const sources = [
    'config',
    'packed-refs',
    'reftable/tables.list',
    `refs/heads/${base}`,
    ...remotes,
    ...remotes.map((remote) => `${remote}/${base}`),
  ]
  const { refs, packed } = await remembered(
    ['branches', repo.cwd, base, stem],
    sources.map((file) => join(shared, file)),
    async () => {
      const found = await listRefs(repo, [...basePatterns(base), `refs/remotes/*/${stem}-*`])
      return { refs: found, packed: [...found.keys()].filter((ref) => !hasOwnFile(ref)) }
    },
  )
  return {
    refs,
    // A branch "x/y" also rules out "x".
    hasBranch: (name) =>
      hasOwnFile(`refs/heads/${name}`) ||
      packed.some((ref) => `${ref}/`.toLowerCase().startsWith(`refs/heads/${name.toLowerCase()}/`)),
    hasRemoteBranch: (name) =>
      [...refs.keys()].some((ref) => ref.startsWith('refs/remotes/') && ref.endsWith(`/${name}`)),
  }
}
