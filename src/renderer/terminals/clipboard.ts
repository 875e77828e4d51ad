import type { Terminal } from '@xterm/xterm'
import { IMAGE_TYPE } from '../../shared/bridge'
import { agentOfTerminal } from '../../shared/board'
import { MAX_UPLOAD_BYTES } from '../../shared/remote'
import { bridge, call } from '../bridge'
import { report, store } from '../state/store'
import { pastable, pathWord } from './paste-text'

// A program may fill the clipboard only in answer to the user, never from replayed history or on its own.
const COPY_AFTER_GESTURE_MS = 2000

/** Pasting, dropping, and copying by OSC 52, which programs that handle the mouse themselves use. */
export function attachClipboard(terminal: Terminal, element: HTMLElement, idOf: () => string): void {
  const receive = (event: Event, transfer: DataTransfer | null): void => {
    event.preventDefault()
    event.stopPropagation()
    terminal.focus()
    if (transfer) void paste(terminal, transfer, idOf())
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

async function paste(terminal: Terminal, transfer: DataTransfer, id: string): Promise<void> {
  const text = transfer.getData('text/plain')
  // Office programs put a picture of the selection beside its text.
  const files = [...transfer.files].filter((file) => bridge.pathOf(file) || (!text && IMAGE_TYPE.test(file.type)))
  if (files.length === 0 && text) terminal.paste(pastable(text))
  for (const file of files) {
    const path = await pathFor(file, id)
    if (path) terminal.paste(pastable(pathWord(path)))
  }
}

/** Where the terminal's program can read the file. */
async function pathFor(file: File, terminal: string): Promise<string | null> {
  const agent = agentOfTerminal(store.getState().board, terminal)
  if (!agent?.host) return bridge.pathOf(file) || bridge.saveImage(new Uint8Array(await file.arrayBuffer()), file.type)
  const reader = new FileReader()
  await new Promise((resolve) => {
    reader.onloadend = resolve
    // One byte more than the limit is enough to be refused.
    reader.readAsDataURL(file.slice(0, MAX_UPLOAD_BYTES + 1))
  })
  const [, text] = typeof reader.result === 'string' ? reader.result.split(',') : []
  if (text === undefined)
    return report({ value: null, notes: [`${file.name} cannot be read as a file.`], failure: null })
  return report(await call('upload', { agent: agent.name, file: file.name, text }))
}
