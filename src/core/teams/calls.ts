import type { Attention } from '../../shared/agent'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { worksAs } from './members'
import type { Run } from './run'
import { awaitedBy, freeRoles, type Task } from './task'

// Files that are dropped together need not arrive in order.
const DEPENDENCY_GRACE_MS = 5000
// No task has this id.
const WHOLE_TEAM = ''

/** Why a running team has work that will never move by itself. */
export function standstillOf(run: Run, members: Agent[]): string | null {
  if (!run.isRunning || run.isStaffing) return null
  const awake = members.filter((agent) => !['asleep', 'exited'].includes(agent.assess().state))
  const cure = `Run "muster team start ${run.project} ${run.team.name}", or stop the team.`
  for (const task of run.open.values()) {
    const { id, stage, state, claims, addedAt } = task
    if (state !== 'waiting') continue
    for (const other of awaitedBy(run, task)) {
      if (run.tasks.get(other)?.state === 'cancelled')
        return `${id} depends on ${other}, which is cancelled. Retry that, or cancel ${id}.`
      if (!run.tasks.has(other) && Date.now() - addedAt > DEPENDENCY_GRACE_MS)
        return `${id} depends on ${other}, and there is no such task. Add that, or cancel ${id}.`
    }
    const sleeper = members.find((agent) => claims.has(agent.name) && !awake.includes(agent))
    if (sleeper) return `${sleeper.name} has ${id}, and is not running. ${cure}`
    const vacant = freeRoles(run.team, task).find((role) => !awake.some((agent) => worksAs(agent, stage, role)))
    if (vacant) return `${id} waits at ${stage}, where no ${vacant} is running. ${cure}`
  }
  return null
}

/** Whatever needs the user is an attention of one agent: the one that raised it, or else one of its stage. */
export function callUser(run: Run, members: Agent[]): void {
  const bearerOf = ({ problem, stage }: Task): Agent | undefined =>
    members.find(({ name }) => name === problem?.agent) ??
    members.find(({ record }) => record.team?.stage === stage) ??
    members[0]
  const wasReported = ({ id }: Task): boolean => members.some(({ knowledge }) => knowledge.handled.has(`overdue ${id}`))
  const open = [...run.open.values()]
  const late = open.filter((task) => task.isOverdue && !wasReported(task))
  for (const agent of members) {
    const isOwn = (task: Task): boolean => bearerOf(task) === agent
    setCalls(agent, callsOf(open.filter(isOwn), agent === members[0] ? run.problem : null))
    reportLate(agent, late.filter(isOwn))
  }
}

/** With no agent left to do so, a running team calls the user itself. */
export function ownCalls(run: Run, members: Agent[]): Attention[] {
  if (members.length > 0 || !run.isRunning || run.isStaffing) return []
  const since = new Date(run.movedAt).toISOString()
  return [...callsOf([...run.open.values()], run.problem)].map(([id, text]) => ({
    reason: 'task',
    detail: oneLine(text),
    since,
    ...(id && { task: id }),
  }))
}

function callsOf(tasks: Task[], standstill: string | null): Map<string, string> {
  const calls = new Map(tasks.flatMap(({ id, problem }) => (problem ? [[id, `${id} · ${problem.text}`]] : [])))
  return standstill ? calls.set(WHOLE_TEAM, standstill) : calls
}

function setCalls(agent: Agent, calls: Map<string, string>): void {
  const { tasks: standing } = agent.knowledge
  const at = Date.now()
  for (const id of standing.keys()) if (!calls.has(id)) agent.add({ kind: 'task', at, id, text: null })
  for (const [id, text] of calls)
    if (standing.get(id)?.text !== oneLine(text)) agent.add({ kind: 'task', at, id, text: oneLine(text) })
}

function reportLate(agent: Agent, late: Task[]): void {
  if (late.length === 0) return
  const at = Date.now()
  const text = `Past the deadline: ${late.map(({ id, stage }) => `${id} (at ${stage})`).join(', ')}`
  agent.add({ kind: 'handled', at, causes: late.map(({ id }) => `overdue ${id}`) }, { kind: 'notice', at, text })
}
