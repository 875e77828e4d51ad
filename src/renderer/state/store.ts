import { createStore, useStore as useZustand } from 'zustand'
import type { AgentView } from '../../shared/agent'
import { applyUpdate, EMPTY_BOARD, type Board, type BoardUpdate } from '../../shared/board'
import { DEFAULT_LAYOUT, type Layout } from '../../shared/bridge'
import type { Reply } from '../../shared/core-protocol'
import type { PullView } from '../../shared/pulls'
import type { Room } from '../panes/grid-shape'
import { neighbourOf, panesOf, type Pane } from './panes'

export type OpenDialog =
  | { kind: 'spawn' | 'adopt' | 'project' | 'approve'; project: string }
  | { kind: 'issues'; project: string; typed?: string }
  | { kind: 'held' | 'answer' | 'log' | 'createPull' | 'land'; agent: string }
  | { kind: 'merge' | 'comments'; pull: PullView }
  | { kind: 'connect'; service: string }
  /** `to` picks among the recipients. By default they are the named agents, or all if there are none. */
  | { kind: 'tell'; named: string[]; to?: string }
  | { kind: 'archive' | 'doctor' | 'orchestrator' | 'cleanup' | 'templates' }
  | { kind: 'palette' | 'search' | 'settings'; typed?: string }

export type View = { kind: 'inbox' } | { kind: 'overview' } | { kind: 'review'; agent: string }

export interface Notice extends Pick<Reply, 'notes' | 'failure'> {
  offer?: { label: string; run: () => unknown }
}

export interface State {
  /** False until the first board has come. */
  loaded: boolean
  board: Board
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
  /** The outcome of an action that has no place of its own in the window. */
  notice: Notice | null
  /** What the grid has to share out. */
  room: Room
  now: number
}

export const store = createStore<State>(() => ({
  loaded: false,
  board: EMPTY_BOARD,
  panes: [],
  layout: DEFAULT_LAYOUT,
  wanted: null,
  search: null,
  marked: [],
  dialog: null,
  view: null,
  notice: null,
  room: { width: innerWidth, height: innerHeight },
  now: Date.now(),
}))

export function useStore<Value>(select: (state: State) => Value): Value {
  return useZustand(store, select)
}

export function selectedPane({ panes, layout }: State): Pane | undefined {
  return panes.find(({ terminal }) => terminal === layout.selected)
}

export function orchestratorOf({ board }: State): AgentView | undefined {
  return board.agents.find(({ duty }) => duty === 'orchestrator')
}

export function usesGitHub({ board }: State): boolean {
  return board.hosts.length > 0
}

export function showsPulls(state: State): boolean {
  return state.layout.pullsOpen ?? usesGitHub(state)
}

export function receiveBoard(update: BoardUpdate): void {
  store.setState((state) => {
    const board = applyUpdate(state.board, update)
    const panes = panesOf(board, state.panes)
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
      panes,
      marked: state.marked.every(present) ? state.marked : state.marked.filter(present),
      layout: selected === state.layout.selected ? state.layout : { ...state.layout, selected },
      wanted: present(state.wanted) ?? (takesKeyboard ? selected : null),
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

/** Selects a terminal and gives it the keyboard. */
export function goTo(terminal: string): void {
  store.setState(({ panes, layout }) => ({
    wanted: terminal,
    dialog: null,
    view: null,
    search: null,
    marked: [],
    layout: panes.some((pane) => pane.terminal === terminal) ? { ...layout, selected: terminal } : layout,
  }))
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
  store.setState({ view, dialog: null, wanted: null })
  focusSelected()
}

export function openDialog(dialog: OpenDialog | null): void {
  store.setState({ dialog })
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
