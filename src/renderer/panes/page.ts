import type { GridSize } from '../../shared/bridge'
import { DEFAULT_SETTINGS } from '../../shared/settings'
import { isInGroup, type Pane } from '../state/panes'
import { selectedPane, type State } from '../state/store'
import { panesPerPage } from './grid-shape'

/** The project or team whose panes alone fill the grid. */
export function gridProjectOf(state: State): string | null {
  const { gridProject } = state.layout
  return isInGroup(selectedPane(state)?.agent, gridProject) ? gridProject : null
}

export function gridOf(state: State): GridSize {
  return gridProjectOf(state) ? 'all' : state.layout.grid
}

/** The panes that the grid pages through, and the run of them on screen, which always holds the selected pane. */
export function currentPage(state: State): { panes: Pane[]; first: number; size: number } {
  const { layout, room, board } = state
  const project = gridProjectOf(state)
  const panes = project ? state.panes.filter(({ agent }) => isInGroup(agent, project)) : state.panes
  const scale = DEFAULT_SETTINGS.font.size / board.settings.font.size
  const size = layout.zoomed
    ? 1
    : panesPerPage(gridOf(state), { width: room.width * scale, height: room.height * scale })
  const selected = selectedPane(state)
  return { panes, first: selected ? Math.floor(panes.indexOf(selected) / size) * size : 0, size }
}

export function panesOnScreen(state: State): Pane[] {
  const { panes, first, size } = currentPage(state)
  return panes.slice(first, first + size)
}
