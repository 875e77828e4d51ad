import type { TaskState } from '../../shared/teams'
import type { Step, TaskFile } from './steps'
import type { Stage, Team } from './team'

export interface Output {
  role: string
  agent: string
  text: string
}

export interface Claim {
  role: string
  /** The number of the step at which the agent was last given something new to know. */
  briefedAt: number
  claimedAt: number
  refusals: number
}

export interface Task extends TaskFile {
  id: string
  /** The number of its last step. */
  step: number
  addedAt: number
  stage: string
  state: Exclude<TaskState, 'working'>
  /** By agent. */
  claims: Map<string, Claim>
  /** What has been handed off in this round of its stage. */
  parts: Output[]
  /** By stage, once all its parts are in. */
  outputs: Map<string, Output[]>
  /** All accepted commits, merged. */
  commit: string | undefined
  /** What the agents of its stage must know beyond the task: reasons for sending it back, questions and answers. */
  remarks: string[]
  /** By the stage that sent it back. */
  rejections: Map<string, number>
  /** Who is to have it, by stage and role, since they know it already. */
  known: Map<string, string>
  problem: { agent: string; text: string } | null
  /** It waits for the user after this stage. */
  runsAlone: boolean
  isOverdue: boolean
  /** Its file is in incoming/. It never goes back there, where another task may have taken its name. */
  isIncoming: boolean
}

export function stageOf(team: Team, task: Task): Stage | undefined {
  return team.stages.find(({ name }) => name === task.stage)
}

export function isOpen({ state }: Task): boolean {
  return state !== 'done' && state !== 'cancelled'
}

/** Its agent waits for the user's answer. */
export function isHeld({ briefedAt }: Claim): boolean {
  return briefedAt === Infinity
}

/** The roles of its stage that nobody has taken up yet. */
export function freeRoles(team: Team, task: Task): string[] {
  const taken = [...task.parts, ...task.claims.values()].map(({ role }) => role)
  return stageOf(team, task)?.role.filter((role) => !taken.includes(role)) ?? []
}

/** The one place where a step changes a task. `number` is the step's place in the log. */
export function advance(
  team: Team,
  tasks: Map<string, Task>,
  step: Extract<Step, { task: string }>,
  number: number,
): void {
  if (step.kind === 'added') {
    const { kind: _, task: id, at, ...given } = step
    const before = tasks.get(id)
    const claims = before?.stage === step.stage && !step.fault ? before.claims : new Map<string, Claim>()
    for (const claim of claims.values()) claim.briefedAt = number
    const fresh = {
      parts: [],
      outputs: new Map(),
      commit: undefined,
      rejections: new Map(),
      known: new Map(),
      runsAlone: false,
      isIncoming: true,
    }
    const remarks = claims.size > 0 ? ['The task has changed since you were given it. This is its new text.'] : []
    const problem = step.fault ? { agent: '', text: step.fault } : null
    const state = problem ? 'blocked' : 'waiting'
    tasks.set(id, {
      ...given,
      ...fresh,
      id,
      step: number,
      addedAt: before?.addedAt ?? at,
      state,
      claims,
      remarks,
      problem,
      isOverdue: false,
    })
    return
  }
  const task = tasks.get(step.task)
  if (!task) return
  const claim = 'agent' in step ? task.claims.get(step.agent) : undefined
  const moveTo = (stage: string, ...remarks: string[]): void => {
    Object.assign(task, { stage, state: 'waiting', parts: [], remarks, problem: null })
    task.claims.clear()
  }
  const moveOn = (): void => {
    const next = team.stages[team.stages.findIndex(({ name }) => name === task.stage) + 1]
    task.runsAlone = false
    if (next) moveTo(next.name)
    else Object.assign(task, { state: 'done', problem: null })
  }
  if (step.kind !== 'overdue') task.step = number
  if (['asked', 'blocked', 'cancelled'].includes(step.kind)) task.isIncoming = false
  switch (step.kind) {
    case 'claimed':
      task.claims.set(step.agent, { role: step.role, briefedAt: number, claimedAt: number, refusals: 0 })
      task.known.set(`${task.stage} ${step.role}`, step.agent)
      break
    case 'released':
      task.claims.delete(step.agent)
      break
    case 'refused':
      if (claim) claim.refusals++
      break
    case 'handed': {
      const stage = stageOf(team, task)
      task.claims.delete(step.agent)
      task.parts.push({ role: claim?.role ?? '', agent: step.agent, text: step.text })
      task.commit = step.commit ?? task.commit
      // The user has answered it in its terminal. One that works beside it may still wait.
      if (claim && isHeld(claim) && ![...task.claims.values()].some(isHeld))
        Object.assign(task, { state: 'waiting', problem: null })
      if (task.parts.length < (stage?.role.length ?? 1)) break
      task.outputs.set(task.stage, task.parts)
      task.isIncoming = false
      if (!stage?.approval && !task.runsAlone) moveOn()
      else
        Object.assign(task, {
          state: 'approval',
          problem: { agent: step.agent, text: `Approve the output of ${task.stage}` },
        })
      break
    }
    case 'sent-back':
      task.rejections.set(task.stage, (task.rejections.get(task.stage) ?? 0) + 1)
      moveTo(step.stage, `It was sent back from ${task.stage}:\n${step.text}`)
      break
    case 'asked':
    case 'blocked': {
      const earlier = task.problem ? `${task.problem.text}\n\n` : ''
      task.state = step.kind === 'asked' ? 'question' : 'blocked'
      task.problem = { agent: step.agent, text: earlier + step.text }
      // A worktree holds the unfinished work, so its agent waits. Any other takes the next task.
      if (!team.code) task.claims.delete(step.agent)
      else if (claim) claim.briefedAt = Infinity
      break
    }
    case 'answered':
      task.remarks.push(`It was held up by this:\n${task.problem?.text}\nThe user answers:\n${step.text}`)
      Object.assign(task, { state: 'waiting', problem: null })
      task.rejections.delete(task.stage)
      for (const each of task.claims.values()) Object.assign(each, { briefedAt: number, refusals: 0 })
      break
    case 'approved':
      if (step.text) task.outputs.set(task.stage, [{ role: 'user', agent: '', text: step.text }])
      moveOn()
      break
    case 'retried':
      moveTo(step.stage, ...(step.text ? [`The user asks for this stage again:\n${step.text}`] : []))
      task.rejections.clear()
      task.runsAlone = step.alone
      break
    case 'cancelled':
      Object.assign(task, { state: 'cancelled', problem: null })
      task.claims.clear()
      break
    case 'overdue':
      task.isOverdue = true
  }
}

/** The tasks that it waits for. */
export function awaitedBy({ tasks }: { tasks: Map<string, Task> }, task: Task): string[] {
  return task.dependsOn.filter((id) => tasks.get(id)?.state !== 'done')
}
