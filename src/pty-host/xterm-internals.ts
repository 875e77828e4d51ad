import type { IBufferCell, Terminal } from '@xterm/headless'

/** All that the host uses of xterm.js beyond its public API. The screen's tests cover each member. */
interface XtermCore {
  writeSync(data: string): void
  buffer: { scrollTop: number; scrollBottom: number }
  buffers: { normal: { lines: RowList; ybase: number; ydisp: number; savedY: number } }
  coreService: { isCursorHidden: boolean }
  coreMouseService: { activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS' }
  _inputHandler: { _parser: { currentState: number } }
  _oscLinkService: { getLinkData(id: number): { uri: string } | undefined }
}

interface RowList {
  set(index: number, row: undefined): void
  trimStart(count: number): void
}

export interface LinkedCell extends IBufferCell {
  hasExtendedAttrs(): number
  extended: { urlId: number }
}

export function internals(terminal: Terminal): XtermCore {
  return (terminal as Terminal & { _core: XtermCore })._core
}

/** Lowering the `scrollback` option would do this too, but it resets the scroll region and a pending wrap. */
export function dropOldestRows(terminal: Terminal, count: number): void {
  const { normal } = internals(terminal).buffers
  // The list would hold on to them until it came round again.
  for (let index = 0; index < count; index++) normal.lines.set(index, undefined)
  normal.lines.trimStart(count)
  for (const row of ['ybase', 'ydisp', 'savedY'] as const) normal[row] = Math.max(0, normal[row] - count)
}
