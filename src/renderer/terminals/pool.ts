import { bridge } from '../bridge'
import { store } from '../state/store'
import { currentLook, darkScheme } from './appearance'
import { TerminalView } from './terminal-view'

// One with full scrollback takes about 7 MB. A pane that has lost its copy starts again from a snapshot.
const MAX_HIDDEN = 24
// The page also looks idle while it waits for a new pane's first frame.
const SPARE_AFTER_MS = 150

/** From the one that was used longest ago to the latest. */
const views = new Map<string, TerminalView>()

// Building a terminal takes more than a frame, so the next one is built while the page is idle.
let spare: TerminalView | null = null

function takeSpare(id: string): TerminalView {
  const view = spare ?? new TerminalView()
  view.id = id
  spare = null
  setTimeout(() => requestIdleCallback(() => (spare ??= new TerminalView())), SPARE_AFTER_MS)
  return view
}

export function terminalView(id: string): TerminalView {
  const view = views.get(id) ?? takeSpare(id)
  views.delete(id)
  views.set(id, view)
  return view
}

/** Shows a terminal in this element, and gives the function that hides it. */
export function showTerminal(id: string, container: HTMLElement): () => void {
  const view = terminalView(id)
  view.show(container)
  const hidden = [...views].filter(([, each]) => !each.isShown)
  const { panes } = store.getState()
  for (const [index, [oldId, old]] of hidden.entries()) {
    if (index >= hidden.length - MAX_HIDDEN && panes.some(({ terminal }) => terminal === oldId)) continue
    old.dispose()
    views.delete(oldId)
  }
  return () => view.hide()
}

export function connectTerminals(): void {
  bridge.on('frame', (frame) => views.get(frame.terminal)?.frames.apply(frame))
  bridge.on('hostConnected', () => {
    reportColors()
    watchShown()
  })
  document.addEventListener('visibilitychange', watchShown)
  store.subscribe(({ board }, before) => {
    if (board.settings.font === before.board.settings.font) return
    for (const view of views.values()) {
      if (!view.isShown) continue
      view.applyFont()
      view.settle()
    }
  })
  darkScheme.addEventListener('change', () => {
    reportColors()
    for (const { xterm } of [...views.values(), ...(spare ? [spare] : [])]) xterm.options = currentLook()
  })
}

function watchShown(): void {
  for (const view of views.values()) if (view.isShown) view.watch()
}

function reportColors(): void {
  const { foreground, background } = currentLook().theme
  bridge.setColors({ foreground, background })
}
