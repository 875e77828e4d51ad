import type { Terminal } from '@xterm/headless'
import { SCROLLBACK_LINES } from '../shared/host-protocol'
import { plainLines } from './plain-text'
import { rowsOf } from './snapshot'
import { dropOldestRows } from './xterm-internals'

/** What stays in the terminal, for a window that grows and for a checkpoint. */
const UNPACKED_ROWS = 100
// Packing these holds up a key for a few milliseconds at most.
const ROWS_AT_ONCE = 50
const ERASE_SCROLLBACK = 3

/** As bytes, since a string that was built cell by cell keeps all its pieces. */
interface Pack {
  rows: number
  styled: Buffer
  plain: Buffer
}

/** The older part of a terminal's scrollback, as text. That takes a tenth of the room of xterm.js's cells. */
export class History {
  private packs: Pack[] = []

  constructor(private readonly xterm: Terminal) {
    const forget = (isErased: boolean): boolean => {
      if (isErased) this.packs = []
      return false
    }
    xterm.parser.registerEscHandler({ final: 'c' }, () => forget(true))
    for (const id of [{ final: 'J' }, { prefix: '?', final: 'J' }]) {
      xterm.parser.registerCsiHandler(id, ([part]) =>
        forget(part === ERASE_SCROLLBACK && xterm.buffer.active.type === 'normal'),
      )
    }
  }

  get isEmpty(): boolean {
    this.trim()
    return this.packs.length === 0
  }

  /** Moves some of the terminal's oldest lines here. False when there are none to move. */
  pack(): boolean {
    const buffer = this.xterm.buffer.normal
    let rows = ROWS_AT_ONCE
    // Past the last row xterm.js begins again with the first, and one line can fill them all.
    while (rows < buffer.length && buffer.getLine(rows)?.isWrapped) rows++
    if (buffer.baseY - rows < UNPACKED_ROWS) return false
    this.trim()
    this.packs.push({
      rows,
      styled: Buffer.from(rowsOf(this.xterm, rows)),
      plain: Buffer.from([...plainLines(buffer, rows)].reverse().join('\n')),
    })
    dropOldestRows(this.xterm, rows)
    return true
  }

  /** Text that puts it all into an empty terminal's scrollback, and leaves the screen empty. */
  replay(): string {
    if (this.isEmpty) return ''
    return `${this.packs.map(({ styled }) => styled.toString()).join('')}${'\n'.repeat(this.xterm.rows - 1)}\x1b[H`
  }

  /** From the latest to the oldest. */
  *lines(): Generator<string> {
    this.trim()
    for (const { plain } of this.packs.toReversed()) yield* plain.toString().split('\n').reverse()
  }

  /** Drops what has left the scrollback. A terminal that is full may have lost lines, so nothing before them is kept. */
  trim(): void {
    let rows = this.packs.reduce((sum, pack) => sum + pack.rows, this.xterm.buffer.normal.baseY)
    while (this.packs[0] && (rows -= this.packs[0].rows) >= SCROLLBACK_LINES) this.packs.shift()
  }
}
