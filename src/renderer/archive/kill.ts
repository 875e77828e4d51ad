import { nameOrCount, namesOf } from '../agents/describe'
import { call } from '../bridge'
import { neighbourOf } from '../state/panes'
import { goTo, report, selectedPane, store } from '../state/store'

/** Asks nothing, since the archive keeps everything and the notice offers to undo it. */
export async function killAgents(names: string[]): Promise<void> {
  if (names.length === 0) return
  const state = store.getState()
  const selected = selectedPane(state)
  store.setState({ marked: [], notice: { failure: null, notes: [`Archiving ${nameOrCount(names)}…`] } })
  // The keyboard moves now, at the user's word, and not at some later moment when the tab closes.
  if (!state.view && selected && names.includes(selected.agent.name)) {
    const next = neighbourOf(selected.terminal, state.panes, ({ agent }) => !names.includes(agent.name))
    if (next) goTo(next.terminal)
  }
  const { value, notes, failure } = await call('kill', { agents: names })
  const killed = namesOf(value ?? [])
  // The ref is for scripts. Undo is how the window gets the work back.
  const news = notes.filter((note) => !value?.some(({ ref }) => ref && note.includes(ref)))
  const archived = {
    notes: [`Archived ${nameOrCount(killed)}.`, ...news],
    offer: { label: 'Undo', run: () => undo(killed) },
  }
  store.setState({ notice: { failure, notes, ...(killed.length > 0 && archived) } })
}

async function undo(names: string[]): Promise<void> {
  const { selected } = store.getState().layout
  const replies = await Promise.all(names.map((agent) => call('restore', { agent })))
  const messages = replies.flatMap(({ failure }) => failure?.message ?? [])
  report({
    value: null,
    notes: replies.flatMap(({ notes }) => notes),
    failure: messages.length > 0 ? { kind: 'failed', message: messages.join('\n') } : null,
  })
  const restored = names.find((_, index) => !replies[index]?.failure)
  const { dialog, view, layout } = store.getState()
  const hasMovedOn = dialog !== null || view !== null || (selected !== null && layout.selected !== selected)
  if (restored && !hasMovedOn) goTo(restored)
}
