import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal, type IBufferLine } from '@xterm/headless'
import { SCROLLBACK_LINES, STATUS_OSC, TITLE_OSC, type Look, type Size } from '../shared/host-protocol'
import { ignoreHugeCounts } from '../shared/huge-counts'
import { Flood } from './flood'
import { snapshot } from './snapshot'
import { internals } from './xterm-internals'

const NOTIFICATION_OSCS = [9, 99, 777]
// It is read twice a second, so its cost must not grow with a line that never ends.
const MAX_LAST_LINE = 1000
const COLOR_SCHEME_REPORTS = 2031
const MAX_PAYLOAD = 16 * 1024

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
  /** The start of an escape sequence whose end has not arrived. */
  private unfinished = ''
  /** The program has asked to be told when the theme changes. */
  wantsColorScheme = false

  constructor(size: Size, listener: ScreenListener) {
    this.behind = new Terminal({ ...size, scrollback: SCROLLBACK_LINES, allowProposedApi: true, logLevel: 'off' })
    this.behind.loadAddon(new Unicode11Addon())
    this.behind.unicode.activeVersion = '11'
    ignoreHugeCounts(this.behind.parser)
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

  write(data: string): void {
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
    core.writeSync(data)
    if (core._inputHandler._parser.currentState === 0) this.unfinished = ''
    else {
      const start = data.lastIndexOf('\x1b')
      this.unfinished = (start < 0 ? this.unfinished + data : data.slice(start)).slice(0, MAX_PAYLOAD)
    }
  }

  resize({ cols, rows }: Size): void {
    this.xterm.resize(cols, rows)
  }

  snapshot(scrollback?: number): string {
    return snapshot(this.xterm, scrollback) + this.unfinished
  }

  /** The last lines as plain text, with wrapped rows joined and the blank ones at the end left out. */
  text(count: number, maxLineLength = Infinity): string[] {
    const buffer = this.xterm.buffer.active
    const lines: string[] = []
    let continuation = ''
    for (let y = buffer.length - 1; y >= 0 && lines.length < count; y--) {
      const row = buffer.getLine(y)
      const line = (row?.translateToString(true) ?? '') + continuation
      continuation = row?.isWrapped && y > 0 && line.length < maxLineLength ? line : ''
      if (!continuation && (lines.length > 0 || line.trim())) lines.push(line.trimEnd())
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
    this.behind.dispose()
  }
}
