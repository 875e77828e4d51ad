import type { Terminal } from '@xterm/xterm'

/** Shift+Enter, and the rule that a key which is still down from somewhere else sends nothing. */
export function attachKeys(terminal: Terminal, element: HTMLElement): void {
  // The Enter or Esc that closed an overlay would go on repeating here, where it answers a dialog or ends a turn.
  let pressedHere = false
  element.addEventListener('focusin', () => (pressedHere = false))
  terminal.attachCustomKeyEventHandler((event) => {
    const { type, key, repeat, shiftKey, ctrlKey, altKey, metaKey, isComposing } = event
    if (type === 'keydown' && !repeat) pressedHere = true
    const isStray = repeat && !pressedHere
    const addsLine = key === 'Enter' && shiftKey && !ctrlKey && !altKey && !metaKey && !isComposing
    if (!isStray && !addsLine) return true
    // A line feed adds a line in every agent's prompt box. xterm.js would send Enter.
    if (!isStray && type === 'keydown') terminal.input('\n')
    event.preventDefault()
    return false
  })
}
