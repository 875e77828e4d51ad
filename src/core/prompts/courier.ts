import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Look, OwnerApi, Typed } from '../../shared/host-protocol'
import type { Peer } from '../../shared/node/rpc'
import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import { until } from '../agents/wait'
import type { Paste } from '../programs/program'
import { mark, waitsForBudget } from './hold'
import type { Prompt } from './ledger'
import { Redraws } from './redraws'
import { essence } from './text'

// The user is at the keyboard, or their last key may not be on the screen yet.
const AFTER_KEY_MS = 700
// A program that is short of CPU shows the user's text late, and until then its box looks free.
const ECHO_WITHIN_MS = 15_000
// A program may report that it is ready just before it opens a start-up dialog.
const AFTER_START_MS = 500
const LOOK_AGAIN_MS = 300
// How long a program gets to take the Enter before Muster looks at why it has not, and before it gives up.
const REPAIR_AFTER_MS = 1500
const CONFIRM_WITHIN_MS = 15_000

function isUserTyping({ program }: Agent, { keyAt, echoAt }: Look): boolean {
  // A plain command need not echo at all.
  const shownAt = program.reportsState ? Math.min(echoAt ?? Infinity, keyAt + ECHO_WITHIN_MS) : keyAt
  // A key that lies ahead came before the clock was set back.
  return keyAt <= Date.now() && Date.now() - Math.max(keyAt, shownAt) < AFTER_KEY_MS
}

/** Types each agent's held prompts, one at a time, when that is safe. */
export class Courier {
  private readonly rounds = new Map<Agent, Promise<void>>()
  private readonly retries = new Map<Agent, NodeJS.Timeout>()
  /** The key time at which Muster interrupted a turn over an empty input box. */
  private readonly interrupted = new WeakMap<Agent, number>()
  private readonly redraws: Redraws

  constructor(
    private readonly fleet: Fleet,
    private readonly host: Peer<OwnerApi>,
  ) {
    this.redraws = new Redraws(host, (agent) => void this.inspect(agent).catch(console.error))
  }

  /** Notices a dialog that only the screen shows, and a draft that is left in the input box of an agent at rest. */
  async inspect(agent: Agent): Promise<void> {
    const { program, knowledge } = agent
    const mayHaveDraft = (): boolean =>
      agent.assess().readiness === 'ready' && (program.reportsState || knowledge.latest.draft?.present === true)
    const reported = knowledge.latest.status?.state
    const mayHaveDialog = program.readScreen ? reported !== 'working' : program.readPage && reported === 'blocked'
    if (!mayHaveDraft() && reported !== 'loading' && !mayHaveDialog) return
    const look = await this.look(agent)
    if (!look || !mayHaveDraft()) return
    const draft = program.input.draft(look)
    agent.noteDraft(draft, look)
    if (draft === '') this.redraws.forget(agent)
    else if (draft && !look.lineOpen) this.redraws.doubt(agent, look)
  }

  /** Resolves when nothing more can be done for the agent at the moment. Never rejects. */
  deliver(agent: Agent): Promise<void> {
    if (agent.knowledge.prompts.inStage('held', 'typing').length === 0) return Promise.resolve()
    const round =
      this.rounds.get(agent) ??
      // Deferred, so that the round is registered before its first fact announces a change.
      Promise.resolve()
        .then(() => this.round(agent))
        .catch(console.error)
        .finally(() => this.finishRound(agent))
    this.rounds.set(agent, round)
    return round
  }

  /** Ends the turn and stops its subagents. Each key needs an input box on the screen, and no report since that look. */
  async interrupt(agent: Agent, isWanted: () => boolean): Promise<void> {
    const { input } = agent.program
    const { subagents, workingSince } = agent.knowledge
    const forSubagents = [...subagents.values()].some(({ working }) => working) ? (input.stopSubagents ?? []) : []
    for (const keys of [input.interrupt ?? [], forSubagents].flat()) {
      const look = await this.look(agent)
      const draft = look && input.draft(look)
      if (!look || draft === null || !isWanted()) return
      if ((await this.press(agent, look, randomUUID(), keys)) !== 'typed') return
      if (draft === '' && look.keyAt < workingSince) this.interrupted.set(agent, look.keyAt)
      await sleep(LOOK_AGAIN_MS)
    }
  }

  private finishRound(agent: Agent): void {
    this.rounds.delete(agent)
    clearTimeout(this.retries.get(agent))
    this.retries.delete(agent)
    // A change may have come during the round, and a draft can go with no change at all.
    if (agent.pid && agent.knowledge.prompts.inStage('held').length > 0) {
      this.retries.set(
        agent,
        setTimeout(() => void this.deliver(agent), LOOK_AGAIN_MS),
      )
    }
  }

  private async round(agent: Agent): Promise<void> {
    const { prompts } = agent.knowledge
    for (const prompt of prompts.inStage('typing')) await this.recover(agent, prompt)
    while (this.fleet.has(agent)) {
      const held = prompts.inStage('held').filter((each) => !waitsForBudget(agent, each))
      const prompt = held.find(({ interrupt }) => interrupt) ?? held[0]
      if (!prompt || !(await this.attempt(agent, prompt))) return
    }
  }

  /** An earlier core died around the typing. The host knows whether it happened, while the same process runs. */
  private async recover(agent: Agent, prompt: Prompt): Promise<void> {
    const look = await this.host.look(agent.name)
    await agent.refresh()
    if (prompt.stage !== 'typing') return
    if (!look || prompt.isOfEarlierRun) mark(agent, prompt, 'unconfirmed', 'its program ended as the prompt was typed')
    else if (look.typed.includes(prompt.id)) await this.confirm(agent, prompt)
    else mark(agent, prompt, 'held')
  }

