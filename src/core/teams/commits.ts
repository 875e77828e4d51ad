import type { Agent } from '../agents/agent'
import { ownsBranch } from '../agents/record'
import { uncommittedIn } from '../agents/work'
import { basePatterns, commitAt, freshBase, listRefs } from '../git/base'
import { git, gitLine, isAncestor, unobserved, type Checkout } from '../git/git'
import { mergeInMemory } from '../git/merge'
import { loginEnvironment } from '../system/login-shell'
import type { Run } from './run'
import type { Task } from './task'

export function branchOf({ team }: Run, { id }: Task): string {
  return `${team.name}/${id}`
}

async function checkoutOf({ record }: Agent): Promise<Checkout> {
  return { cwd: record.worktree, env: await loginEnvironment() }
}

function tipOf(checkout: Checkout, branch: string): Promise<string | undefined> {
  return commitAt(checkout, `refs/heads/${branch}`)
}

/** Moves an agent's branch to where a task stands: its own commits, else those that it depends on, else the base. */
export async function checkOutTask(run: Run, task: Task, agent: Agent, base: string): Promise<void> {
  const { record } = agent
  if (!ownsBranch(record)) throw new Error('it has no worktree of its own')
  const checkout = await checkoutOf(agent)
  if ((await uncommittedIn(checkout)).length > 0) throw new Error('its worktree has uncommitted changes')
  const branch = branchOf(run, task)
  const isTaken = (await tipOf(checkout, branch)) && !task.commit
  // One that works beside it makes the branch a moment before its hand-off is logged.
  if (isTaken && ![...task.claims.keys()].some((name) => run.handing.has(name)))
    throw new Error(`the branch ${branch} is not this task's. Rename or delete it, then answer`)
  let start =
    task.commit ?? (await freshBase(checkout, base, await listRefs(checkout, basePatterns(base)), () => {})).commit
  for (const commit of task.commit ? [] : task.dependsOn.flatMap((id) => run.tasks.get(id)?.commit ?? []))
    start = await mergeInMemory(checkout, start, commit, `Merge what ${task.id} depends on`)
  // The agent may have gone to another branch, which is not Muster's to move.
  const own = `refs/heads/${record.start.branch}`
  const tips = [await gitLine(checkout, ['rev-parse', 'HEAD']), await tipOf(checkout, record.start.branch)]
  for (const tip of new Set(tips)) {
    if (!tip || (await isAncestor(checkout, tip, start))) continue
    const holders = await gitLine(checkout, ['for-each-ref', '--format=%(refname)', `--contains=${tip}`])
    // Commits that no other ref has, as from a cancelled task, are kept.
    if (holders === '' || holders === own)
      await git(unobserved(checkout), ['update-ref', `refs/muster/left/${agent.name}/${tip.slice(0, 12)}`, tip])
  }
  await git(checkout, ['switch', '--quiet', '--no-track', '--force-create', record.start.branch, start])
}

/** The agent's commit, once all its work is in it, joined to what the task has. */
export async function joinedWork(run: Run, task: Task, agent: Agent): Promise<string> {
  const checkout = unobserved(await checkoutOf(agent))
  const uncommitted = await uncommittedIn(checkout)
  if (uncommitted.length > 0) throw new Error(`Commit or remove these first:\n${uncommitted.slice(0, 20).join('\n')}`)
  const commit = await gitLine(checkout, ['rev-parse', 'HEAD'])
  const tip = await tipOf(checkout, branchOf(run, task))
  // The last core may have died between making the merge and logging it.
  if (tip && task.commit && (await isAncestor(checkout, task.commit, tip)) && (await isAncestor(checkout, commit, tip)))
    return tip
  return task.commit ? mergeInMemory(checkout, task.commit, commit, `Merge the work of ${agent.name}`) : commit
}

/** Brings the agent's worktree forward to a merge, to be checked and mended there. False if it is there already. */
export async function checkOutMerge(agent: Agent, merge: string): Promise<boolean> {
  const checkout = unobserved(await checkoutOf(agent))
  if ((await gitLine(checkout, ['rev-parse', 'HEAD'])) === merge) return false
  // The agent may have gone to another branch, which is not Muster's to move.
  const isOwn = (await gitLine(checkout, ['branch', '--show-current'])) === agent.record.start?.branch
  const move = isOwn ? ['merge', '--ff-only'] : ['switch', '--detach']
  await git(checkout, [...move, '--quiet', '--no-overwrite-ignore', merge])
  return true
}

export async function acceptCommit(run: Run, task: Task, agent: Agent, commit: string): Promise<void> {
  const checkout = unobserved(await checkoutOf(agent))
  const branch = branchOf(run, task)
  const tip = await tipOf(checkout, branch)
  if (tip && !(await isAncestor(checkout, tip, commit)))
    throw new Error(`${branch} has commits that you lack. Merge ${tip} first.`)
  if (tip !== commit) await git(checkout, ['branch', '--force', '--no-track', branch, commit])
}
