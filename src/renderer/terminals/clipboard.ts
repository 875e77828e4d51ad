import type { Terminal } from '@xterm/xterm'
import { IMAGE_TYPE } from '../../shared/bridge'
import { bridge } from '../bridge'
import { pastable, pathWord } from './paste-text'

// A program may fill the clipboard only in answer to the user, never from replayed history or on its own.
const COPY_AFTER_GESTURE_MS = 2000

/** Pasting, dropping, and copying by OSC 52, which programs that handle the mouse themselves use. */
export function attachClipboard(terminal: Terminal, element: HTMLElement): void {
  const receive = (event: Event, transfer: DataTransfer | null): void => {
    event.preventDefault()
    event.stopPropagation()
    terminal.focus()
    if (transfer) void paste(terminal, transfer)
  }
  element.addEventListener('paste', (event) => receive(event, event.clipboardData), { capture: true })
  element.addEventListener('drop', (event) => receive(event, event.dataTransfer))

  let gestureAt = -Infinity
  for (const type of ['keydown', 'mouseup']) {
    element.addEventListener(type, () => (gestureAt = performance.now()), { capture: true })
  }
  terminal.parser.registerOscHandler(52, (payload) => {
    const base64 = /;((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)$/.exec(payload)?.[1]
    if (base64 && performance.now() - gestureAt < COPY_AFTER_GESTURE_MS) {
      bridge.copy(new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))))
    }
    return true
  })
}

async function paste(terminal: Terminal, transfer: DataTransfer): Promise<void> {
  const text = transfer.getData('text/plain')
  // Office programs put a picture of the selection beside its text.
  const files = [...transfer.files].filter((file) => bridge.pathOf(file) || (!text && IMAGE_TYPE.test(file.type)))
  if (files.length === 0 && text) terminal.paste(pastable(text))
  for (const file of files) {
    const path = bridge.pathOf(file) || (await bridge.saveImage(new Uint8Array(await file.arrayBuffer()), file.type))
    terminal.paste(pastable(pathWord(path)))
  }
}
