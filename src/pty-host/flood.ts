/* oxlint-disable no-control-regex */

// Anything that can act beyond the cursor's own line, other than a line feed and a change of colour.
const FAR_REACHING = /[\0-\x07\x0b\x0c\x0e-\x1a\x1c-\x1f\x80-\x9f]|\x1b(?!\[[\d;:]*[mKG])/
const CUT_SEQUENCE = /^\x1b(\[[\d;:]{0,64})?$/
const COLOR = /\x1b\[[\d;:]*m/g
// Longer lines would pile up for megabytes, and parsing those in one go would hold up every terminal.
const MAX_HELD_PER_LINE = 512
const SPARE_LINES = 64

/**
 * Holds back plain lines of output until someone needs the screen. Parsing is most of what a flood costs, and lines
 * that have left the scrollback by then need none.
 */
export class Flood {
  private chunks: { text: string; lines: number }[] = []
  private lines = 0
  private length = 0
  /** A sequence whose end will come with the next output. */
  private cut = ''

  constructor(private readonly parse: (data: string) => void) {}

  /** False when it must be parsed now, after a `release`. `keep` lines fill screen and scrollback. */
  hold(data: string, keep: number): boolean {
    const whole = this.cut + data
    const escape = whole.lastIndexOf('\x1b')
    const end = escape >= 0 && CUT_SEQUENCE.test(whole.slice(escape)) ? escape : whole.length
    const text = whole.slice(0, end)
    if (this.length > MAX_HELD_PER_LINE * (this.lines + SPARE_LINES) || FAR_REACHING.test(text)) return false
    let lines = 0
    for (let at = text.indexOf('\r\n'); at >= 0; at = text.indexOf('\r\n', at + 2)) lines++
    this.cut = whole.slice(end)
    this.chunks.push({ text, lines })
    this.lines += lines
    this.length += text.length
    // One more, since the first line that is kept may have lost its start.
    while (this.lines - (this.chunks[0]?.lines ?? 0) > keep) this.dropOldest()
    return true
  }

  release(): void {
    const text = this.chunks.map((chunk) => chunk.text).join('') + this.cut
    this.chunks = []
    this.lines = this.length = 0
    this.cut = ''
    if (text) this.parse(text)
  }

  /** Only its colours can still matter. */
  private dropOldest(): void {
    const { text, lines } = this.chunks.shift() ?? { text: '', lines: 0 }
    const reset = Math.max(0, text.lastIndexOf('\x1b[m'), text.lastIndexOf('\x1b[0m'))
    this.parse((text.slice(reset).match(COLOR) ?? []).join(''))
    this.lines -= lines
    this.length -= text.length
  }
}
