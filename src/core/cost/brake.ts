import { allAttention } from '../../shared/agent'
import type { Agent } from '../agents/agent'
import { until } from '../agents/wait'
import { windDown } from '../archive/wind-down'
import type { Core } from '../core'

// Two Escs close together would open a menu.
const BETWEEN_TRIES_MS = 1000
const TRIES = 10
// A turn whose last reply has come is left to end, with its hooks. Not every program says which reply that is.
const ENDS_WITHIN_MS = 5000
const MAY_END_WITHIN_MS = 300

const braking = new WeakSet<Agent>()

function mustStop(agent: Agent): boolean {
  const { latest, workingSince, roundTrips, wentOnAt } = agent.knowledge
  if (!latest.limit?.over || !agent.program.reportsState) return false
  const now = agent.assess()
  const { at } = latest.limit
  // Subagents work on behind a dialog. Each may finish the reply that it is on.
  if (now.state === 'blocked') return wentOnAt > Math.max(at, Date.parse(allAttention(now)[0]?.since ?? ''))
  // Each prompt gets one reply: it may be the user's own, and an earlier interrupt takes it out of the conversation.
  const hasReplied = roundTrips > 0 && (workingSince <= at || (latest.usage?.at ?? 0) > workingSince)
  return now.state === 'working' && (hasReplied || wentOnAt > Math.max(at, workingSince))
}

/** Interrupts an agent that works over a limit. One that keys do not stop is parked, to wake when told to carry on. Never rejects. */
export async function brake(core: Core, agent: Agent): Promise<void> {
  if (braking.has(agent) || !mustStop(agent)) return
  braking.add(agent)
  const goesOn = (): boolean => !core.isLeaving() && core.fleet.has(agent) && mustStop(agent)
  try {
    const { usage } = agent.knowledge.latest
    const endsBy = (usage?.at ?? 0) + (usage?.goesOn === false ? ENDS_WITHIN_MS : MAY_END_WITHIN_MS)
    const hasMovedOn = (): boolean => !goesOn() || agent.knowledge.latest.usage?.goesOn === true
    await until(core.fleet, hasMovedOn, AbortSignal.timeout(Math.min(Math.max(0, endsBy - Date.now()), ENDS_WITHIN_MS)))
    for (let tries = 0; tries < TRIES && goesOn(); tries++) {
      agent.add({ kind: 'braked', at: Date.now() })
      // A key would answer the dialog.
      if (agent.assess().state === 'blocked') break
      await core.courier.interrupt(agent, goesOn)
      await until(core.fleet, () => !goesOn(), AbortSignal.timeout(BETWEEN_TRIES_MS))
    }
    if (goesOn())
      await core.fleet.turns.take([agent.name], () => windDown(core, [agent], { keepShells: true, parked: true }))
  } catch (error) {
    console.error(agent.name, error)
  }
  braking.delete(agent)
}
