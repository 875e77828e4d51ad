import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { isFree, react } from '../prompts/automatic'
import { callUser, standstillOf } from './calls'
import { checkOutTask } from './commits'
import { isAsRead, takeIn } from './intake'
import { answersTo, goesBy, membersOf, taskOf, worksAs } from './members'
import { fileSteps, prepareQueue } from './queue'
import type { Run } from './run'
import { awaitedBy, freeRoles, isHeld, type Claim, type Task } from './task'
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
  if (run.isAttended || core.isLeaving() || !core.config.current.projects[run.project]) return
  run.isAttended = true
  const [count, problem] = [run.count, run.problem]
  const members = membersOf(core.fleet, run)
  const report = (why: string | null): void => {
    // A look that leaves out the files would not meet their faults, so the problem would come and go.
    if (looksAtFiles || !run.isRunning)
      run.problem = why && `The team ${run.team.name} of ${run.project} is held up: ${why}`
  }
  try {
    moveWork(core, run, members, looksAtFiles)
    report(standstillOf(run, members))
  } catch (error) {
    // A temporary file has another number at each try, which is no news.
    report(messageOf(error).replace(/\.\d{6,}'/g, "'"))
  }
  try {
    callUser(run, members)
  } catch (error) {
    console.error(error)
  }
  run.isAttended = false
  if (count !== run.count || problem !== run.problem) core.clients.changed()
}

function moveWork(core: Core, run: Run, members: Agent[], looksAtFiles: boolean): void {
  const nameOf = (name: string): string => members.filter((each) => each.name === name).map(goesBy)[0] ?? name
  const isWanted = run.isRunning || run.unfiled.length > 0
  if (isWanted && !existsSync(join(run.queue, 'incoming'))) prepareQueue(run)
  fileSteps(run, nameOf)
  if (run.isRunning && looksAtFiles) takeIn(run, (name) => stageFor(run, members, name))
  for (const { id: task, claims, isOverdue, deadline = Infinity } of run.open.values()) {
    for (const agent of claims.keys()) if (!core.fleet.find(agent)) run.take({ kind: 'released', task, agent })
    if (!isOverdue && Date.now() > deadline) run.take({ kind: 'overdue', task })
  }
  for (const agent of run.isRunning ? members.filter(isFree) : []) {
    const task = taskOf(run, agent) ?? claimNext(run, agent, members)
    const claim = task?.claims.get(agent.name)
    if (task && claim && !isHeld(claim) && !checkingOut.has(agent)) lead(core, run, agent, task, claim)
  }
  fileSteps(run, nameOf)
}

/** A task for an agent, a role or a stage begins at that stage. */
function stageFor({ team }: Run, members: Agent[], name: string): string | undefined {
  const isCalled = (each: string | undefined): boolean => each?.toLowerCase() === name.toLowerCase()
  const stage = team.stages.find((each) => [each.agent, each.name, ...each.role].some(isCalled))
  return members.find((agent) => answersTo(agent, name))?.record.team?.stage ?? stage?.name
}

function claimNext(run: Run, agent: Agent, members: Agent[]): Task | undefined {
  const { stage = '', role = '' } = agent.record.team ?? {}
  const peers = members.filter((each) => each.pid && worksAs(each, stage, role))
  const isForAnother = ({ known, assignee = '' }: Task): boolean => {
    const wanted = known.get(`${stage} ${role}`) ?? assignee
    return !answersTo(agent, wanted) && peers.some((peer) => answersTo(peer, wanted))
  }
  const [task] = [...run.open.values()]
    .filter((each) => each.state === 'waiting' && each.stage === stage && freeRoles(run.team, each).includes(role))
    .filter((each) => awaitedBy(run, each).length === 0 && !isForAnother(each))
    .sort((a, b) => (a.deadline ?? Infinity) - (b.deadline ?? Infinity) || a.addedAt - b.addedAt)
  if (!task || !isAsRead(run, task)) return undefined
  // The core is the one writer of the log, so no two agents can both get this far.
  run.take({ kind: 'claimed', task: task.id, agent: agent.name, role })
  return task
}

/** How an agent's own log names a step of a task, so that it is told of it once. */
export function causeOf({ team }: Run, { id }: Task, step: number): string {
  return `task ${team.name} ${id} ${step}`
}

/** Takes a free agent to the next of these: the task's commits, its brief, a reminder, the user. */
function lead(core: Core, run: Run, agent: Agent, task: Task, claim: Claim): void {
  const { handled, latest, clearings } = agent.knowledge
  const tell = (text: string, ...causes: string[]): void => react(agent, text, { causes, task: task.id, byHand: true })

  const checkedOut = `${causeOf(run, task, claim.claimedAt)} checkout`
  if (run.team.code && !handled.has(checkedOut)) return void checkOut(core, run, task, agent, checkedOut)

  const brief = causeOf(run, task, claim.briefedAt)
  // A restart or a /clear may have cost the agent its memory of the task.
  const briefInThisLife = `${brief} ${latest.launching?.at} ${clearings}`
  if (!handled.has(briefInThisLife)) {
    const others = membersOf(core.fleet, run)
      .filter((each) => each !== agent)
      .map(({ name, record }) => `${name} (${record.team?.role})`)
    return tell(briefFor(run, task, claim.role, others, handled.has(brief)), brief, briefInThisLife)
  }

  // A turn that the user interrupted, or that failed, is theirs to continue.
  if (!agent.hasFinished() || !isAsRead(run, task) || run.handing.has(agent.name)) return
  const reminder = `${brief} reminder`
  if (!handled.has(reminder)) return tell(reminderFor(task), reminder)

  const said = oneLine(latest.message?.text ?? '', 200)
  const text = `${goesBy(agent)} stopped twice without handing off${said && `: ${said}`}`
  run.take({ kind: 'blocked', task: task.id, agent: agent.name, text })
}

async function checkOut(core: Core, run: Run, task: Task, agent: Agent, cause: string): Promise<void> {
  const { name } = agent
  const claim = task.claims.get(name)
  checkingOut.add(agent)
  try {
    await checkOutTask(run, task, agent, core.config.current.projects[run.project]?.base ?? 'HEAD')
    agent.add({ kind: 'handled', at: Date.now(), causes: [cause] })
  } catch (error) {
    // The task may have been cancelled in the meantime, or the agent killed.
    if (core.fleet.find(name) && run.tasks.get(task.id)?.claims.get(name) === claim)
      run.take({ kind: 'blocked', task: task.id, agent: name, text: `${name} cannot begin: ${messageOf(error)}` })
  } finally {
    checkingOut.delete(agent)
  }
  attend(core, run)
}
