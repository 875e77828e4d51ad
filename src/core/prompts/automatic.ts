import { randomUUID } from 'node:crypto'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { FactOf } from '../attention/facts'
import type { Config } from '../config/schema'
import { knownUsd } from '../cost/spending'
import { hold, isShell } from './hold'

/** Why Muster may not prompt this agent by itself, as the end of a sentence. Every kind of automatic prompt asks here. */
export function whyNotAutomatic(config: Config, agent: Agent): string | null {
  const { rounds, usd } = config.reactions
  const { sinceUser, spending, latest } = agent.knowledge
  const { state } = agent.assess()
  if (latest.limit?.over) return latest.limit.text
  if (!agent.reacts) return 'reactions are off'
  if (isShell(agent.record)) return 'it is a shell'
  if ((state === 'asleep' && !latest.slept?.parked) || state === 'exited')
    return `it ${state === 'asleep' ? 'is asleep' : 'has exited'}`
  if (sinceUser.rounds.size >= rounds) return `it has had ${sinceUser.rounds.size} automatic prompts since yours`
  // The user's own prompt may cost what it costs.
  const spent = sinceUser.before
    ? knownUsd(spending.shares, config.prices) - knownUsd(sinceUser.before, config.prices)
    : 0
  return spent >= usd ? `automatic prompts have cost $${spent.toFixed(2)} since yours` : null
}

export function isBusy(agent: Agent): boolean {
  const { state, owesTurn } = agent.assess()
  return (
    state === 'working' ||
    state === 'starting' ||
    state === 'blocked' ||
    state === 'queued' ||
    (owesTurn && agent.pid !== null)
  )
}

export function isFree(agent: Agent): boolean {
  const { readiness, owesTurn } = agent.assess()
  const { slept, limit } = agent.knowledge.latest
  const isAtHand = readiness === 'ready' || (slept?.parked === true && !owesTurn)
  return isAtHand && !isBusy(agent) && !limit?.over && !agent.isHeld && !agent.awaitsProof()
}

/** The prompt and its causes share one line of the log, so no crash can part them. */
export function react(agent: Agent, text: string, reaction: NonNullable<FactOf<'prompt'>['reaction']>): void {
  hold(agent, randomUUID(), { text, from: reaction.byHand ? undefined : 'Muster', reaction })
}

/** Calls the user once for each cause. */
export function callUser(agent: Agent, call: Omit<FactOf<'call'>, 'kind' | 'at'>): void {
  if (!agent.knowledge.handled.has(call.cause))
    agent.add({ ...call, kind: 'call', at: Date.now(), text: oneLine(call.text) })
}

/** Raises a standing reason for attention, anew for each cause. Null takes it back. */
export function alert(
  agent: Agent,
  reason: FactOf<'alert'>['reason'],
  now: { cause: string; text: string } | null,
): void {
  if (agent.knowledge.alerts.get(reason)?.cause === now?.cause) return
  agent.add({ kind: 'alert', at: Date.now(), reason, cause: now?.cause ?? '', text: now && oneLine(now.text) })
}
