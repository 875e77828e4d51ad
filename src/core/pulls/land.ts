import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { workOf } from '../agents/work'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { commitAt } from '../git/base'
import { git, gitLine, isAncestor } from '../git/git'
import { gitFolder, rebaseIn } from '../git/head'
import { Conflict, mergedTree } from '../git/merge'
import { listWorktrees } from '../worktrees/registration'
import { draftPull } from './create'

/** Merges in memory. The user's checkout sees only a fast-forward, which git refuses if it would touch their edits. */
export function land(core: Core, agent: Agent, squash: boolean, call: Call): Promise<string> {
  return core.fleet.turns.take([agent.name, agent.record.repository], async () => {
    const env = await call.environment()
    const work = await workOf(core, agent, env)
    const { checkout, project, branch, base, uncommitted } = work
    const ref = `refs/heads/${base}`
    const head = await gitLine(checkout, ['rev-parse', 'HEAD'])
    const before = await commitAt(checkout, ref)
    if (!before) throw new Error(`${project.name} has no local branch ${base} to land on.`)
    const landed = `${branch} is landed on ${base}. Nothing was pushed.`
    if (agent.knowledge.latest.landed?.head === head) return landed
    const draft = await draftPull(agent, work)
    const advice = uncommitted.length > 0 ? ' Ask it to commit its changes.' : ''
    if (await isAncestor(checkout, head, before))
      throw new Error(`${agent.name} has no commit that ${base} lacks.${advice}`)
    let commit = head
    if (squash || !(await isAncestor(checkout, before, head))) {
      const tree = await mergedTree(checkout, before, head).catch((error: unknown) => {
        if (!(error instanceof Conflict)) throw error
        throw new Error(
          `${branch} conflicts with ${base} in ${error.files.join(', ')}. Ask ${agent.name} to merge ${base} first.`,
        )
      })
      const parents = (squash ? [before] : [before, head]).flatMap((parent) => ['-p', parent])
      const message = squash ? `${draft.title}\n\n${draft.body}` : `Merge branch '${branch}'\n\n${draft.title}`
      commit = await gitLine(checkout, ['commit-tree', tree, ...parents], { input: `${message.trim()}\n` })
    }
    const worktrees = await listWorktrees(checkout)
    const rebasing = worktrees.find(({ path }) => rebaseIn(gitFolder(path) ?? path)?.name === base)
    if (rebasing) throw new Error(`${base} is being rebased in ${rebasing.path}. Nothing was changed.`)
    const holder = worktrees.find((each) => each.branch === base)
    const gently = ['merge', '--ff-only', '--quiet', '--no-autostash', '--no-overwrite-ignore', commit]
    await (
      holder
        ? git({ cwd: holder.path, env }, gently)
        : git(checkout, ['update-ref', '-m', `muster: land ${branch}`, ref, commit, before])
    ).catch((error: unknown) => {
      throw new Error(`${base} could not be moved, so nothing was changed. ${messageOf(error)}`)
    })
    agent.add({ kind: 'landed', at: Date.now(), branch, head, base })
    if (uncommitted.length > 0) call.note(`${agent.name} has uncommitted changes, which stay in its worktree.`)
    return landed
  })
}
