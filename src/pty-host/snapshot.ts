import { SerializeAddon, type ISerializeOptions } from '@xterm/addon-serialize'
import type { Terminal } from '@xterm/headless'
import { internals, type LinkedCell } from './xterm-internals'

const ALTERNATE_SCREEN = '\x1b[?1049h'
const MOUSE_ENCODINGS = { DEFAULT: '', SGR: '\x1b[?1006h', SGR_PIXELS: '\x1b[?1016h' }

/** Text that brings an empty terminal of the same size to the same state. Adds what the serialize addon leaves out. */
export function snapshot(terminal: Terminal, scrollback?: number): string {
  const content = serialize(terminal, { scrollback })
  const { buffer, coreService, coreMouseService } = internals(terminal)
  const { cursorX, cursorY } = terminal.buffer.active
  const hasRegion = buffer.scrollTop > 0 || buffer.scrollBottom < terminal.rows - 1
  const row = cursorY - (terminal.modes.originMode ? buffer.scrollTop : 0)
  return [
    // The addon would carry the current colours into the alternate screen.
    content.replace(ALTERNATE_SCREEN, `\x1b[m${ALTERNATE_SCREEN}`),
    hasRegion ? `\x1b[${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r` : '',
    // Past the last column a wrap is pending, which moving the cursor would cancel.
    cursorX < terminal.cols || hasRegion ? `\x1b[${row + 1};${cursorX + 1}H` : '',
    MOUSE_ENCODINGS[coreMouseService.activeEncoding],
    coreService.isCursorHidden ? '\x1b[?25l' : '',
  ].join('')
}

/** Text that prints the oldest rows of the scrollback. */
export function rowsOf(terminal: Terminal, count: number): string {
  const range = { start: 0, end: count - 1 }
  return `${serialize(terminal, { range, excludeAltBuffer: true, excludeModes: true })}\x1b[m\r\n`
}

/** The addon has no hook for OSC 8, so while it runs, each linked cell spells out its own link. */
function serialize(terminal: Terminal, options: ISerializeOptions): string {
  const serializer = new SerializeAddon()
  serializer.activate(terminal as never)
  const cells = Object.getPrototypeOf(terminal.buffer.active.getNullCell()) as {
    getChars: (this: LinkedCell) => string
  }
  const { getChars } = cells
  cells.getChars = function (): string {
    const chars = getChars.call(this)
    const id = this.hasExtendedAttrs() && this.extended.urlId
    const link = id && chars && internals(terminal)._oscLinkService.getLinkData(id)
    return link ? `\x1b]8;id=${id};${link.uri}\x07${chars}\x1b]8;;\x07` : chars
  }
  try {
    return serializer.serialize(options)
  } finally {
    cells.getChars = getChars
  }
}
