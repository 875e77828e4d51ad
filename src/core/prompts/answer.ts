import { setTimeout as sleep } from 'node:timers/promises'
import { allAttention, describeAttention } from '../../shared/agent'
import type { Agent } from '../agents/agent'
import type { FactOf } from '../attention/facts'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { visibleText } from './text'

// A dialog is drawn up to a second after its report, and ignores keys for its first quarter of a second.
const DRAWN_WITHIN_MS = 3000
const ARMED_AFTER_MS = 400
const TAKEN_WITHIN_MS = 3000
const POLL_MS = 30

/** The dialog of each agent that the CLI last showed to the user. */
const shown = new WeakMap<Agent, string>()

export function noteShown(agent: Agent): void {
  const id = agent.dialogId()
  if (id) shown.set(agent, id)
}

/** What the user had in front of them: the ids of a dialog and, if they saw all of it, of its request. */
export interface Shown {
  dialog?: string | null
  request?: string
}

/** Answers that dialog, by default the one that the user was shown last, and never another. */
export async function answerDialog(
  core: Core,
  agent: Agent,
  answer: string,
  { dialog, request }: Shown,
  call: Call,
): Promise<void> {
  const wanted = dialog ?? shown.get(agent)
  const deadline = performance.now() + DRAWN_WITHIN_MS
  for (let drawnAt = Infinity; ; await sleep(POLL_MS)) {
    const look = await core.host.look(agent.name)
    if (look?.typed.includes(call.id)) return
    if (request) await agent.catchUp()
    if (look && agent.terminal) agent.terminal.keyAt = look.keyAt
    if (look) agent.noteScreen(look)
    const [attention] = allAttention(agent.assess())
    if (!look || !agent.dialogId() || !attention)
      throw new Error(`${agent.name} has no dialog open. Nothing was answered.`)
    if (agent.dialogId() !== wanted || (request && agent.request()?.id !== request)) {
      noteShown(agent)
      core.clients.changed(agent)
      throw new Error(
        `Nothing was answered, since this is not the dialog that you were shown. ${agent.name} now: ${describeAttention(attention)}`,
      )
    }
    if (attention.reason !== 'permission' && attention.reason !== 'question')
      throw new Error(`This dialog can only be answered in the terminal of ${agent.name}.`)
    const keys = agent.program.input.answer?.(look, attention.reason, visibleText(answer))
    if (!keys) {
      if (performance.now() < deadline) continue
      throw new Error(`Muster does not recognise the dialog on the screen of ${agent.name}. Answer it there.`)
    }
    drawnAt = Math.min(drawnAt, performance.now())
    if (performance.now() - drawnAt < ARMED_AFTER_MS) continue
    if (
      (await core.host.type(agent.name, {
        id: call.id,
        stamp: look.stamp,
        text: keys,
        enterAfterMs: null,
        asUser: true,
      })) === 'refused'
    )
      continue
    const { status } = agent.knowledge.latest
    // So that the next dialog has its final id from the start.
    const after = await core.host.look(agent.name)
    if (after && agent.terminal) agent.terminal.keyAt = after.keyAt
    return waitUntilTaken(core, agent, status, look.rows.join('\n'))
  }
}

async function waitUntilTaken(
  core: Core,
  agent: Agent,
  status: FactOf<'status'> | undefined,
  screenBefore: string,
): Promise<void> {
  const startedAt = performance.now()
  while (agent.knowledge.latest.status === status && agent.pid) {
    await sleep(POLL_MS)
    if (performance.now() - startedAt < ARMED_AFTER_MS) continue
    // A dialog of several pages moves on without a new report.
    const look = await core.host.look(agent.name)
    if (look) agent.noteScreen(look)
    if (look?.rows.join('\n') !== screenBefore) return
    if (performance.now() - startedAt > TAKEN_WITHIN_MS)
      throw new Error(`The answer was typed, but ${agent.name} has not taken it. Look at its terminal.`)
  }
}
