import { createStore, useStore as useZustand } from 'zustand'
import { applyUpdate, EMPTY_BOARD, type Board, type BoardUpdate } from '../../shared/board'
import { DEFAULT_LAYOUT, type Layout } from '../../shared/bridge'
import type { Reply } from '../../shared/core-protocol'
import type { Room } from '../panes/grid-shape'
import { panesOf, type Pane } from './panes'

export type OpenDialog = { kind: 'spawn' | 'project' | 'approve'; project: string }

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
  dialog: OpenDialog | null
  /** The outcome of an action that has no place of its own in the window. */
  notice: Reply | null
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
  dialog: null,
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
      panes[0]?.terminal ??
      null
    // The keyboard moves only at the start and out of a shell that ended: the user's next Enter could answer a dialog.
    const takesKeyboard = !state.loaded || (selectedPane(state)?.isShell && selected !== state.layout.selected)
    return {
      loaded: true,
      board,
      panes,
      layout: selected === state.layout.selected ? state.layout : { ...state.layout, selected },
      wanted: present(state.wanted) ?? (takesKeyboard ? selected : null),
    }
  })
}

export function arrange(change: Partial<Layout>): void {
  store.setState(({ layout }) => ({ layout: { ...layout, ...change } }))
}

/** Selects a terminal and gives it the keyboard. */
export function goTo(terminal: string): void {
  store.setState(({ panes, layout }) => ({
    wanted: terminal,
    dialog: null,
    search: null,
    layout: panes.some((pane) => pane.terminal === terminal) ? { ...layout, selected: terminal } : layout,
  }))
}

export function focusSelected(): void {
  store.setState(({ layout }) => ({ wanted: layout.selected, search: null }))
}

export function openDialog(dialog: OpenDialog | null): void {
  store.setState({ dialog })
}

/** Shows what a reply has to say, and gives its value. */
export function report<Value>(reply: Reply<Value>): Value | null {
  if (reply.failure || reply.notes.length > 0) store.setState({ notice: reply })
  return reply.value
}
