import type { Agent } from '../agents/agent'
import type { Core } from '../core'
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

export function whyWait(
  { fleet, config }: Core,
  agent: Agent,
): { reason: string; isOfRoom?: boolean; isForLimit?: boolean } | null {
  const { all } = fleet
  const limit = limits(all).get(accountOf(agent))
  if (!limit) return shortageFor(config.current, readMachine(), all.filter(takesRoom), agent)
  return {
    reason: `the usage limit lasts until ${new Date(limit.until).toLocaleTimeString('sv').slice(0, 5)}`,
    isForLimit: true,
  }
}

/** Null gives a new agent its room. The orchestrator, planners and reviewers are waited for, and so never queue. */
export function admit(core: Core, agent: Agent): ReturnType<typeof whyWait> {
  const isAhead = ({ knowledge: { latest } }: Agent): boolean =>
    latest.queued !== undefined && !latest.queued.isForLimit
  const behind = core.fleet.all.some(isAhead) ? { reason: 'others are ahead of it' } : null
  const wait = agent.record.duty ? null : (whyWait(core, agent) ?? behind)
  agent.isAdmitted = !wait
  return wait
}
