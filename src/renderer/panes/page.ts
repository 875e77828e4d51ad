import { selectedPane, type State } from '../state/store'
import { panesPerPage } from './grid-shape'

/** The run of panes on screen, which is always the one that holds the selected pane. */
export function currentPage(state: State): { first: number; size: number } {
  const { layout, panes, room } = state
  const size = layout.zoomed ? 1 : panesPerPage(layout.grid, room)
  const selected = selectedPane(state)
  return { first: selected ? Math.floor(panes.indexOf(selected) / size) * size : 0, size }
}
