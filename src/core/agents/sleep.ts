import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { FactOf } from '../attention/facts'
import type { Core } from '../core'
import { endProcessTrees } from '../system/process-tree'
import type { Agent } from './agent'
import { until } from './wait'

const START_REPORT_MS = 5000

/** Its spawn or its resume is under way. */
export function isStarting({ fleet }: Core, agent: Agent): boolean {
  const { started, exited, slept, queued } = agent.knowledge.latest
  return fleet.has(agent) && !started && !exited && !slept && !queued
}

type HowAsleep = Pick<FactOf<'slept'>, 'parked' | 'finished'>

/** Ends the agents' programs and all that they started, and any further terminals given by pid. */
export async function putToSleep(
  core: Core,
  agents: Agent[],
  otherPids: number[] = [],
  how: HowAsleep = {},
): Promise<void> {
  // One whose start has yet to be reported would be ended as a leftover, and so seem to have exited by itself.
  const isAboutToRun = (): boolean =>
    agents.some((agent) => agent.knowledge.latest.launching && isStarting(core, agent))
  const patience = AbortSignal.timeout(START_REPORT_MS)
  while (isAboutToRun() && !patience.aborted) await until(core.fleet, () => !isAboutToRun(), patience)
  const awake = agents.filter(({ pid, knowledge: { latest } }) => pid ?? latest.queued ?? latest.slept?.parked)
  for (const agent of awake) fallAsleep(agent, how)
  await endPrograms(core, agents, otherPids)
}

// While this file is in an agent's folder, it is asleep but some of its processes may be left.
const endingMark = ({ folder }: Agent): string => join(folder, 'ending')

export function isEnding(agent: Agent): boolean {
  return existsSync(endingMark(agent))
}

/** `endPrograms` must follow, in this core or the next. */
export function fallAsleep(agent: Agent, how: HowAsleep = {}): void {
  try {
    writeFileSync(endingMark(agent), '')
  } catch (error) {
    // A full disk must not keep agents awake.
    console.error(error)
  }
  agent.add({ kind: 'slept', at: Date.now(), ...how })
}

export async function endPrograms(core: Core, agents: Agent[], otherPids: number[] = []): Promise<void> {
  const running = agents.filter(({ pid }) => pid)
  const pids = running.flatMap(({ pid }) => pid ?? [])
  const marks = new Set(agents.map(({ name }) => `MUSTER_AGENT=${name}`))
  const end = async (): Promise<void> => {
    await Promise.all(running.map(({ name }) => core.host.freeze(name)))
    await endProcessTrees(
      [...pids, ...otherPids],
      (env) => env.includes(`MUSTER_HOME=${core.home}`) && env.some((pair) => marks.has(pair)),
    )
    for (const agent of agents) rmSync(endingMark(agent), { force: true })
  }
  const ending = end()
  for (const agent of agents) agent.ending = Promise.allSettled([agent.ending, ending]).then(() => {})
  await ending
}
