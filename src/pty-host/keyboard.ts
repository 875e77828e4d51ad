import { setTimeout as sleep } from 'node:timers/promises'
import type { Look, Typed, Typing } from '../shared/host-protocol'

const REMEMBERED_REQUESTS = 50
const ECHO_POLL_MS = 5
const ECHO_WITHIN_MS = 3000
const ECHO_ROWS = 4
// Terminals send these by themselves, for focus and for a mouse that only moves or scrolls.
// oxlint-disable-next-line no-control-regex
const NOT_A_KEY = /^(\x1b\[([IO]|<(35|6[4-7]);\d+;\d+M))+$/
// oxlint-disable-next-line no-control-regex
const TEXT = /^(\x1b\[200~|[^\x00-\x1f\x7f])/
const ENDS_A_LINE = ['\r', '\x03', '\x04', '\x15']

type View = Pick<Look, 'rows' | 'cursor'>

/** A dialog hides the cursor, or leaves it at the start of a row. */
function showsDialog({ awaitsEcho }: Typing, { cursor }: View): boolean {
  return awaitsEcho !== undefined && (cursor.x === 0 || (awaitsEcho === 'at-visible-cursor' && !cursor.visible))
}

function atCursor({ rows, cursor: { x, y } }: View): string {
  return [x, rows[y - 1], rows[y]].join('\n')
}

/** By letters and digits alone, since a box wraps its text and draws a frame around it. */
function showsEcho({ echoes }: Typing, { rows, cursor: { y } }: View): boolean {
  const letters = (text: string): string => text.normalize().replace(/[^\p{L}\p{N}]/gu, '')
  const shown = letters(rows.slice(Math.max(0, y - ECHO_ROWS + 1), y + 1).join(''))
  return echoes?.some((echo) => shown.includes(letters(echo))) ?? true
}

/** All that is written to a program. It keeps the user's keys and Muster's typing from meeting. */
export class Keyboard {
  /** Counts keys and status reports, either of which makes a look at the screen out of date. */
  stamp = 0
  keyAt = 0
  private outputAt: Look['echoAt'] = 0
  /** The screen as it was at the user's latest text. */
  private beforeText: string | null = null
  /** The user has typed since their last Enter. */
  lineOpen = false
  readonly requests = new Map<string, Promise<Typed>>()
  /** Keys that came between a paste and its Enter. */
  private waiting: (string | Buffer)[] | null = null
  /** Counts the reports after which a dialog may be open. */
  private alarms = 0

  constructor(
    private readonly write: (data: string | Buffer) => void,
    private readonly view: () => View,
  ) {}

  /** A paste can itself make a program report that it is idle, which must not cost the paste its Enter. */
  noteReport(isIdle: boolean): void {
    this.stamp++
    if (!isIdle) this.alarms++
  }

  noteOutput(): void {
    this.outputAt ??= Date.now()
  }

  /** A program that is short of CPU may draw its old screen once more before it reads a key. */
  get echoAt(): Look['echoAt'] {
    if (this.beforeText === this.view().rows.join('\n')) return null
    this.beforeText = null
    return this.outputAt
  }

  press(data: string | Buffer): void {
    if (this.waiting) return void this.waiting.push(data)
    this.write(data)
    const text = data.toString()
    if (!text || NOT_A_KEY.test(text)) return
    this.stamp++
    this.keyAt = Date.now()
    // Other keys may change nothing, and so get no answer.
    if (TEXT.test(text) || (text === '\r' && this.lineOpen)) this.outputAt = null
    this.lineOpen = !ENDS_A_LINE.includes(text.slice(-1))
    this.beforeText = TEXT.test(text) && text.trim() && this.lineOpen ? this.view().rows.join('\n') : null
  }

  type(typing: Typing): Promise<Typed> {
    const earlier = this.requests.get(typing.id)
    if (earlier) return earlier
    if (typing.stamp !== null && (typing.stamp !== this.stamp || this.waiting)) return Promise.resolve('refused')
    // One that is not reported may have been drawn since the look.
    if (typing.awaitsEcho && showsDialog(typing, this.view())) return Promise.resolve('refused')
    const outcome = this.perform(typing)
    this.requests.set(typing.id, outcome)
    for (const id of this.requests.keys()) if (this.requests.size > REMEMBERED_REQUESTS) this.requests.delete(id)
    return outcome
  }

  private async perform(typing: Typing): Promise<Typed> {
    const { id, text, enterAfterMs, awaitsEcho, asUser } = typing
    this.stamp++
    const { alarms } = this
    const before = awaitsEcho && atCursor(this.view())
    const isAtOnce = enterAfterMs === 0 && !awaitsEcho
    if (asUser) this.press(text)
    else this.write(isAtOnce ? `${text}\r` : text)
    if (enterAfterMs === null || isAtOnce) return 'typed'
    const waiting = (this.waiting = [])
    const isEchoed = (): boolean => {
      const view = awaitsEcho && this.view()
      return !view || (!showsDialog(typing, view) && atCursor(view) !== before && showsEcho(typing, view))
    }
    const end = performance.now() + ECHO_WITHIN_MS + enterAfterMs
    const echo = async (): Promise<void> => {
      while (alarms === this.alarms && !isEchoed() && performance.now() < end) await sleep(ECHO_POLL_MS)
    }
    await echo()
    if (enterAfterMs > 0) await sleep(enterAfterMs)
    // In the middle of a frame the cursor can be anywhere.
    await echo()
    const isSafe = alarms === this.alarms && isEchoed()
    if (isSafe) this.write('\r')
    this.waiting = null
    for (const data of waiting) this.press(data)
    if (isSafe) return 'typed'
    if (!showsDialog(typing, this.view())) return 'no-enter'
    this.requests.delete(id)
    return 'dropped'
  }
}
