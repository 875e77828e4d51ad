import type { Action } from '../shared/actions'
import type { AgentView } from '../shared/agent'
import { GRID_SIZES, type GridSize } from '../shared/bridge'
import { callersOf } from '../shared/teams'
import { splitName } from '../shared/remote'
import { killAgents } from './archive/kill'
import { canAnswer, isQueued, isStopped, namesOf } from './agents/describe'
import { bridge, call } from './bridge'
import { moveInQueue } from './foresight/Queue'
import { meaningOf } from './key-meaning'
import { IS_MAC } from './shortcuts'
import { moveProjectToWindow, moveTab, showProjectGrid } from './panes/arrange'
import { gridOf } from './panes/page'
import { pickProject } from './projects/add-project'
import { reviewWork, toggleReactions } from './pulls/agent-actions'
import { openDevServer, openInEditor } from './review/open'
import { clearMarks } from './sidebar/marks'
import { nextNeedingAttention, type Pane } from './state/panes'
import {
  arrange,
  focusSelected,
  goTo,
  leaveView,
  openDialog,
  openView,
  orchestratorOf,
  paneInFront,
  report,
  selectedPane,
  showNote,
  showsPulls,
  store,
  withValueAsNote,
  type State,
  type View,
} from './state/store'
import { terminalView } from './terminals/pool'

const FOR_MARKED: Action[] = ['tell', 'sleep', 'resume', 'kill', 'queueFirst', 'queueLast']
// prettier-ignore
const FOR_ONE: Action[] = [
  'diff', 'editor', 'devServer', 'openShell', 'heldPrompts', 'answer', 'log', 'createPull', 'land', 'review',
  'toggleReactions', 'projectGrid', 'projectWindow', 'moveTabLeft', 'moveTabRight', 'instructions',
]

