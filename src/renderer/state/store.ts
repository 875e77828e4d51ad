import { createStore, useStore as useZustand } from 'zustand'
import type { AgentView } from '../../shared/agent'
import { agentOfTerminal, applyUpdate, EMPTY_BOARD, type Board, type BoardUpdate } from '../../shared/board'
import { DEFAULT_LAYOUT, type Layout } from '../../shared/bridge'
import type { Reply } from '../../shared/core-protocol'
import type { PullView } from '../../shared/pulls'
import { callerName, type TaskView } from '../../shared/teams'
import type { Room } from '../panes/grid-shape'
import { inOrder, isInGroup, neighbourOf, panesOf, type Pane } from './panes'

export type OpenDialog =
  | { kind: 'spawn' | 'adopt' | 'project' | 'approve' | 'startTeam'; project: string }
  | { kind: 'issues'; project: string; typed?: string }
  | { kind: 'held' | 'answer' | 'createPull' | 'land' | 'instructions'; agent: string }
  | { kind: 'addTask'; project: string; team: string }
  | { kind: 'task'; task: TaskView }
  | { kind: 'merge' | 'comments'; pull: PullView }
  | { kind: 'connect'; service: string }
  /** `to` picks among the recipients. By default they are the named agents, or all if there are none. */
  | { kind: 'tell'; named: string[]; to?: string }
  | { kind: 'archive' | 'doctor' | 'hosts' | 'orchestrator' | 'cleanup' | 'templates' }
  | { kind: 'palette' | 'search' | 'settings' | 'command' | 'library'; typed?: string }
  /** The agent may be an archived one. */
  | { kind: 'log'; name: string; find?: { text: string; at: string | null } }

/** A review goes back to the view that it was opened `from`. */
export type View =
  | { kind: 'teams' }
  /** It starts at the entry `of` that team. */
  | { kind: 'inbox'; of?: string }
  | { kind: 'overview' }
  | { kind: 'costs' }
  | { kind: 'radar' }
  | { kind: 'review'; agent: string; from?: View }

export interface Notice extends Pick<Reply, 'notes' | 'failure'> {
  offer?: { label: string; run: () => unknown }
}

export interface State {
  /** False until the first board has come. */
  loaded: boolean
  /** The whole fleet, in every window. */
  board: Board
  /** The project that this window is for. Null in the main window. */
  ownProject: string | null
  /** The projects that have windows of their own. */
  away: string[]
  /** Those of this window. */
  panes: Pane[]
  layout: Layout
  /** The terminal that the user asked for, until it has the keyboard. The request may come before the first board. */
  wanted: string | null
  /** The terminal whose search box is open. A new object asks for the keyboard again. */
  search: { terminal: string } | null
  /** The agents that the user has picked in the sidebar, to act on them together. */
  marked: string[]
  dialog: OpenDialog | null
  /** What stands in place of the terminals. */
  view: View | null
  /** The agent that the view has in front of the user. */
  subject: string | null
  /** The outcome of an action that has no place of its own in the window. */
  notice: Notice | null
  /** What the grid has to share out. */
  room: Room
  now: number
}

export const store = createStore<State>(() => ({
  loaded: false,
  board: EMPTY_BOARD,
  ownProject: null,
  away: [],
  panes: [],
  layout: DEFAULT_LAYOUT,
  wanted: null,
  search: null,
  marked: [],
  dialog: null,
  view: null,
  subject: null,
  notice: null,
  room: { width: innerWidth, height: innerHeight },
  now: Date.now(),
}))

export function useStore<Value>(select: (state: State) => Value): Value {
  return useZustand(store, select)
}

export function useAgent(name: string | undefined): AgentView | undefined {
  return useStore(({ board }) => board.agents.find((agent) => agent.name === name))
}

export function selectedPane({ panes, layout }: State): Pane | undefined {
  return panes.find(({ terminal }) => terminal === layout.selected)
}

/** What an action applies to. A view hides the selected pane, and may show an agent of another window. */
export function paneInFront(state: State): Pane | undefined {
  if (!state.view) return selectedPane(state)
  const agent = state.board.agents.find(({ name }) => name === state.subject)
  const own = state.panes.find(({ terminal }) => terminal === state.subject)
  return own ?? (agent && { terminal: agent.name, agent, isShell: false })
}

export function orchestratorOf({ board }: State): AgentView | undefined {
  return board.agents.find(({ duty, host }) => duty === 'orchestrator' && !host)
}

export function usesGitHub({ board }: State): boolean {
  return board.hosts.length > 0
}

export function showsPulls(state: State): boolean {
  return state.layout.pullsOpen ?? usesGitHub(state)
}

/** Whether this window has the project's terminals. */
export function isHere({ ownProject, away }: State, project: string | null): boolean {
  return ownProject === null ? !away.includes(project ?? '') : project === ownProject
}

export function isElsewhere(state: State, terminal: string | null): boolean {
  const agent = terminal && agentOfTerminal(state.board, terminal)
  return agent ? !isHere(state, agent.project) : false
}

export function receiveAway(away: string[]): void {
  const { loaded, board, layout } = store.getState()
  if (loaded) showBoard(board, away)
  else store.setState({ away })
  if (store.getState().layout.selected !== layout.selected) focusSelected()
}

