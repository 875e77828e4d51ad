import { withoutMarkers } from '../../shared/node/processes'
import type { Agent } from '../agents/agent'
import { uncommittedIn } from '../agents/work'
import { freshBase, basePatterns, listRefs } from '../git/base'
import { git, gitLine, isAncestor, unobserved, type Checkout } from '../git/git'
import { mergeInMemory } from '../git/merge'
import { loginEnvironment } from '../system/login-shell'
import type { Run } from './run'
import type { Task } from './task'

export function branchOf({ team }: Run, { id }: Task): string {
  return `${team.name}/${id}`
}

function checkoutOf({ record }: Agent): Checkout {
  return { cwd: record.worktree, env: withoutMarkers(process.env) }
}

/** Moves an agent's branch to where a task stands: its own commits, else those that it depends on, else the base. */
export async function checkOutTask(run: Run, task: Task, agent: Agent, base: string): Promise<void> {
  const checkout = { ...checkoutOf(agent), env: await loginEnvironment() }
  if ((await uncommittedIn(checkout)).length > 0) throw new Error('its worktree has uncommitted changes')
  let start =
    task.commit ?? (await freshBase(checkout, base, await listRefs(checkout, basePatterns(base)), () => {})).commit
  for (const commit of task.commit ? [] : task.dependsOn.flatMap((id) => run.tasks.get(id)?.commit ?? []))
    start = await mergeInMemory(checkout, start, commit, `Merge what ${task.id} depends on`)
  const head = await gitLine(checkout, ['rev-parse', 'HEAD'])
  const holders = await gitLine(checkout, ['for-each-ref', '--count=2', `--contains=${head}`])
  // Commits that only its own branch has, as from a cancelled task, are kept.
  if (!holders.includes('\n') && !(await isAncestor(checkout, head, start)))
    await git(unobserved(checkout), ['update-ref', `refs/muster/left/${agent.name}/${head.slice(0, 12)}`, head])
  await git(checkout, ['reset', '--quiet', '--keep', start])
}

/** The agent's commit, once all its work is in it. */
export async function committedWork(agent: Agent): Promise<string> {
  const checkout = checkoutOf(agent)
  const uncommitted = await uncommittedIn(checkout)
  if (uncommitted.length > 0) throw new Error(`Commit or remove these first:\n${uncommitted.slice(0, 20).join('\n')}`)
  return gitLine(checkout, ['rev-parse', 'HEAD'])
}

/** Joins a commit to what the task has, and points the task's branch at the result. */
export async function acceptCommit(run: Run, task: Task, agent: Agent, commit: string): Promise<string> {
  const checkout = unobserved({ ...checkoutOf(agent), env: await loginEnvironment() })
  const joined = task.commit
    ? await mergeInMemory(checkout, task.commit, commit, `Merge the work of ${agent.name}`)
    : commit
  const branch = branchOf(run, task)
  const tip = (await listRefs(checkout, [`refs/heads/${branch}`])).get(`refs/heads/${branch}`)?.commit
  if (tip && tip !== task.commit && !(await isAncestor(checkout, tip, joined)))
    throw new Error(`${branch} has commits that you lack. Merge ${tip} first.`)
  await git(checkout, ['branch', '--force', '--no-track', branch, joined])
  return joined
}
