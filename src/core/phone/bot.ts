import { setTimeout as sleep } from 'node:timers/promises'
import type { Reply } from '../../shared/core-protocol'
import { WHAT_PASSES } from '../../shared/phone'
import { formatAge, messageOf } from '../../shared/text'
import { press, reply, type Ask } from './decisions'
import { messageAbout } from './entries'
import type { Line } from './line'
import { Outbox, throwUnlessRefused } from './outbox'
import { listPages, plain } from './pages'
import { expireCode, tryCode } from './pairing'
import { TelegramFault, type Message, type Telegram, type Update } from './telegram'
import { HELP, respond, type Response } from './texts'

export { Telegram } from './telegram'

// Telegram asks for no more than one message a second in a chat.
const STEP_MS = 1000
const LONGEST_RETRY_MS = 30_000
// Telegram keeps a message for a day. One that was written while the computer slept may no longer be meant.
const STALE_MS = 600_000
// A press has no date, so its age is judged by the poll before it. That time is saved this often.
const FETCHED_EVERY_MS = 60_000
const LATE_PRESS = 'Muster was out of reach, and this may have been pressed long ago. Press again if it still holds.'
const HANDLED_KEPT = 100

/** Receives and sends until the line's lifetime ends, or Telegram refuses the token. */
export class Bot {
  private readonly outbox: Outbox

  constructor(
    private readonly line: Line,
    private readonly telegram: Telegram,
  ) {
    this.outbox = new Outbox(line, telegram)
  }

  async run(): Promise<void> {
    await Promise.all([this.receive(), this.keepInStep()])
  }

  /** What waits at Telegram may be old. */
  private get isBehind(): boolean {
    return Date.now() - this.line.record.fetchedAt > STALE_MS
  }

  private async keepInStep(): Promise<void> {
    const { line } = this
    for (;;) {
      expireCode(line)
      await this.persist('sending', () =>
        line.beforeLeaving(async () => (line.record.account ? this.outbox.step(line.record.account.id) : undefined)),
      )
      await sleep(STEP_MS, null, { signal: line.lifetime })
    }
  }

  /** An update is confirmed only after it was acted on, so the next core gets what this one could not finish. */
  private async receive(): Promise<void> {
    const { line } = this
    let offset: number | undefined
    for (;;) {
      const updates = await this.persist('receiving', (isRetry) =>
        this.telegram.updates(offset, !isRetry && !this.isBehind),
      )
      const fetchedAt = Date.now()
      for (const update of updates) await this.handle(update)
      // Telegram gives at most a hundred at a time, so those that waited may not all be here yet.
      const hasCaughtUp = !this.isBehind || updates.length === 0
      if (hasCaughtUp && Math.abs(fetchedAt - line.record.fetchedAt) > FETCHED_EVERY_MS) {
        line.record.fetchedAt = fetchedAt
        line.save()
      }
      // After a quiet week the ids start anew, so an offset is used only once.
      const last = updates.at(-1)
      offset = last && last.update_id + 1
    }
  }

  private async handle({ update_id: id, message, callback_query: pressed }: Update): Promise<void> {
    const { line } = this
    const { record } = line
    line.lifetime.throwIfAborted()
    if (record.handled.includes(id)) return
    const noteHandled = (): void => void (record.handled = [...record.handled, id].slice(-HANDLED_KEPT))
    // A wrong guess must not count again, against this code or the next.
    if (record.code && message?.from.id !== record.account?.id) noteHandled()
    const isPairing = message && tryCode(line, message.text.trim(), message.from)
    const chat = record.account?.id
    if (!chat || (message ?? pressed)?.from.id !== chat) return
    const ask: Ask = async <Value>(command: string, input: object) => {
      if (command === 'tell' || command === 'spawn') this.outbox.promptedAt = performance.now()
      const request = { id: `phone-${record.bot.id}-${id}-${command}`, command, input, agent: null, shell: null }
      return (await line.call(request, line.lifetime)) as Reply<Value>
    }
    if (isPairing) await this.say(chat, { pages: [plain(`Paired with Muster. ${WHAT_PASSES}\n\n${HELP}`)] })
    else if (message) await this.say(chat, await this.responseTo(message, ask), message.message_id)
    else if (pressed) {
      const { text, failed } = this.isBehind
        ? { text: LATE_PRESS, failed: true }
        : await press(record.sent, pressed.data, ask)
      await this.telegram.acknowledge(pressed, text, failed)
      // An alert is short, and is lost if the press had to wait.
      if (failed) await this.say(chat, { pages: [plain(text)] })
    }
    noteHandled()
    line.save()
  }

  private async responseTo(message: Message, ask: Ask): Promise<Response> {
    const refusal = (why: string): Response => ({ pages: [plain(why)] })
    const [text, writtenAt] = [message.text.trim(), message.date * 1000]
    if (!text) return refusal('Muster reads only text.')
    if (Date.now() - writtenAt > STALE_MS) {
      const age = formatAge(new Date(writtenAt).toISOString(), Date.now())
      return refusal(`This reached Muster ${age} late, so it is not acted on now. Send it again if it still holds.`)
    }
    const repliedTo = message.reply_to_message?.message_id
    if (!repliedTo || /^\/\w+(@\w+)?(\s|$)/.test(text)) return respond(text, ask)
    const sent = this.line.record.sent.find(({ message: first, further }) => [first, ...further].includes(repliedTo))
    if (!sent) return refusal('Muster knows of no agent for that message, so nothing was sent. Use /tell.')
    const about = sent.agents.length === 1 && !sent.task ? sent.agents[0]?.name : undefined
    return { pages: listPages(await reply(sent, text, ask)), about }
  }

  private async say(chat: number, { pages, about }: Response, replyTo?: number): Promise<void> {
    for (const page of pages) {
      const id = await this.persist('sending', () =>
        this.telegram.send(chat, page, { replyTo }).catch(throwUnlessRefused),
      )
      if (about && id) this.line.record.sent.push(messageAbout(about, id))
    }
  }

  /** Tries until it works, and meanwhile says why it does not. */
  private async persist<Value>(
    subject: 'receiving' | 'sending',
    attempt: (isRetry: boolean) => Promise<Value>,
  ): Promise<Value> {
    const { line } = this
    for (let failures = 0; ; failures++) {
      try {
        const value = await attempt(failures > 0)
        if (failures > 0) line.report(subject, null)
        return value
      } catch (error) {
        const fault = error instanceof TelegramFault ? error : null
        if (line.lifetime.aborted || fault?.kind === 'token') throw error
        line.report(subject, `${messageOf(error)} Muster keeps trying.`)
        const waitMs = fault?.waitMs ?? Math.min(STEP_MS * 2 ** failures, LONGEST_RETRY_MS)
        await sleep(waitMs, null, { signal: line.lifetime })
      }
    }
  }
}