const HANDLERS: Record<Action, (state: State, pane: Pane | undefined) => unknown> = {
  palette: () => openDialog({ kind: 'palette' }),
  searchAll: () => openDialog({ kind: 'search' }),
  settings: () => openDialog({ kind: 'settings' }),
  inbox: (state) => toggleView(state, { kind: 'inbox' }),
  costs: (state) => toggleView(state, { kind: 'costs' }),
  radar: (state) => toggleView(state, { kind: 'radar' }),
  overview: (state) => toggleView(state, { kind: 'overview' }),
  teams: (state) => toggleView(state, { kind: 'teams' }),
  startTeam: (state, pane) => openForProject('startTeam', state, pane),
  roles: () => openDialog({ kind: 'library', typed: 'role' }),
  instructions: (_state, pane) => pane && openDialog({ kind: 'instructions', agent: pane.agent.name }),
  diff: (state, pane) =>
    state.view?.kind === 'review' ? leaveView() : pane && openView({ kind: 'review', agent: pane.agent.name }),
  editor: (_state, pane) => pane && openInEditor(pane.agent),
  devServer: (_state, pane) => pane && openDevServer(pane.agent),
  sleep: (state, pane) => putToSleep(chosenAgents(state, pane)),
  projectGrid: (_state, pane) => pane?.agent.project && showProjectGrid(pane.agent.project),
  projectWindow: (_state, pane) => pane?.agent.project && moveProjectToWindow(pane.agent.project),
  moveTabLeft: (_state, pane) => pane && moveTab(pane, -1),
  moveTabRight: (_state, pane) => pane && moveTab(pane, 1),
  resizePanes: () => focusFirst(':focus-within > .sidebar-edge', '.divider', '.sidebar-edge'),
  newAgent: (state, pane) => openForProject('spawn', state, pane),
  adopt: (state, pane) => openForProject('adopt', state, pane),
  issues: (state, pane) => openForProject('issues', state, pane),
  addProject: () => pickProject(),
  openShell: (_state, pane) => pane && openShell(pane.agent.name),
  nextAttention: ({ board, layout, view }) => {
    const current = (view?.kind === 'inbox' && view.of) || layout.selected
    const next = nextNeedingAttention(callersOf(board), current)
    if (next) goTo(next.name)
  },
  nextTab: (state) => stepTab(state, 1),
  previousTab: (state) => stepTab(state, -1),
  focusSidebar: () => {
    arrange({ sidebarOpen: true })
    focusFirst('.sidebar [aria-current="true"]', '.sidebar [data-agent][tabindex="0"]', '.sidebar [data-row]')
  },
  toggleSidebar: ({ layout }) => {
    arrange({ sidebarOpen: !layout.sidebarOpen })
    clearMarks()
    focusSelected()
  },
  focusPulls: (state) => {
    store.setState({ view: null })
    if (!showsPulls(state)) arrange({ pullsOpen: true })
    focusFirst('.pulls [aria-current="true"] [data-row]', '.pulls [data-row]', '.pulls button')
  },
  togglePulls: (state) => {
    arrange({ pullsOpen: state.view !== null || !showsPulls(state) })
    openView(null)
  },
  nextGrid: ({ layout }) => showGrid(GRID_SIZES[GRID_SIZES.indexOf(layout.grid) + 1] ?? 1),
  zoom: (state) => {
    arrange({ zoomed: gridOf(state) !== 1 && !state.layout.zoomed })
    focusSelected()
  },
  find: (_state, pane) => pane && store.setState({ search: { terminal: pane.terminal } }),
  copy: (_state, pane) => pane && terminalView(pane.terminal).copySelection(),
  paste: () => bridge.paste(),
  resumeAll: async () => report(await call('resume', { all: true })),
  resume: (state, pane) => resumeAgents(chosenAgents(state, pane).filter((each) => isStopped(each) || isQueued(each))),
  queueFirst: (state, pane) => moveInQueue(namesOf(chosenAgents(state, pane)), 'first'),
  queueLast: (state, pane) => moveInQueue(namesOf(chosenAgents(state, pane)), 'last'),
  tell: (state, pane) =>
    (pane || state.marked.length > 0) && openDialog({ kind: 'tell', named: namesOf(chosenAgents(state, pane)) }),
  broadcast: () => openDialog({ kind: 'tell', named: [] }),
  details: () => document.querySelector<HTMLElement>('.pane[aria-current="true"] > header > [popovertarget]')?.click(),
  heldPrompts: (_state, pane) => pane && openDialog({ kind: 'held', agent: pane.agent.name }),
  answer: (_state, pane) => pane && canAnswer(pane.agent) && openDialog({ kind: 'answer', agent: pane.agent.name }),
  log: (_state, pane) => pane && openDialog({ kind: 'log', name: pane.agent.name }),
  kill: (state, pane) =>
    pane?.isShell && state.marked.length === 0 ? closeShell(pane) : killAgents(namesOf(chosenAgents(state, pane))),
  createPull: (_state, pane) => pane && openDialog({ kind: 'createPull', agent: pane.agent.name }),
  land: (_state, pane) => pane && openDialog({ kind: 'land', agent: pane.agent.name }),
  review: (_state, pane) => pane && reviewWork(pane.agent),
  toggleReactions: (_state, pane) => pane && toggleReactions(pane.agent),
  cleanup: () => openDialog({ kind: 'cleanup' }),
  templates: () => openDialog({ kind: 'templates' }),
  connect: ({ board }) => openDialog({ kind: 'connect', service: splitName(board.hosts[0]?.host ?? 'github.com').own }),
  archive: () => openDialog({ kind: 'archive' }),
  hosts: () => openDialog({ kind: 'hosts' }),
  doctor: () => openDialog({ kind: 'doctor' }),
  installCommand: async () => report(withValueAsNote(await call('install-command', {}))),
  orchestrator: (state) => {
    const orchestrator = orchestratorOf(state)
    return orchestrator ? goTo(orchestrator.name) : openDialog({ kind: 'orchestrator' })
  },
  orchestratorSettings: () => openDialog({ kind: 'orchestrator' }),
}

