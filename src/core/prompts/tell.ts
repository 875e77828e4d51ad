import type { Receipt } from '../../shared/agent'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { resume } from '../agents/launch'
import { until, waitForTranscript } from '../agents/wait'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { hold, isShell, waitsForBudget, type Wording } from './hold'
import type { Prompt } from './ledger'

const MAX_HELD = 100
// Two agents that answer each other must not go on for ever.
const MAX_CHATTER = 6
const CHATTER_MS = 3_600_000

export interface Telling extends Wording {
  wait?: boolean
  timeout?: number
}

export function senderOf({ role, agent }: Call): string | undefined {
  return role === 'user' ? undefined : (agent ?? 'MCP')
}

/** Never rejects: a failure is a receipt too. */
export async function tell(core: Core, agent: Agent, telling: Telling, call: Call): Promise<Receipt> {
  const { prompts } = agent.knowledge
  const failed = (detail: string): Receipt => ({ agent: agent.name, id: call.id, delivery: 'failed', detail })
  try {
    if (!prompts.get(call.id)) {
      if (agent.assess().state === 'exited')
        return failed(`it has exited. "muster resume ${agent.name}" starts it again`)
      if (prompts.inStage('held').length >= MAX_HELD) return failed(`${MAX_HELD} prompts are waiting for it already`)
      if (call.role === 'agent' && prompts.inARowFrom(call.agent, Date.now() - CHATTER_MS) >= MAX_CHATTER)
        return failed(`you have sent it ${MAX_CHATTER} messages in a row. Go on without it, or ask the user`)
      if (call.role !== 'user' && isShell(agent.record))
        return failed('it is a shell, into which only the user may type')
      // An ordinary agent must not pass for the user, on whose behalf a manager speaks.
      const text = call.role === 'agent' ? `From the agent ${call.agent}: ${telling.text}` : telling.text
      hold(agent, call.id, { ...telling, text, from: senderOf(call) })
    }
    if (call.role === 'user' && agent.assess().state === 'asleep') {
      await resume(core, agent, await call.environment()).catch((error: unknown) =>
        call.note(`${agent.name} stays asleep. ${messageOf(error)}`),
      )
    }
    const isSettled = (): boolean => !['held', 'typing'].includes(prompts.get(call.id)?.stage ?? '')
    const roundOver = new AbortController()
    // A round that was under way may have looked before this prompt came.
    void core.courier
      .deliver(agent)
      .then(() => core.courier.deliver(agent))
      .then(() => roundOver.abort('the round is over'))
    if (!(await until(core.fleet, isSettled, roundOver.signal))) await agent.flush()
  } catch (error) {
    return failed(messageOf(error))
  }
  if (!telling.wait) return receipt(agent, call.id)
  const signal = call.within(telling.timeout)
  const isOver = await until(core.fleet, () => hasHadItsTurn(core, agent, prompts.get(call.id)), signal)
  await waitForTranscript(agent)
  const outcome = { ...receipt(agent, call.id), reply: prompts.get(call.id)?.reply ?? null }
  if (!isOver) call.fail(`${agent.name} has not replied yet: ${String(signal.reason)}.`)
  else if (!agent.program.confirmsPrompts)
    call.note(`${agent.name} keeps no record of its replies. "peek" shows its terminal.`)
  else if (outcome.reply === null && !telling.command && outcome.delivery !== 'failed')
    call.fail(`${agent.name} did not reply: ${whyNoReply(agent, outcome)}.`)
  return outcome
}

/** Fails the call for a prompt that was not sent. */
export function failIfUntold(outcome: Receipt, call: Call): Receipt {
  if (outcome.delivery === 'failed') call.fail(`${outcome.agent} was not told: ${outcome.detail}.`)
  return outcome
}

function whyNoReply(agent: Agent, { delivery, detail }: Receipt): string {
  if (delivery !== 'delivered') return `its prompt is ${delivery}, since ${detail}`
  const failure = agent.assess().attention.find(({ reason }) => reason === 'failed')
  return failure?.detail.replace(/\.$/, '') ?? (agent.pid ? 'its turn was interrupted' : 'it was ended in its turn')
}

function hasHadItsTurn(core: Core, agent: Agent, prompt: Prompt | undefined): boolean {
  const { state, readiness } = agent.assess()
  if (!prompt || !agent.pid || !core.fleet.has(agent))
    return (
      state !== 'starting' && state !== 'queued' && !(prompt?.stage === 'held' && agent.knowledge.latest.slept?.parked)
    )
  if (prompt.stage === 'held' || prompt.stage === 'typing') return false
  return prompt.stage !== 'delivered' || agent.knowledge.prompts.current !== prompt || readiness === 'ready'
}

function receipt(agent: Agent, id: string): Receipt {
  const prompt = agent.knowledge.prompts.get(id)
  const about = { agent: agent.name, id }
  switch (prompt?.stage) {
    case 'delivered':
      return { ...about, delivery: 'delivered', detail: null }
    case 'held':
    case 'typing':
      return {
        ...about,
        delivery: 'queued',
        detail: waitsForBudget(agent, prompt)
          ? `${agent.knowledge.latest.limit?.text}, and only the user can raise it`
          : whyHeld(agent, prompt),
      }
    case 'typed':
      return {
        ...about,
        delivery: 'unconfirmed',
        detail: 'it was typed, and the program keeps no record that could confirm it',
      }
    case 'unconfirmed':
    case 'failed':
      return { ...about, delivery: prompt.stage, detail: prompt.reason }
    case 'withdrawn':
    case undefined:
      return { ...about, delivery: 'failed', detail: 'it was withdrawn' }
  }
}

function whyHeld(agent: Agent, { interrupt }: Prompt): string {
  const { state, readiness } = agent.assess()
  if (readiness === 'in-turn' && interrupt && agent.program.input.interrupt) return 'its turn is interrupted first'
  if (readiness !== 'ready') return state === 'idle' ? 'an earlier prompt goes first' : `it is ${state}`
  return agent.knowledge.latest.draft?.present ? 'its input box is not free' : 'someone is typing in its terminal'
}