  /** False when the prompt must wait. */
  private async attempt(agent: Agent, prompt: Prompt): Promise<boolean> {
    const { readiness } = agent.assess()
    if (readiness === 'no' || (readiness === 'in-turn' && !prompt.interrupt)) return false
    const { digest } = prompt
    const { firstReportAt, latest } = agent.knowledge
    const settling = Math.max(firstReportAt, latest.resuming?.at ?? 0) + AFTER_START_MS - Date.now()
    if (settling > 0) await sleep(Math.min(settling, AFTER_START_MS))
    await this.redraws.finished(agent)
    const look = await this.look(agent)
    await agent.catchUp()
    if (!look || isUserTyping(agent, look) || agent.assess().readiness !== readiness || waitsForBudget(agent, prompt))
      return false
    if (agent.knowledge.prompts.get(prompt.id) !== prompt || prompt.stage !== 'held' || prompt.digest !== digest)
      return true
    const { input } = agent.program
    const draft = input.draft(look)
    if (draft === '') this.redraws.forget(agent)
    else if (draft === null || readiness === 'ready') this.redraws.doubt(agent, look)
    if (readiness === 'in-turn') {
      // A second Esc would open a menu.
      if (draft === null || !input.interrupt || look.typed.includes(`${prompt.id}/interrupt`)) return false
      const outcome = await this.press(agent, look, `${prompt.id}/interrupt`, input.interrupt)
      // What the user has typed during the turn may come back too.
      const isUntouched = draft === '' && look.keyAt < agent.knowledge.workingSince
      if (outcome === 'typed' && isUntouched) this.interrupted.set(agent, look.keyAt)
      return false
    }
    if (this.interrupted.has(agent)) return this.clearReturnedPrompt(agent, prompt)
    agent.noteDraft(draft, look)
    return draft === '' && this.type(agent, prompt, look)
  }

  /** A turn that is interrupted before its first output puts its prompt back in the box. */
  private async clearReturnedPrompt(agent: Agent, prompt: Prompt): Promise<boolean> {
    const keyAt = this.interrupted.get(agent)
    this.interrupted.delete(agent)
    await sleep(LOOK_AGAIN_MS)
    const look = await this.host.look(agent.name)
    const { input } = agent.program
    if (!look || look.keyAt !== keyAt || !input.draft(look) || !input.clear || agent.assess().readiness !== 'ready')
      return true
    await this.press(agent, look, `${prompt.id}/clear`, input.clear)
    await sleep(LOOK_AGAIN_MS)
    return true
  }

  private async type(agent: Agent, prompt: Prompt, look: Look): Promise<boolean> {
    let typing: Paste
    try {
      typing = agent.program.input.paste(prompt, look)
    } catch (error) {
      mark(agent, prompt, 'failed', (error as Error).message)
      return true
    }
    mark(agent, prompt, 'typing')
    // Otherwise a power cut could keep the line that holds the prompt, lose this one, and so send it twice.
    if (prompt.stageAt - prompt.at > LOOK_AGAIN_MS) await agent.flush()
    const outcome = await this.host.type(agent.name, { ...typing, id: prompt.id, stamp: look.stamp })
    const mustWait = outcome === 'refused' || outcome === 'dropped'
    if (mustWait) mark(agent, prompt, 'held', outcome === 'dropped' ? 'it met a dialog' : '')
    else await this.confirm(agent, prompt)
    return !mustWait
  }

  private async confirm(agent: Agent, prompt: Prompt): Promise<void> {
    const settled = (ms: number): Promise<boolean> =>
      until(this.fleet, () => prompt.stage !== 'typing' || !agent.pid, AbortSignal.timeout(ms))
    if (!agent.program.confirmsPrompts) return mark(agent, prompt, 'typed')
    const deadline = performance.now() + (prompt.command ? REPAIR_AFTER_MS : CONFIRM_WITHIN_MS)
    while (!(await settled(REPAIR_AFTER_MS)) && performance.now() < deadline) await this.repair(agent, prompt)
    await agent.refresh()
    if (prompt.stage !== 'typing') return
    if (prompt.command) mark(agent, prompt, 'typed')
    else mark(agent, prompt, 'unconfirmed', 'it was typed, but the records of the program do not show it')
  }

  /** Presses Enter once more, if the box holds this prompt and nobody has touched it. */
  private async repair(agent: Agent, prompt: Prompt): Promise<void> {
    const look = await this.look(agent)
    await agent.refresh()
    if (!look || prompt.stage !== 'typing' || look.keyAt >= prompt.stageAt || agent.assess().state !== 'idle') return
    const { input } = agent.program
    const draft = input.draft(look) ?? ''
    const isPrompt = input.foldedPaste?.test(draft) || (essence(draft) && essence(prompt.text).endsWith(essence(draft)))
    if (isPrompt) await this.press(agent, look, `${prompt.id}/enter`, '\r')
  }

  /** The host sends its events in order, so every status up to this look is known once it has come. */
  private async look(agent: Agent): Promise<Look | null> {
    const look = await this.host.look(agent.name)
    if (look) agent.noteScreen(look)
    return look
  }

  private press(agent: Agent, { stamp }: Look, id: string, text: string): Promise<Typed> {
    return this.host.type(agent.name, { id, stamp, text, enterAfterMs: null })
  }
}
