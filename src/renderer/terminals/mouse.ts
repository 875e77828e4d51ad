import { WebLinksAddon } from '@xterm/addon-web-links'
import type { ILinkHandler, Terminal } from '@xterm/xterm'
import { bridge } from '../bridge'
import { showMenu } from '../menu'
import { hasModifier } from '../key-meaning'
import { IS_MAC } from '../shortcuts'

/** Links, the context menu, and the rule that a pane without the keyboard sends its program nothing. */
export function attachMouse(terminal: Terminal, element: HTMLElement): void {
  const links = {
    activate: (event: MouseEvent, url: string) => {
      if (hasModifier(event, IS_MAC)) bridge.openLink(url)
    },
    // The text of an OSC 8 link need not be its address.
    hover: (_event: MouseEvent, url: string) => void (element.title = `${url}\n${IS_MAC ? '⌘' : 'Ctrl'}-click to open`),
    leave: () => element.removeAttribute('title'),
  } satisfies ILinkHandler
  terminal.options.linkHandler = links
  terminal.loadAddon(new WebLinksAddon(links.activate, links))

  const programHasMouse = (): boolean => terminal.modes.mouseTrackingMode !== 'none'
  // The rest of a double click that began on an overlay, or that gave the pane the keyboard, is not for the program.
  let clickedHere = false
  element.addEventListener('focusout', () => (clickedHere = false))
  const guard = (event: MouseEvent): void => {
    const hasKeyboard = document.hasFocus() && document.activeElement === terminal.textarea
    const isDown = event.type === 'mousedown'
    if (isDown && event.detail < 2) clickedHere = hasKeyboard
    if (hasKeyboard && (!isDown || clickedHere)) return
    // On the alternate screen the wheel is sent as arrow keys.
    if (!programHasMouse() && !(event.type === 'wheel' && terminal.buffer.active.type === 'alternate')) return
    event.stopPropagation()
    if (!isDown) return
    // The click that focuses a pane must not also pick an option in its dialog.
    event.preventDefault()
    terminal.focus()
  }
  for (const type of ['mousedown', 'mousemove', 'wheel'] as const) {
    element.addEventListener(type, guard, { capture: true })
  }
  element.addEventListener('contextmenu', (event) => {
    if (!programHasMouse() || event.shiftKey) showMenu('terminal')
  })
}
