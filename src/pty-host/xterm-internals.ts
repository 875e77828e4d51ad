import type { IBufferCell, Terminal } from '@xterm/headless'

/** All that the host uses of xterm.js beyond its public API. The screen's tests cover each member. */
interface XtermCore {
  writeSync(data: string): void
  buffer: { scrollTop: number; scrollBottom: number }
  coreService: { isCursorHidden: boolean }
  coreMouseService: { activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS' }
  _inputHandler: { _parser: { currentState: number } }
  _oscLinkService: { getLinkData(id: number): { uri: string } | undefined }
}

export interface LinkedCell extends IBufferCell {
  hasExtendedAttrs(): number
  extended: { urlId: number }
}

export function internals(terminal: Terminal): XtermCore {
  return (terminal as Terminal & { _core: XtermCore })._core
}
