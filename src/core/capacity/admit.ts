import type { Environment } from '../../shared/core-protocol'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { programFor } from '../programs/registry'
import { readMachine, shortageFor, takesRoom } from './room'
import { accountOf, limitOf } from './usage-limit'

/** The usage limits in force, by account, each with the agent that met it first. */
export function limits(agents: Agent[]): Map<string, { until: number; at: number; first: Agent }> {
  const found = new Map<string, { until: number; at: number; first: Agent }>()
  for (const agent of agents) {
    const limit = limitOf(agent)
    if (!limit) continue
    const known = found.get(accountOf(agent))
    const first = known && known.at <= limit.at ? known : { at: limit.at, first: agent }
    found.set(accountOf(agent), { ...first, until: Math.max(limit.until, known?.until ?? 0) })
  }
  return new Map([...found].filter(([, { until }]) => until > Date.now()))
}

/** The queue. */
export function inOrder(agents: Agent[]): Agent[] {
  const rankOf = ({ knowledge }: Agent): number => knowledge.latest.queued?.rank ?? 0
  return agents.filter(({ knowledge }) => knowledge.latest.queued).sort((a, b) => rankOf(a) - rankOf(b))
}

export interface Wait {
  reason: string
  isOfRoom?: boolean
  isForLimit?: boolean
}

/** Says why an agent must wait. It looks at the fleet and the machine once, so it holds until the next start. */
export function gauge({ fleet: { all }, config }: Core): (agent: Agent) => Wait | null {
  const [inForce, machine, running] = [limits(all), readMachine(), all.filter(takesRoom)]
  const byProgram = new Map<string, Wait | null>()
  return (agent) => {
    const limit = inForce.get(accountOf(agent))
    const time = limit && new Date(limit.until).toLocaleTimeString('sv').slice(0, 5)
    if (time) return { reason: `the usage limit lasts until ${time}`, isForLimit: true }
    const { program } = agent.record
    if (!byProgram.has(program)) byProgram.set(program, shortageFor(config.current, machine, running, agent))
    return byProgram.get(program) ?? null
  }
}

/** How many agents of a program would start at once, if that many were asked for. */
export function roomFor({ fleet: { all }, config: { current } }: Core, program: string, wanted: number): number {
  const [machine, running] = [readMachine(), all.filter(takesRoom)]
  const kind = { record: { program }, program: programFor(current, { program, command: null }) }
  let room = 0
  if (inOrder(all).length === 0) while (room < wanted && !shortageFor(current, machine, running, kind, room + 1)) room++
  return room
}

type Place = Wait & { rank: number }

let lastRank = 0

/** Null gives an agent its room. The orchestrator, planners and reviewers are waited for, and so never queue. */
export function admit(core: Core, agent: Agent): Place | null {
  const isAhead = ({ knowledge: { latest } }: Agent): boolean =>
    latest.queued !== undefined && !latest.queued.isForLimit
  const behind = core.fleet.all.some(isAhead) ? { reason: 'others are ahead of it' } : null
  const wait = agent.record.duty ? null : (gauge(core)(agent) ?? behind)
  agent.isAdmitted = !wait
  return wait && { ...wait, rank: (lastRank = Math.max(lastRank + 1, Date.now())) }
}

/** It will start with this environment. */
export async function enqueue({ host }: Core, agent: Agent, place: Place, env: Environment): Promise<void> {
  const { rank, reason, isForLimit } = place
  await host.keepEnvironment(agent.name, env)
  if (!takesRoom(agent)) agent.add({ kind: 'queued', at: Date.now(), rank, reason, isForLimit })
}
