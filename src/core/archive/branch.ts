import { writeFileSync } from 'node:fs'
import type { Environment } from '../../shared/core-protocol'
import type { Agent } from '../agents/agent'
import { ownsBranch } from '../agents/record'
import type { Config } from '../config/schema'
import { listRefs } from '../git/base'
import { git, gitLine, isAncestor, unobserved, type Checkout } from '../git/git'
import { rebaseIn } from '../git/head'
import { listWorktrees } from '../worktrees/registration'
import type { SavedWork } from './entry'

/** Deletes the branch that Muster made, if the base or a merged PR has all of it. */
export async function deleteMergedBranch(
  config: Config,
  { record, knowledge }: Agent,
  { branch, head }: SavedWork,
  env: Environment,
): Promise<void> {
  const base = config.projects[record.project ?? '']?.base
  if (!ownsBranch(record) || !base || !head || branch?.name !== record.start.branch || branch.tip !== head) return
  if (branch.name === base) return
  const repo = unobserved({ cwd: record.repository, env })
  const ref = `refs/heads/${branch.name}`
  const listing = ['for-each-ref', `--contains=${head}`, '--format=%(refname) %(worktreepath)']
  const lines = (await gitLine(repo, [...listing, ref, `refs/heads/${base}`, `refs/remotes/*/${base}`])).split('\n')
  const isCheckedOut = !lines.includes(`${ref} `)
  // After a squash or a rebase the base has the changes, but not the commits.
  const squashed = [
    [...knowledge.pulls.values()].filter(({ state }) => state === 'merged'),
    knowledge.latest.landed ?? [],
  ]
  const isPartOf = (merged: { head: string }): Promise<boolean> =>
    isAncestor(repo, head, merged.head).catch(() => false)
  const isMerged = lines.length > 1 || (await Promise.all(squashed.flat().map(isPartOf))).includes(true)
  // Naming the commit makes git keep a branch that has moved.
  if (!isCheckedOut && isMerged) await git(repo, ['update-ref', '-d', ref, head])
}

/**
 * Puts a restored worktree on its branch, and returns that. A branch that has moved or is checked out elsewhere is
 * someone else's now, so a new one takes its place.
 */
export async function reclaimBranch(
  worktree: Checkout,
  gitFolder: string,
  agent: string,
  { name, tip }: NonNullable<SavedWork['branch']>,
): Promise<string> {
  const checkout = unobserved(worktree)
  const [refs, worktrees] = await Promise.all([listRefs(checkout, ['refs/heads']), listWorktrees(checkout)])
  const isUsable = (candidate: string): boolean => {
    const ref = `refs/heads/${candidate}`
    if (worktrees.some(({ path, branch }) => branch === candidate && path !== worktree.cwd)) return false
    if (refs.has(ref)) return refs.get(ref)?.commit === tip
    return ![...refs.keys()].some((other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`))
  }
  let chosen = name
  for (let number = 1; !isUsable(chosen); number++) chosen = `${agent}-restored${number > 1 ? `-${number}` : ''}`
  const ref = `refs/heads/${chosen}`
  if (tip && !refs.has(ref)) await git(checkout, ['update-ref', '-m', 'muster: restore', ref, tip, ''])
  const rebase = rebaseIn(gitFolder)
  if (rebase) writeFileSync(rebase.file, `${ref}\n`)
  else await git(checkout, ['symbolic-ref', 'HEAD', ref])
  return chosen
}
