import { store } from '../state/store'

/** The first mark adds to the selected agent, as in a file manager. */
export function toggleMark(name: string): void {
  store.setState(({ marked, layout, board }) => {
    const others = board.agents.filter((agent) => agent.name === layout.selected && agent.name !== name)
    const before = marked.length > 0 ? marked : others.map((agent) => agent.name)
    return { marked: before.includes(name) ? before.filter((each) => each !== name) : [...before, name] }
  })
}

/** Marks the rows from the selected agent to this one. Those of a collapsed project are left out. */
export function markUpTo(name: string): void {
  store.setState(({ layout }) => {
    const rows = [...document.querySelectorAll<HTMLElement>('.sidebar [data-agent]')].flatMap(
      ({ dataset }) => dataset.agent ?? [],
    )
    const ends = [rows.indexOf(layout.selected ?? name), rows.indexOf(name)].filter((place) => place >= 0)
    return { marked: rows.slice(Math.min(...ends), Math.max(...ends) + 1) }
  })
}

export function clearMarks(): void {
  store.setState({ marked: [] })
}
