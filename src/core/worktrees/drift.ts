import { existsSync } from 'node:fs'
import type { AgentRecord } from '../agents/record'
import { commitAt } from '../git/base'
import { checkoutAt, gitLine } from '../git/git'
import { gitFolder } from '../git/head'

/** Explains how an agent's worktree or branch is no longer what Muster made. Runs git only when it is not. */
export async function explainDrift(
  { worktree, repository, start }: AgentRecord,
  branch: string | null,
): Promise<string | null> {
  if (!existsSync(worktree))
    return `Its folder ${worktree} was deleted or moved.${start ? ` Its commits are still on ${start.branch}.` : ''}`
  if (!start) return null
  const folder = gitFolder(worktree)
  const isCutOff = !folder || !existsSync(folder)
  if (isCutOff && !existsSync(repository))
    return `Its repository ${repository} was deleted or moved. Its files are still there, and git works again once that is back.`
  if (isCutOff)
    return `${worktree} is no longer a git worktree. Its files are still there; "git worktree repair" in ${repository} may mend it.`
  if (branch === start.branch) return null
  if (!branch) {
    const isRebasing = ['rebase-merge', 'rebase-apply'].some((name) => existsSync(`${folder}/${name}`))
    return isRebasing
      ? 'A rebase is under way in its worktree.'
      : `Its worktree has left ${start.branch}, and is on no branch.`
  }
  const checkout = checkoutAt(worktree)
  if (await commitAt(checkout, `refs/heads/${start.branch}`))
    return `Its worktree was switched from ${start.branch} to ${branch}.`
  const history = await gitLine(checkout, ['reflog', 'show', '--format=%gs', `refs/heads/${branch}`, '--'], {
    expect: 'any',
  })
  return history.includes(`renamed refs/heads/${start.branch} `)
    ? `Its branch ${start.branch} was renamed to ${branch}.`
    : `Its branch ${start.branch} was deleted, and its worktree is on ${branch}.`
}