export function perform(action: Action): void {
  const state = store.getState()
  HANDLERS[action](state, paneInFront(state))
}

/** For a choice from a list that was made in the state `before`. An agent that has gone since leaves another selected. */
export function performChosen(action: Action, before = store.getState()): void {
  const aimOf = (state: State): string => {
    const targets = targetsOf(action, state)
    return targets || action === 'paste' ? [paneInFront(state)?.terminal, targets].join() : ''
  }
  if (aimOf(before) === aimOf(store.getState())) return perform(action)
  showNote('Nothing was done, since the selection has changed. Choose again.')
}

/** The agents that an action would apply to. Null for one that is about no agent. */
export function targetsOf(action: Action, state: State): string[] | null {
  const pane = paneInFront(state)
  if (FOR_MARKED.includes(action)) return namesOf(chosenAgents(state, pane))
  if (action === 'details') return pane && !pane.isShell && !state.view ? [pane.agent.name] : []
  if (!FOR_ONE.includes(action)) return null
  return pane && (action !== 'answer' || canAnswer(pane.agent)) ? [pane.agent.name] : []
}

/** Takes Muster's own keys before a terminal sees them. */
export function performKey(event: KeyboardEvent): void {
  const { dialog, panes, board } = store.getState()
  const meaning = meaningOf(event, IS_MAC, board.settings.shortcuts)
  if (meaning === null || dialog || event.isComposing) return
  const inTerminal = event.target instanceof Element && event.target.closest('.xterm') !== null
  if ((meaning === 'copy' || meaning === 'paste') && !inTerminal) return
  event.preventDefault()
  event.stopPropagation()
  if (typeof meaning === 'number') goToPane(panes[meaning])
  // A key that is held down must not kill one agent after another, or open shell after shell.
  else if (!event.repeat || meaning === 'nextTab' || meaning === 'previousTab') perform(meaning)
}

function toggleView(state: State, view: View): void {
  if (state.view?.kind === view.kind) leaveView()
  else openView(view)
}

function stepTab(state: State, by: 1 | -1): void {
  const { panes } = state
  const pane = selectedPane(state)
  if (pane) goToPane(panes.at((panes.indexOf(pane) + by) % panes.length))
}

export function showGrid(grid: GridSize): void {
  arrange({ grid, gridProject: null, zoomed: false })
  openView(null)
}

export function goToPane(pane: Pane | undefined): void {
  if (pane) goTo(pane.terminal)
}

/** Gives the keyboard to what the first of these selectors finds, once a panel that has just opened is drawn. */
function focusFirst(...selectors: string[]): void {
  requestAnimationFrame(() => selectors.flatMap((each) => document.querySelector<HTMLElement>(each) ?? [])[0]?.focus())
}

async function openShell(agent: string): Promise<void> {
  const shell = report(await call('shell', { agent }))
  if (shell) goTo(shell.terminal)
}

export async function closeShell({ terminal }: Pane): Promise<void> {
  report(await call('close-shell', { terminal }))
}

/** The agents that are marked in the sidebar, or else the selected one. */
function chosenAgents({ board, marked }: State, pane: Pane | undefined): AgentView[] {
  if (marked.length > 0) return board.agents.filter(({ name }) => marked.includes(name))
  return pane ? [pane.agent] : []
}

function openForProject(
  kind: 'spawn' | 'adopt' | 'issues' | 'startTeam',
  { board, ownProject }: State,
  pane: Pane | undefined,
): unknown {
  const project = pane?.agent.project ?? ownProject ?? board.projects[0]?.name
  return project ? openDialog({ kind, project }) : pickProject()
}

async function resumeAgents(agents: AgentView[]): Promise<void> {
  if (agents.length > 0) report(await call('resume', { agents: namesOf(agents) }))
}

async function putToSleep(agents: AgentView[]): Promise<void> {
  clearMarks()
  if (agents.length > 0) report(await call('sleep', { agents: namesOf(agents) }))
}
