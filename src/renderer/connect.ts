import { performChosen, performKey } from './actions'
import { connectBoard, showHeldBoard } from './board-feed'
import { bridge } from './bridge'
import { collectGarbageInPauses } from './garbage'
import { leaveMenu } from './menu'
import { showTeamGrid } from './panes/arrange'
import { addProject } from './projects/add-project'
import { focusSelected, goTo, isElsewhere, receiveAway, selectedPane, showNote, store, type State } from './state/store'

const CLOCK_MS = 15_000

/** Ties the store to the main process, the keyboard and the clock. */
export function connect(): void {
  // The main process forgets what is showing whenever it raises the window, so each request is answered.
  const answered =
    <Value>(handle: (value: Value) => unknown) =>
    (value: Value): void => {
      showHeldBoard()
      handle(value)
      bridge.showing(showing(store.getState()))
    }
  store.setState({ ownProject: new URLSearchParams(location.search).get('project') })
  bridge.on('away', receiveAway)
  bridge.on('note', answered(showNote))
  bridge.on('layout', (layout) => store.setState({ layout }))
  connectBoard()
  bridge.on('goTo', answered(goTo))
  bridge.on('team', answered(showTeamGrid))
  bridge.on(
    'action',
    answered((action) => performChosen(action, leaveMenu())),
  )
  store.subscribe((state, before) => {
    if (state.loaded && state.layout !== before.layout) bridge.saveLayout(state.layout)
    if (showing(state) !== showing(before)) bridge.showing(showing(state))
    if (state.wanted && isElsewhere(state, state.wanted)) {
      bridge.goTo(state.wanted)
      store.setState({ wanted: null })
      focusSelected()
    }
  })

  window.addEventListener('keydown', ({ ctrlKey, metaKey }) => (ctrlKey || metaKey) && showHeldBoard(), {
    capture: true,
  })
  for (const type of ['keydown', 'pointerdown']) window.addEventListener(type, leaveMenu, { capture: true })
  window.addEventListener('keydown', performKey, { capture: true })
  window.addEventListener('dragover', (event) => event.preventDefault())
  // Terminals keep their drops to themselves.
  window.addEventListener('drop', (event) => {
    event.preventDefault()
    const folder = event.dataTransfer?.files[0]
    const path = folder && bridge.pathOf(folder)
    if (path && !store.getState().dialog) void addProject(path)
  })
  collectGarbageInPauses()
  setInterval(() => store.setState({ now: Date.now() }), CLOCK_MS)
}

function showing(state: State): string | null {
  return state.dialog || state.view ? null : (selectedPane(state)?.terminal ?? null)
}
