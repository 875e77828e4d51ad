import { availableParallelism, freemem, loadavg, totalmem } from 'node:os'
import { KNOWS_FREE_MEMORY } from '../../shared/node/platform'
import { formatBytes } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Config } from '../config/schema'
import { measured } from './measure'

const MB = 1_000_000
// Until one of its kind has been measured.
const GUESS = { program: 300 * MB, command: 10 * MB }
// A program reaches its usual size within this time.
const GROWN_AFTER_MS = 3000
// Agents grow as they work, and run builds.
const HEADROOM = 1.25
const RESERVE = 0.1
// Only Linux says how much memory could be freed. Elsewhere the agents get a share of the whole.
const SHARE_ELSEWHERE = 0.6
// With fewer at work than this, the load is not theirs, and waiting would not lower it.
const LEAST_WORKING = 16

/** What the machine has, as numbers. */
export interface Machine {
  total: number
  /** Null where it cannot be known. */
  available: number | null
  loadPerCore: number
}

export function readMachine(): Machine {
  const total = Math.min(totalmem(), process.constrainedMemory() || Infinity)
  return {
    total,
    // A container counts its cached files as used.
    available: KNOWS_FREE_MEMORY && total === totalmem() ? freemem() : null,
    loadPerCore: (loadavg()[0] ?? 0) / availableParallelism(),
  }
}

/** Its process runs, or is about to. */
export function takesRoom(agent: Agent): boolean {
  const { launching, exited, slept } = agent.knowledge.latest
  return agent.pid !== null || agent.isAdmitted || (launching !== undefined && !exited && !slept)
}

/** Those that are about to work count too, or the first free place would let the whole queue in. */
function addsLoad(agent: Agent): boolean {
  const { state, owesTurn } = agent.assess()
  return state === 'working' || owesTurn || (state === 'starting' && agent.record.prompt !== null)
}

function grownSize(agent: Agent): number | undefined {
  const { at = 0, usage } = measured(agent) ?? {}
  const { latest, turns } = agent.knowledge
  const startedAt = latest.started?.at ?? Infinity
  const hasHadTurn = turns.some(({ to }) => to && to > startedAt && to <= at)
  return hasHadTurn || at - startedAt >= GROWN_AFTER_MS ? usage?.bytes : undefined
}

/** By program. It outlasts the agents that it was measured on, which may all have made room. */
const lastUsual = new Map<string, number>()

/** An agent, or one that is yet to be made. */
interface Kind {
  record: Pick<Agent['record'], 'program'>
  program: Agent['program']
}

function usualSize({ record, program }: Kind, running: Agent[]): number {
  const sizes = running.flatMap((other) => (other.record.program === record.program && grownSize(other)) || [])
  const median = sizes.sort((a, b) => a - b)[sizes.length >> 1]
  if (median) lastUsual.set(record.program, HEADROOM * median)
  return lastUsual.get(record.program) ?? GUESS[program.reportsState ? 'program' : 'command']
}

export interface Shortage {
  reason: string
  /** Parking an idle agent would help. */
  isOfRoom: boolean
}

/** Why `count` more agents, or with none the present ones, do not fit. */
export function shortageFor(
  { capacity }: Config,
  machine: Machine,
  running: Agent[],
  next: Kind | null,
  count = 1,
): Shortage | null {
  const usual = new Map<string, number>()
  const expected = (agent: Kind): number => {
    const bytes = usual.get(agent.record.program) ?? usualSize(agent, running)
    usual.set(agent.record.program, bytes)
    return bytes
  }
  const sizeOf = (agent: Agent): number => measured(agent)?.usage.bytes ?? 0
  const isYoung = (agent: Agent): boolean =>
    Date.now() - (agent.knowledge.latest.started?.at ?? Date.now()) < GROWN_AFTER_MS
  const sum = (bytes: (agent: Agent) => number): number =>
    running.reduce((total, agent) => total + bytes(agent), next ? count * expected(next) : 0)
  const room = (reason: string): Shortage => ({ reason, isOfRoom: true })
  const allowance = capacity.memory
    ? capacity.memory * MB
    : machine.available === null
      ? SHARE_ELSEWHERE * machine.total
      : Infinity
  // One always runs, however tight things are.
  if (running.length === 0 && count === 1) return null
  if (next && running.length + count > (capacity.maxAgents ?? Infinity))
    return room(`the cap of ${capacity.maxAgents} is reached`)
  if (sum((agent) => Math.max(sizeOf(agent), next ? expected(agent) : 0)) > allowance)
    return room(`the agents' ${formatBytes(allowance)} of memory is taken`)
  if (
    machine.available !== null &&
    machine.available - sum((agent) => (isYoung(agent) ? expected(agent) : 0)) < RESERVE * machine.total
  )
    return room(`memory is short, with ${formatBytes(machine.available)} free`)
  const isLoaded = next && machine.loadPerCore > capacity.maxLoad
  if (isLoaded && running.filter(addsLoad).length >= LEAST_WORKING)
    return { reason: 'the processor is overloaded', isOfRoom: false }
  return null
}