export function receiveBoard(updates: BoardUpdate[]): void {
  showBoard(updates.reduce(applyUpdate, store.getState().board))
}

function showBoard(board: Board, away = store.getState().away): void {
  store.setState((state) => {
    const own = panesOf(board, state.panes).filter(({ agent }) => isHere({ ...state, away }, agent.project))
    const panes = inOrder(own, state.layout.order)
    const isAgent = (name: string): boolean => board.agents.some((agent) => agent.name === name)
    const present = (id: string | null | undefined): string | undefined =>
      panes.find(({ terminal }) => terminal === id)?.terminal
    const selected =
      present(state.wanted) ??
      present(state.layout.selected) ??
      present(selectedPane(state)?.agent.name) ??
      neighbourOf(state.layout.selected, state.panes, ({ terminal }) => Boolean(present(terminal)))?.terminal ??
      panes[0]?.terminal ??
      null
    // The keyboard moves only at the start and out of a shell that ended: the user's next Enter could answer a dialog.
    const takesKeyboard = !state.loaded || (selectedPane(state)?.isShell && selected !== state.layout.selected)
    return {
      loaded: true,
      // A dialog that stayed open unseen would keep Muster's keys from working.
      dialog: hasSubject(state.dialog, state.board) && !hasSubject(state.dialog, board) ? null : state.dialog,
      board,
      away,
      panes,
      marked: state.marked.every(isAgent) ? state.marked : state.marked.filter(isAgent),
      layout: selected === state.layout.selected ? state.layout : { ...state.layout, selected },
      wanted: state.wanted && agentOfTerminal(board, state.wanted) ? state.wanted : takesKeyboard ? selected : null,
    }
  })
}

function hasSubject(dialog: OpenDialog | null, { projects, agents }: Board): boolean {
  if (dialog && 'project' in dialog) return projects.some(({ name }) => name === dialog.project)
  return !dialog || !('agent' in dialog) || agents.some(({ name }) => name === dialog.agent)
}

export function arrange(change: Partial<Layout>): void {
  store.setState(({ layout }) => ({ layout: { ...layout, ...change } }))
}

/** Selects a terminal and gives it the keyboard. One that another window has is passed on, and this window stays as it is. */
export function goTo(terminal: string): void {
  // A team calls by itself only when it has no terminal to show.
  if (store.getState().board.teams.map(callerName).includes(terminal)) return openView({ kind: 'inbox', of: terminal })
  store.setState((state) => {
    const { panes, layout } = state
    if (isElsewhere(state, terminal)) return { wanted: terminal, dialog: null }
    const pane = panes.find((each) => each.terminal === terminal)
    const gridProject = isInGroup(pane?.agent, layout.gridProject) ? layout.gridProject : null
    return {
      wanted: terminal,
      dialog: null,
      view: null,
      search: null,
      marked: [],
      layout: pane ? { ...layout, selected: terminal, gridProject } : layout,
    }
  })
}

/** Gives the keyboard back to what is in the middle. */
export function focusSelected(): void {
  if (store.getState().view) requestAnimationFrame(focusView)
  else store.setState(({ layout }) => ({ wanted: layout.selected, search: null }))
}

function focusView(): void {
  const view = document.querySelector<HTMLElement>('.view')
  if (!view?.contains(document.activeElement)) (view?.querySelector<HTMLElement>('[data-first]') ?? view)?.focus()
}

export function openView(view: View | null): void {
  const { view: last, subject } = store.getState()
  const from = last?.kind === 'review' ? last.from : (last ?? undefined)
  store.setState({
    ...(view?.kind === 'review'
      ? { view: { ...view, from }, subject: view.agent }
      : { view, subject: view === from ? subject : null }),
    dialog: null,
    wanted: null,
    // With the sidebar hidden, nothing would show them.
    ...(last?.kind === 'overview' && { marked: [] }),
  })
  focusSelected()
}

export function leaveView(): void {
  const { view } = store.getState()
  openView((view?.kind === 'review' && view.from) || null)
}

export function openDialog(dialog: OpenDialog | null): void {
  store.setState({ dialog })
}

export function showNote(text: string, offer?: Notice['offer']): void {
  store.setState({ notice: { failure: null, notes: [text], offer } })
}

/** Shows what a reply has to say, and gives its value. */
export function report<Value>(reply: Reply<Value>): Value | null {
  if (reply.failure || reply.notes.length > 0) store.setState({ notice: reply })
  return reply.value
}

/** Reports a reply, with these lines first if it did not fail. */
export function announce(reply: Reply, ...lines: string[]): void {
  report(reply.failure ? reply : { ...reply, notes: [...lines, ...reply.notes] })
}

/** For a command whose value is a line for the user. */
export function withValueAsNote(reply: Reply<string>): Reply {
  return reply.value ? { ...reply, notes: [reply.value, ...reply.notes] } : reply
}

export function closeDialog(): void {
  openDialog(null)
  if (!store.getState().wanted) focusSelected()
}

/** Goes to an agent that a dialog has started. If the user has left that dialog, the keyboard is in use elsewhere. */
export function goToStarted(agent: AgentView | null | undefined, kind: OpenDialog['kind']): void {
  if (agent && store.getState().dialog?.kind === kind) goTo(agent.name)
}
