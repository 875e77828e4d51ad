import { Terminal, type IBufferLine } from '@xterm/headless'
import { setCharacterWidths } from '../shared/character-widths'
import { SCROLLBACK_LINES, STATUS_OSC, TITLE_OSC, type Look, type Size } from '../shared/host-protocol'
import { ignoreHugeCounts } from '../shared/huge-counts'
import { limitLinks } from '../shared/link-limits'
import { addChore, dropChore, type Chore } from './chores'
import { Flood } from './flood'
import { History } from './history'
import { plainLines } from './plain-text'
import { snapshot } from './snapshot'
import { internals } from './xterm-internals'

const NOTIFICATION_OSCS = [9, 99, 777]
// It is read twice a second, so its cost must not grow with a line that never ends.
const MAX_LAST_LINE = 1000
const COLOR_SCHEME_REPORTS = 2031
const MAX_PAYLOAD = 16 * 1024
// xterm.js keeps a buffer four times as large as the longest write.
const MAX_WRITE = 4096
// Lines that come without such a pause may scroll away unread, so packing them would be wasted.
const PACK_AFTER_QUIET_MS = 250

/** What programs are told when they ask. The window keeps these in step with its theme. */
export const colors = { foreground: '#e6e6e6', background: '#141414' }

/** A program that draws its own cursor draws it over the first letter of a placeholder, which is then not dim. */
function beginsPlaceholder(line: IBufferLine, x: number): boolean {
  const next = [1, 2].map((step) => line.getCell(x + step)).find((cell) => cell?.getChars().trim())
  return Boolean(next?.isDim())
}

export interface ScreenListener {
  /** The reply to a query from the program. */
  answer(data: string): void
  osc(code: number, payload: string): void
}

/** A terminal's screen and scrollback. Whoever asks sees all that it was given, and queries are answered at once. */
export class Screen {
  /** It lacks what `flood` holds. */
  private readonly behind: Terminal
  private readonly flood = new Flood((data) => this.parse(data))
  private readonly history: History
  private readonly quiet = setTimeout(() => addChore(this.pack), PACK_AFTER_QUIET_MS).unref()
  /** Packs some of the scrollback. It runs by itself when the output pauses. */
  readonly pack: Chore = () => {
    this.flood.release()
    return this.history.pack()
  }
  /** The start of an escape sequence whose end has not arrived. */
  private unfinished = ''
  /** The program has asked to be told when the theme changes. */
  wantsColorScheme = false

  constructor(size: Size, listener: ScreenListener) {
    this.behind = new Terminal({ ...size, scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: 'off' })
    setCharacterWidths(this.behind.unicode)
    ignoreHugeCounts(this.behind.parser)
    limitLinks(this.behind)
    this.history = new History(this.behind)
    for (const final of ['h', 'l']) {
      this.behind.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(COLOR_SCHEME_REPORTS)) this.wantsColorScheme = final === 'h'
        return false
      })
    }
    this.behind.onData((data) => listener.answer(data))
    this.behind.onTitleChange((title) => listener.osc(TITLE_OSC, title.slice(0, MAX_PAYLOAD)))
    for (const code of [STATUS_OSC, ...NOTIFICATION_OSCS]) {
      this.behind.parser.registerOscHandler(code, (payload) => {
        if (code === STATUS_OSC && payload.startsWith('?')) listener.answer(`\x1b]${code};?\x07`)
        else listener.osc(code, payload.slice(0, MAX_PAYLOAD))
        return true
      })
    }
    for (const [code, part] of [
      [10, 'foreground'],
      [11, 'background'],
    ] as const) {
      this.behind.parser.registerOscHandler(code, (payload) => {
        const channels = colors[part].slice(1).replace(/../g, '/$&$&').slice(1)
        if (payload === '?') listener.answer(`\x1b]${code};rgb:${channels}\x1b\\`)
        return true
      })
    }
  }

  get size(): Size {
    return { cols: this.behind.cols, rows: this.behind.rows }
  }

  /** The program has begun a frame and not finished it. */
  get isDrawing(): boolean {
    return this.behind.modes.synchronizedOutputMode
  }

  /** There are lines above the screen. */
  get hasScrollback(): boolean {
    return this.xterm.buffer.normal.baseY > 0 || !this.history.isEmpty
  }

  get hasOnlyPackedScrollback(): boolean {
    return this.xterm.buffer.normal.baseY === 0 && !this.history.isEmpty
  }

  write(data: string): void {
    dropChore(this.pack)
    this.quiet.refresh()
    const { rows } = this.behind
    const { scrollTop, scrollBottom } = internals(this.behind).buffer
    const linesScrollAway = !this.unfinished && scrollTop === 0 && scrollBottom === rows - 1
    // The first rows may only move the cursor down.
    if (linesScrollAway && this.flood.hold(data, SCROLLBACK_LINES + 2 * rows)) return
    this.flood.release()
    this.parse(data)
  }

  private get xterm(): Terminal {
    this.flood.release()
    return this.behind
  }

  private parse(data: string): void {
    const core = internals(this.behind)
    for (let at = 0; at < data.length; at += MAX_WRITE) core.writeSync(data.slice(at, at + MAX_WRITE))
    if (core._inputHandler._parser.currentState === 0) this.unfinished = ''
    else {
      const start = data.lastIndexOf('\x1b')
      this.unfinished = (start < 0 ? this.unfinished + data : data.slice(start)).slice(0, MAX_PAYLOAD)
    }
  }

  resize({ cols, rows }: Size): void {
    const { xterm } = this
    // A terminal that is full may no longer look it afterwards.
    this.history.trim()
    xterm.resize(cols, rows)
  }

  /** With all of the scrollback, or at most that many rows. */
  snapshot(scrollback?: number): string {
    const latest = snapshot(this.xterm, scrollback) + this.unfinished
    return scrollback === undefined ? this.history.replay() + latest : latest
  }

  /** The last lines as plain text, with wrapped rows joined and the blank ones at the end left out. */
  text(count: number, maxLineLength = Infinity): string[] {
    const buffer = this.xterm.buffer.active
    const lines: string[] = []
    const older = buffer.type === 'normal' ? this.history.lines() : []
    for (const part of [plainLines(buffer, buffer.length, maxLineLength), older]) {
      for (const line of part) {
        if (lines.length > 0 || line) lines.push(line)
        if (lines.length >= count) return lines.reverse()
      }
    }
    return lines.reverse()
  }

  view(): Pick<Look, 'rows' | 'cursor' | 'bracketedPaste'> {
    const { xterm } = this
    const buffer = xterm.buffer.active
    const cell = buffer.getNullCell()
    const rows = Array.from({ length: xterm.rows }, (_, y) => {
      const line = buffer.getLine(buffer.baseY + y)
      const whole = line?.translateToString(true) ?? ''
      let row = ''
      for (let x = 0, read = 0; read < whole.length && line?.getCell(x, cell); x++) {
        if (cell.getWidth() === 0) continue
        const chars = cell.getChars() || ' '
        read += chars.length
        row += cell.isDim() || (cell.isInverse() && beginsPlaceholder(line, x)) ? ' ' : chars
      }
      return row.trimEnd()
    })
    return {
      rows,
      cursor: { x: buffer.cursorX, y: buffer.cursorY, visible: !internals(xterm).coreService.isCursorHidden },
      bracketedPaste: xterm.modes.bracketedPasteMode,
    }
  }

  lastLine(): string | null {
    return this.text(1, MAX_LAST_LINE)[0]?.trim() ?? null
  }

  dispose(): void {
    clearTimeout(this.quiet)
    dropChore(this.pack)
    this.behind.dispose()
  }
}
