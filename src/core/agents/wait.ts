import { setTimeout as sleep } from 'node:timers/promises'
import type { AgentState } from '../../shared/agent'
import type { Agent } from './agent'
import type { Fleet } from './fleet'

// A transcript trails the program's report by about 100 ms.
const TRANSCRIPT_WAIT_MS = 1500
const TRANSCRIPT_POLL_MS = 20

/** Resolves once `isMet` holds, which is checked at each change in the fleet. False when `signal` aborts first. */
export function until(fleet: Fleet, isMet: () => boolean, signal: AbortSignal): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      fleet.off('change', check)
      signal.removeEventListener('abort', check)
    }
    function check(): void {
      try {
        const met = isMet()
        if (!met && !signal.aborted) return
        stop()
        resolve(met)
      } catch (error) {
        stop()
        reject(error)
      }
    }
    fleet.on('change', check)
    signal.addEventListener('abort', check)
    check()
  })
}

/** Throws when time runs out, or as soon as an agent can no longer get there by itself. */
export async function waitForStates(
  fleet: Fleet,
  names: string[],
  states: AgentState[],
  signal: AbortSignal,
): Promise<Agent[]> {
  const stragglers = (): string[] =>
    names.flatMap((name) => {
      const agent = fleet.get(name)
      const { state, owesTurn } = agent.assess()
      // It was idle when it had to make room.
      if (state === 'asleep' && agent.knowledge.latest.slept?.parked && !owesTurn && states.includes('idle')) return []
      if (state === 'idle' && owesTurn) return `${name} has a prompt to take`
      if (states.includes(state)) return []
      if (state === 'exited')
        throw new Error(
          `${name} has exited, so it will not be ${states.join(' or ')}. "muster peek ${name}" shows why.`,
        )
      return `${name} is ${state}`
    })
  if (!(await until(fleet, () => stragglers().length === 0, signal))) {
    throw new Error(
      `The wait for ${states.join(' or ')} is over, since ${String(signal.reason)}: ${stragglers().join(', ')}.`,
    )
  }
  const agents = names.map((name) => fleet.get(name))
  await Promise.all(agents.map(waitForTranscript))
  return agents
}

/** So that whoever waited for a turn can read its reply, tokens and cost. */
export async function waitForTranscript(agent: Agent): Promise<void> {
  const { latest, workingSince, spending } = agent.knowledge
  const { status } = latest
  if (!agent.program.readTranscript || (status?.state !== 'done' && status?.state !== 'error')) return
  while (latest.status === status && Math.abs(Date.now() - status.at) < TRANSCRIPT_WAIT_MS) {
    await agent.refresh()
    // The first cost of a model with no list price comes with the program's next report.
    const awaitsCost = latest.spent?.usd === 0 && spending.shares.some(({ usd }) => usd === null)
    if (latest.turn && latest.turn.phase !== 'started' && latest.turn.at >= workingSince && !awaitsCost) return
    await sleep(TRANSCRIPT_POLL_MS)
  }
}
