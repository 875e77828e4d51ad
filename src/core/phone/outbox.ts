import { inboxOf, type InboxEntry } from '../../shared/inbox'
import { splitName } from '../../shared/remote'
import { messageFor } from './entries'
import type { Line } from './line'
import { plain } from './pages'
import type { Sent } from './record'
import { TelegramFault, type Telegram } from './telegram'

// Of a burst, only the first message makes a sound.
const BURST_MS = 5000

/** Keeps the chat in step with the inbox, one message at a time. */
export class Outbox {
  /** When the user last sent a prompt from the phone, where they then expect the answer. */
  promptedAt = -Infinity
  private sentAt = -Infinity
  /** Only what two looks in a row agree on counts: a dialog's text trails it, and a window trails a new core. */
  private before: { stamps: Set<string>; isAway: boolean } | null = null

  constructor(
    private readonly line: Line,
    private readonly telegram: Telegram,
  ) {}

  async step(chat: number): Promise<void> {
    const { line, before } = this
    const { agents, pulls, teams, phone, settings } = line.board()
    const entries = inboxOf(agents, pulls, teams)
    const stamps = new Set(entries.flatMap((entry) => entry.agents.map(({ stamp }) => stamp)))
    const isAway = !line.isAtDesk() || performance.now() - this.promptedAt < phone.awayAfter * 1000
    this.before = { stamps, isAway }
    if (!before) return
    for (const sent of line.record.sent)
      this.review(sent, entries, (stamp) => stamps.has(stamp) || before.stamps.has(stamp))

    const known = new Set(line.record.sent.flatMap(({ waiting }) => waiting))
    const due = entries
      .filter(({ reason }) => isAway && before.isAway && !settings.notifications.off.includes(reason))
      .map((entry) => ({
        ...entry,
        agents: entry.agents.filter(({ stamp }) => before.stamps.has(stamp) && !known.has(stamp)),
      }))
      .find((entry) => entry.agents.length > 0)
    const outdated = line.record.sent.find(({ outcome, shownOutcome }) => outcome !== shownOutcome)
    const unfinished = line.record.sent.find(({ message, unsent }) => message && unsent.length > 0)
    if (unfinished) await this.sendFurther(chat, unfinished)
    else if (due) await this.send(chat, messageFor(due))
    else if (outdated) await this.showOutcome(chat, outdated)
  }

  private review(sent: Sent, entries: InboxEntry[], isInInbox: (stamp: string) => boolean): void {
    if (sent.waiting.length === 0) return
    // Nothing is known of the agents on a host that is out of reach.
    const silent = this.line.board().remotes.filter(({ state }) => state !== 'connected')
    const waiting = sent.agents
      .filter(({ name, stamp }) => isInInbox(stamp) || silent.some((host) => host.name === splitName(name).host))
      .map(({ stamp }) => stamp)
      .filter((stamp) => sent.waiting.includes(stamp))
    if (waiting.length === sent.waiting.length) return
    sent.waiting = waiting
    const goesOn = entries.some(
      ({ reason, agents }) => reason === sent.reason && agents.some(({ name }) => name === sent.agents[0]?.name),
    )
    if (waiting.length === 0) sent.outcome ??= goesOn ? 'Dealt with, or replaced by a newer entry' : 'Dealt with'
    this.line.save()
  }

  private async send(chat: number, sent: Sent): Promise<void> {
    const buttons = sent.buttons.map(({ label }, index) => ({ text: label, callback_data: `${sent.key} ${index}` }))
    const isSilent = performance.now() - this.sentAt < BURST_MS
    sent.message = await this.telegram.send(chat, sent.page, { buttons, isSilent }).catch((fault: unknown) => {
      throwUnlessRefused(fault)
      this.line.report('sending', `A message about ${sent.agents[0]?.name} was not sent. ${fault.message}`)
      return null
    })
    if (sent.message) this.line.report('sending', null)
    this.sentAt = performance.now()
    this.line.record.sent.push(sent)
    this.line.save()
  }

  private async sendFurther(chat: number, sent: Sent): Promise<void> {
    const [body = '', ...unsent] = sent.unsent
    const id = await this.telegram.send(chat, plain(body), { isSilent: true }).catch(throwUnlessRefused)
    Object.assign(sent, { unsent, further: sent.further.concat(id ?? []) })
    this.line.save()
  }

  private async showOutcome(chat: number, sent: Sent): Promise<void> {
    const { message, page, outcome } = sent
    // The user may have deleted the message.
    if (message)
      await this.telegram.edit(chat, message, { ...page, head: `✓ ${outcome}\n${page.head}` }).catch(throwUnlessRefused)
    sent.shownOutcome = outcome
    this.line.save()
  }
}

export function throwUnlessRefused(fault: unknown): asserts fault is TelegramFault {
  if (!(fault instanceof TelegramFault && fault.kind === 'refused')) throw fault
}
