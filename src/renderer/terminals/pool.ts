import { bridge } from '../bridge'
import { panesOnScreen } from '../panes/page'
import { store } from '../state/store'
import { currentLook, darkScheme, loadSymbolFont } from './appearance'
import { TerminalView } from './terminal-view'

// A pane that has lost its copy starts again from a snapshot.
const MAX_HIDDEN = 24
// A row takes about 2 kB.
const MAX_HIDDEN_ROWS = 8000
// The page also looks idle while it waits for a new pane's first frame.
const PREPARE_AFTER_MS = 150

/** From the one that was used longest ago to the latest. */
const views = new Map<string, TerminalView>()

// Building a terminal takes more than a frame, so the next one is built while the page is idle.
let spare: TerminalView | null = null
let preparing: number | undefined
let symbols: Promise<void> | undefined

function takeSpare(id: string): TerminalView {
  const view = spare ?? new TerminalView()
  view.id = id
  spare = null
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
  dropHidden()
  clearTimeout(preparing)
  preparing = window.setTimeout(() => {
    symbols ??= loadSymbolFont().then(applyFont, console.error)
    void symbols.then(() => requestIdleCallback(() => prepare(view)))
  }, PREPARE_AFTER_MS)
  return () => view.hide()
}

/** One step towards the next visit: the tabs on either side, and then a spare for any other. */
function prepare(shown: TerminalView): void {
  if (!shown.isShown) return
  const { panes } = store.getState()
  const at = panes.findIndex(({ terminal }) => terminal === shown.id)
  const beside = [panes[(at + 1) % panes.length], panes.at(at - 1)].find((pane) => pane && !views.has(pane.terminal))
  if (beside) {
    terminalView(beside.terminal).rehearse()
    requestIdleCallback(() => prepare(shown))
  } else {
    spare ??= new TerminalView()
    spare.open()
    spare.xterm.resize(shown.xterm.cols, shown.xterm.rows)
  }
}

/** Keeps the latest that fit, and those in which the user has scrolled or selected. */
function dropHidden(): void {
  const { panes } = store.getState()
  const kept = { count: 0, rows: 0 }
  for (const [id, view] of [...views].reverse()) {
    if (view.isShown) continue
    const rows = kept.rows + view.xterm.buffer.normal.length
    const fits = kept.count < MAX_HIDDEN && (rows <= MAX_HIDDEN_ROWS || view.isBeingRead)
    if (fits && panes.some(({ terminal }) => terminal === id)) Object.assign(kept, { count: kept.count + 1, rows })
    else {
      view.dispose()
      views.delete(id)
    }
  }
}

export function connectTerminals(onFirstScreens: () => void): void {
  bridge.on('frame', (frame) => views.get(frame.terminal)?.apply(frame))
  bridge.on('hostConnected', () => {
    reportColors()
    watchShown()
    if (views.size === 0)
      void Promise.all(panesOnScreen(store.getState()).map(({ terminal }) => terminalView(terminal).fetch())).then(
        onFirstScreens,
      )
  })
  document.addEventListener('visibilitychange', watchShown)
  store.subscribe(({ board }, before) => {
    if (board.settings.font !== before.board.settings.font) applyFont()
  })
  darkScheme.addEventListener('change', () => {
    reportColors()
    for (const { xterm } of [...views.values(), ...(spare ? [spare] : [])]) xterm.options = currentLook()
  })
}

function applyFont(): void {
  for (const view of views.values()) {
    if (!view.isShown) continue
    view.applyFont()
    view.settle()
  }
}

function watchShown(): void {
  for (const view of views.values()) if (view.isShown) view.watch()
}

function reportColors(): void {
  const { foreground, background } = currentLook().theme
  bridge.setColors({ foreground, background })
}
