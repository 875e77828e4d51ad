import type { Action } from '../shared/actions'
import { GRID_SIZES, type GridSize } from '../shared/bridge'
import { bridge, call } from './bridge'
import { meaningOf } from './key-meaning'
import { IS_MAC } from './shortcuts'
import { pickProject } from './projects/add-project'
import { nextNeedingAttention, type Pane } from './state/panes'
import { arrange, focusSelected, goTo, openDialog, report, selectedPane, store, type State } from './state/store'
import { terminalView } from './terminals/pool'

const HANDLERS: Record<Action, (state: State, pane: Pane | undefined) => unknown> = {
  newAgent: ({ board }, pane) => {
    const project = pane?.agent.project ?? board.projects[0]?.name
    return project ? openDialog({ kind: 'spawn', project }) : pickProject()
  },
  addProject: () => pickProject(),
  openShell: (_state, pane) => pane && openShell(pane.agent.name),
  nextAttention: ({ board, layout }) => {
    const next = nextNeedingAttention(board.agents, layout.selected)
    if (next) goTo(next.name)
  },
  nextTab: ({ panes }, pane) => pane && goToPane(panes[(panes.indexOf(pane) + 1) % panes.length]),
  previousTab: ({ panes }, pane) => pane && goToPane(panes.at(panes.indexOf(pane) - 1)),
  focusSidebar: () => {
    arrange({ sidebarOpen: true })
    requestAnimationFrame(() => {
      const current = document.querySelector<HTMLElement>('.sidebar [aria-current="true"]')
      ;(current ?? document.querySelector<HTMLElement>('.sidebar [data-row]'))?.focus()
    })
  },
  toggleSidebar: ({ layout }) => {
    arrange({ sidebarOpen: !layout.sidebarOpen })
    focusSelected()
  },
  nextGrid: ({ layout }) => showGrid(GRID_SIZES[GRID_SIZES.indexOf(layout.grid) + 1] ?? 1),
  zoom: ({ layout }) => {
    arrange({ zoomed: layout.grid !== 1 && !layout.zoomed })
    focusSelected()
  },
  find: (_state, pane) => pane && store.setState({ search: { terminal: pane.terminal } }),
  copy: (_state, pane) => pane && terminalView(pane.terminal).copySelection(),
  paste: () => bridge.paste(),
  resumeAll: async () => report(await call('resume', { all: true })),
}

export function perform(action: Action): void {
  const state = store.getState()
  HANDLERS[action](state, selectedPane(state))
}

/** Takes Muster's own keys before a terminal sees them. */
export function performKey(event: KeyboardEvent): void {
  const meaning = meaningOf(event, IS_MAC)
  const { dialog, panes } = store.getState()
  if (meaning === null || dialog || event.isComposing) return
  const inTerminal = event.target instanceof Element && event.target.closest('.xterm') !== null
  if ((meaning === 'copy' || meaning === 'paste') && !inTerminal) return
  event.preventDefault()
  event.stopPropagation()
  if (typeof meaning === 'number') goToPane(panes[meaning])
  else perform(meaning)
}

export function showGrid(grid: GridSize): void {
  arrange({ grid, zoomed: false })
  focusSelected()
}

export function goToPane(pane: Pane | undefined): void {
  if (pane) goTo(pane.terminal)
}

async function openShell(agent: string): Promise<void> {
  const shell = report(await call('shell', { agent }))
  if (shell) goTo(shell.terminal)
}
