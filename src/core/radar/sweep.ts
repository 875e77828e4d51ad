import { availableParallelism } from 'node:os'
import PQueue from 'p-queue'
import { pausesForTyping } from '../../shared/node/typing'
import { messageOf, oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { snapshotOf, type Snapshot } from '../diff/snapshots'
import { checkoutAt } from '../git/git'
import { gitFolder, rebaseIn } from '../git/head'
import { listProjects, type Project } from '../projects/project'
import { alert } from '../prompts/automatic'
import { currentLink } from '../pulls/links'
import { baseOf, fetchBase } from './base'
import { conflictOf, Radar, sideOf, type Side } from './radar'

// Edits come in bursts, and the first seconds belong to the spawn.
const SETTLE_MS = 2000
// Between sweeps it rests this many times as long as the last one took.
const REST = 9
// A sweep that has waited for a kill, or through a laptop's sleep, was not that much work.
const LONGEST_REST_MS = 20_000
// A plain command gives no sign of its edits but its output.
const PLAIN_EVERY_MS = 15_000
// While agents work, the base is fetched this often.
const FETCH_EVERY_MS = 300_000

type Listener = Pick<Call, 'note' | 'fail'>
// An agent that is left out would be named again at each poll.
const UNHEARD: Listener = { note() {}, fail: console.error }

interface Look {
  stamp: string
  snapshot: Snapshot | null
  /** Half way through a rebase its files are nobody's work. */
  isInRebase: boolean
  /** Why there is no snapshot, or no side. */
  problem: string | null
  /** With the tip of the base that it was made for. */
  side: { tip: string; value: Side | null } | null
}

const known = new WeakMap<Agent, Look>()
/** By when each is to be looked at. */
const due = new Map<Agent, number>()
let timer: NodeJS.Timeout | undefined
let isSweeping = false
let restUntil = 0

/** Before its first start, its checkout may be half made. */
function isWatched({ record, knowledge }: Agent): boolean {
  const hasOwnFolder = record.worktree !== record.repository && !(record.duty ?? record.follows)
  return record.project !== null && hasOwnFolder && knowledge.everStarted
}

function isStale(agent: Agent): boolean {
  const stamp = known.get(agent)?.stamp
  if (stamp !== undefined) return stamp !== stampOf(agent)
  return agent.knowledge.turns.length > 0 || !agent.program.reportsState
}

function stampOf({ knowledge, terminal, program }: Agent): string {
  const { progress, turns, latest } = knowledge
  const printed = program.reportsState ? 0 : terminal?.output?.to
  // Adapters that report no tool calls still report each step.
  const step = program.readActions ? progress.actedAt : latest.status?.at
  return [
    step,
    turns.findLast(({ to }) => to)?.to,
    printed,
    latest.exited?.at,
    latest.landed?.at,
    latest.pull?.at,
  ].join()
}

/** An agent that has shown no activity costs nothing. */
export function sweepSoon(core: Core, agent: Agent): void {
  const isGone = !core.fleet.has(agent)
  if (!isWatched(agent) || !(isGone || (!due.has(agent) && isStale(agent)))) return
  due.set(agent, performance.now() + (isGone || agent.program.reportsState ? SETTLE_MS : PLAIN_EVERY_MS))
  schedule(core)
}

function schedule(core: Core): void {
  if (isSweeping || due.size === 0) return
  clearTimeout(timer)
  timer = setTimeout(() => void sweepDue(core), Math.max(Math.min(...due.values()), restUntil) - performance.now())
}

async function sweepDue(core: Core): Promise<void> {
  const startedAt = performance.now()
  const agents = [...due].flatMap(([agent, at]) => (at <= startedAt + SETTLE_MS ? agent : []))
  for (const agent of agents) due.delete(agent)
  isSweeping = true
  // A spawn has fetched too. The next poll sees what this brings, so no sweep waits for the network.
  const seasoned = agents.filter(({ record }) => Date.now() - record.createdAt > FETCH_EVERY_MS)
  for (const project of projectsOf(core, seasoned)) fetchBase(project, FETCH_EVERY_MS).catch(console.error)
  await sweep(core, agents.filter(isStale)).catch(console.error)
  isSweeping = false
  restUntil = performance.now() + Math.min(REST * (performance.now() - startedAt), LONGEST_REST_MS)
  schedule(core)
}

function projectsOf({ config }: Core, agents: Agent[]): Project[] {
  return listProjects(config.current).filter(({ name }) => agents.some(({ record }) => record.project === name))
}

/** For a caller who asks, the remote's base is as recent as a poll. */
export async function fetchAndSweep(core: Core, agents: Agent[], listener: Listener): Promise<void> {
  const fetches = projectsOf(core, agents.filter(isWatched)).map((project) =>
    fetchBase(project, core.config.current.github.pollEvery * 1000).catch((error: unknown) =>
      listener.note(`The base of ${project.name} may be out of date: ${oneLine(messageOf(error), 160)}`),
    ),
  )
  await Promise.all(fetches)
  await sweep(core, agents, listener)
}

/** Looks at these agents' files afresh, and at each base. */
export async function sweep(core: Core, agents: Agent[], listener = UNHEARD): Promise<void> {
  const { fleet, radars, config } = core
  const projects = listProjects(config.current)
  for (const name of radars.keys()) if (!projects.some((project) => project.name === name)) radars.delete(name)
  for (const project of projects) {
    const own = agents.filter((agent) => isWatched(agent) && agent.record.project === project.name)
    if (own.length === 0 && !radars.get(project.name)?.sides.size) continue
    const afresh = (): Promise<void> => {
      forget(core, project)
      return sweepProject(core, project, membersOf(core, project), listener)
    }
    await fleet.turns.take([`radar ${project.name}`], () =>
      sweepProject(core, project, own, listener)
        // No ref holds the snapshots, so `git gc` may have taken them.
        .catch(afresh)
        .catch((error: unknown) => {
          forget(core, project)
          listener.fail(`The conflicts in ${project.name} are not known: ${messageOf(error)}`)
        }),
    )
  }
}

function membersOf({ fleet }: Core, { name }: Project): Agent[] {
  return fleet.all.filter((agent) => isWatched(agent) && agent.record.project === name)
}

function forget(core: Core, project: Project): void {
  core.radars.delete(project.name)
  for (const look of membersOf(core, project).flatMap((agent) => known.get(agent) ?? [])) look.side = null
}

async function sweepProject(core: Core, project: Project, fresh: Agent[], listener: Listener): Promise<void> {
  const { fleet, radars } = core
  if (!project.base) return
  const repo = checkoutAt(project.path)
  const members = membersOf(core, project)
  const pause = listener === UNHEARD ? pausesForTyping() : null
  // After a restart, one agent's rivals are not known until each has been looked at.
  const outdated = members.filter((agent) => {
    const look = known.get(agent)
    // A rebase may also be begun or finished by hand.
    return fresh.includes(agent) || (look ? look.isInRebase !== isInRebase(agent) : isStale(agent))
  })
  // Only a caller who waits gets every core.
  await new PQueue({ concurrency: pause ? 1 : availableParallelism() + 1 }).addAll(
    outdated.map((agent) => async () => {
      await pause?.()
      await lookAt(core, agent)
    }),
  )
  const { tip } = await baseOf(repo, project.base)
  if (!tip) throw new Error(`It has no branch ${project.base}.`)
  const radar = radars.get(project.name) ?? new Radar(project.name)
  const sides: Side[] = []
  for (const agent of members) {
    const look = known.get(agent)
    if (!look || !fleet.has(agent)) continue
    const { snapshot } = look
    if (look.isInRebase) listener.note(`${agent.name} is left out: It is in the middle of a rebase.`)
    // A team's commits are joined at each hand-off.
    else if (snapshot && !agent.record.team && !isMerged(agent, snapshot)) {
      if (look.side?.tip !== tip) {
        await pause?.()
        const place = (): Promise<Side | null> =>
          look.snapshot
            ? sideOf(repo, agent.name, look.snapshot, tip, radar.sides.get(agent.name))
            : Promise.resolve(null)
        const value = await place()
          // The same `git gc`, met when the base has moved.
          .catch(async () => {
            await lookAt(core, agent)
            return place()
          })
          .catch((error: unknown) => {
            look.problem = messageOf(error)
            return null
          })
        look.side = { tip, value }
      }
      if (look.side.value) sides.push(look.side.value)
    }
    if (look.problem) listener.note(`${agent.name} is left out: ${look.problem}`)
  }
  radar.sides.clear()
  for (const side of sides) radar.sides.set(side.name, side)
  const shown = (): string => JSON.stringify(radars.get(project.name)?.meetings.map(conflictOf))
  const before = shown()
  await radar.update(repo, project.base)
  radars.set(project.name, radar)
  for (const agent of members.filter((each) => fleet.has(each))) warn(core, radar, agent)
  if (shown() !== before) core.clients.changed()
}

/** In the agent's turn, since a kill moves the folder in which the scratch index lies. */
async function lookAt(core: Core, agent: Agent): Promise<void> {
  if (agent.isLeaving) return
  await core.fleet.turns.take([agent.name], async () => {
    if (!core.fleet.has(agent)) return
    const look = known.get(agent) ?? { stamp: '', snapshot: null, isInRebase: false, problem: null, side: null }
    known.set(agent, look)
    look.stamp = stampOf(agent)
    look.isInRebase = isInRebase(agent)
    const before = look.snapshot
    try {
      look.snapshot = await snapshotOf(core, agent)
    } catch (error) {
      Object.assign(look, { snapshot: null, problem: messageOf(error), side: null })
      return
    }
    const idOf = (snapshot: Snapshot | null): string => [snapshot?.tree, snapshot?.parents].join()
    if (!look.side?.value || idOf(look.snapshot) !== idOf(before)) Object.assign(look, { problem: null, side: null })
  })
}

function isInRebase({ record }: Agent): boolean {
  const folder = gitFolder(record.worktree)
  return folder !== null && rebaseIn(folder) !== null
}

/** After a squash its commits differ from the base, and yet there is nothing to land. */
function isMerged(agent: Agent, { parents: [head], isCommitted }: Snapshot): boolean {
  const link = currentLink(agent)
  return (
    isCommitted && ((link?.state === 'merged' && link.head === head) || agent.knowledge.latest.landed?.head === head)
  )
}

/** The younger of a pair is the one to be told. Rivals from one spawn are meant to differ, and a PR has its own reaction. */
function warn({ fleet }: Core, { meetings }: Radar, agent: Agent): void {
  const own = meetings.filter(({ agents: [first, second], files }) => {
    if (files.length === 0 || (second ?? first) !== agent.name) return false
    return second ? fleet.find(first)?.record.request !== agent.record.request : currentLink(agent)?.state !== 'open'
  })
  const rivals = own.map(({ agents, base }) => base ?? agents[0])
  const files = [...new Set(own.flatMap((meeting) => meeting.files))]
  alert(
    agent,
    'conflict',
    own.length > 0 ? { cause: rivals.join(), text: `with ${rivals.join(', ')} in ${files.join(', ')}` } : null,
  )
}
