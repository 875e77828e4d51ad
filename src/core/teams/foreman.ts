import { messageOf, oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { isFree, react } from '../prompts/automatic'
import { checkOutTask } from './commits'
import { isAsRead, takeIn } from './intake'
import { answersTo, goesBy, membersOf, taskOf } from './members'
import { fileSteps } from './queue'
import type { Run } from './run'
import { awaitedBy, isOpen, stageOf, type Task } from './task'
import { briefFor, reminderFor } from './wording'

// Also how often incoming/ is looked at, which works on any file system.
const LOOK_EVERY_MS = 500

const timers = new WeakMap<Run, NodeJS.Timeout>()
const checkingOut = new WeakSet<Agent>()

/** Keeps a run moving for as long as it runs. */
export function watchOver(core: Core, run: Run): void {
  clearTimeout(timers.get(run))
  const look = (): void => {
    attend(core, run, true)
    if (run.isRunning) timers.set(run, setTimeout(look, LOOK_EVERY_MS))
  }
  look()
}

/** Does whatever is due. It decides from the log and the fleet alone, so it may be called at any time. */
export function attend(core: Core, run: Run, looksAtFiles = false): void {
  if (run.isAttended || core.isLeaving()) return
  run.isAttended = true
  const [count, problem] = [run.count, run.problem]
  try {
    const members = membersOf(core.fleet, run)
    const file = (): void =>
      fileSteps(run, (name) => members.filter((each) => each.name === name).map(goesBy)[0] ?? name)
    file()
    if (run.isRunning && looksAtFiles) takeIn(run, (name) => stageFor(run, members, name))
    const open = [...run.tasks.values()].filter(isOpen)
    for (const task of open) {
      for (const agent of task.claims.keys())
        if (!core.fleet.find(agent)) run.take({ kind: 'released', task: task.id, agent })
      if (!task.isOverdue && Date.now() > (task.deadline ?? Infinity)) run.take({ kind: 'overdue', task: task.id })
    }
    for (const agent of run.isRunning ? members.filter(isFree) : []) employ(core, run, agent, members, open)
    file()
    callUser(run, members, open)
    run.problem = null
  } catch (error) {
    run.problem = `The team ${run.team.name} of ${run.project} is held up: ${messageOf(error)}`
  } finally {
    run.isAttended = false
  }
  if (count !== run.count || problem !== run.problem) core.clients.changed()
}

/** A task for an agent, a role or a stage begins at that stage. */
function stageFor({ team }: Run, members: Agent[], name: string): string | undefined {
  const isCalled = (each: string | undefined): boolean => each?.toLowerCase() === name.toLowerCase()
  const stage = team.stages.find((each) => [each.agent, each.name, ...each.role].some(isCalled))
  return members.find((agent) => answersTo(agent, name))?.record.team?.stage ?? stage?.name
}

function employ(core: Core, run: Run, agent: Agent, members: Agent[], open: Task[]): void {
  const { name, record, knowledge } = agent
  const { stage, role = '' } = record.team ?? {}
  let task = taskOf(run, agent)
  if (!task) {
    const isMeantFor = (each: Task): boolean => {
      const peers = members.filter(({ record: { team } }) => team?.stage === stage && team?.role === role)
      const wanted = each.known.get(`${stage} ${role}`) ?? each.assignee ?? ''
      return (peers.find((peer) => peer.pid && answersTo(peer, wanted)) ?? agent) === agent
    }
    ;[task] = open
      .filter(
        (each) => each.state === 'waiting' && each.stage === stage && stageOf(run.team, each)?.role.includes(role),
      )
      .filter((each) => ![...each.parts, ...each.claims.values()].some((part) => part.role === role))
      .filter((each) => awaitedBy(run, each).length === 0 && isMeantFor(each))
      .sort((a, b) => (a.deadline ?? Infinity) - (b.deadline ?? Infinity) || a.addedAt - b.addedAt)
    // The core is the one writer of the log, so no two agents can both get this far.
    if (task && isAsRead(run, task)) run.take({ kind: 'claimed', task: task.id, agent: name, role })
  }
  const claim = task?.claims.get(name)
  if (!task || !claim || claim.briefedAt === Infinity || checkingOut.has(agent)) return
  const brief = `task ${run.team.name} ${task.id} ${claim.briefedAt}`
  // A restart or a /clear may have cost the agent its memory of the task.
  const life = `${brief} ${knowledge.latest.launching?.at} ${knowledge.clearings}`
  const tell = (text: string, ...causes: string[]): void => react(agent, text, { causes, task: task.id, byHand: true })
  const checkedOut = `task ${run.team.name} ${task.id} ${claim.claimedAt} checkout`
  if (run.team.code && !knowledge.handled.has(checkedOut)) return void checkOut(core, run, task, agent, checkedOut)
  if (!knowledge.handled.has(life)) {
    const others = members.filter((each) => each !== agent).map((each) => `${each.name} (${each.record.team?.role})`)
    return tell(briefFor(run, task, role, others, knowledge.handled.has(brief)), brief, life)
  }
  // A turn that the user interrupted, or that failed, is theirs to continue.
  if (!agent.hasFinished() || !isAsRead(run, task) || run.handing.has(name)) return
  const reminder = `${brief} reminder`
  if (!knowledge.handled.has(reminder)) return tell(reminderFor(task), reminder)
  const said = oneLine(knowledge.latest.message?.text ?? '', 200)
  run.take({
    kind: 'blocked',
    task: task.id,
    agent: name,
    text: `${goesBy(agent)} stopped twice without handing off${said && `: ${said}`}`,
  })
}

async function checkOut(core: Core, run: Run, task: Task, agent: Agent, cause: string): Promise<void> {
  checkingOut.add(agent)
  try {
    await checkOutTask(run, task, agent, core.config.current.projects[run.project]?.base ?? 'HEAD')
    checkingOut.delete(agent)
    agent.add({ kind: 'handled', at: Date.now(), causes: [cause] })
  } catch (error) {
    checkingOut.delete(agent)
    run.take({
      kind: 'blocked',
      task: task.id,
      agent: agent.name,
      text: `${agent.name} cannot begin: ${messageOf(error)}`,
    })
    attend(core, run)
  }
}

/** Each task that needs the user is an attention of one agent: the one that raised it, or else one of its stage. */
function callUser(run: Run, members: Agent[], open: Task[]): void {
  const bearerOf = (task: Task): Agent | undefined =>
    members.find(({ name }) => name === task.problem?.agent) ??
    members.find(({ record }) => record.team?.stage === task.stage) ??
    members[0]
  const at = Date.now()
  const troubled = open.filter(({ problem }) => problem)
  for (const agent of members) {
    const { tasks: called, handled } = agent.knowledge
    const own = new Map(
      troubled
        .filter((task) => bearerOf(task) === agent)
        .map((task) => [task.id, `${task.id} · ${task.problem?.text}`]),
    )
    for (const id of called.keys()) if (!own.has(id)) agent.add({ kind: 'task', at, id, text: null })
    for (const [id, text] of own)
      if (called.get(id)?.text !== oneLine(text)) agent.add({ kind: 'task', at, id, text: oneLine(text) })
    const late = open.filter(
      (task) =>
        task.isOverdue &&
        !members.some((each) => each.knowledge.handled.has(`overdue ${task.id}`)) &&
        bearerOf(task) === agent,
    )
    const causes = late.map(({ id }) => `overdue ${id}`).filter((cause) => !handled.has(cause))
    if (causes.length > 0)
      agent.add(
        { kind: 'handled', at, causes },
        {
          kind: 'notice',
          at,
          text: `Past the deadline: ${late.map(({ id, stage }) => `${id} (at ${stage})`).join(', ')}`,
        },
      )
  }
}
