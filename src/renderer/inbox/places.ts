import type { InboxEntry } from '../../shared/inbox'

export interface Row {
  key: number
  entry: InboxEntry
  /** It was dealt with elsewhere, and stays so that the rows below do not move. */
  isGone: boolean
}

let serial = 0

function sharesAgent(a: InboxEntry, b: InboxEntry): boolean {
  return a.agents.some(({ name }) => b.agents.some((other) => other.name === name))
}

/** Every row keeps its place, and what is new goes to the end. */
export function keepPlaces(rows: Row[], entries: InboxEntry[]): Row[] {
  const free = new Set(entries)
  const kept = rows.map((row) => {
    const own = [...free].filter((entry) => sharesAgent(entry, row.entry))
    const entry = own.find(({ request }) => request?.id === row.entry.request?.id) ?? own[0]
    if (entry) free.delete(entry)
    return { ...row, entry: entry ?? row.entry, isGone: !entry }
  })
  return [...kept, ...[...free].map((entry) => ({ key: serial++, entry, isGone: false }))]
}

/** In the order of the ranking, without the rows that have gone. */
export function rerank(rows: Row[], entries: InboxEntry[]): Row[] {
  const placed = keepPlaces(rows, entries)
  return entries.flatMap((entry) => placed.find((row) => row.entry === entry) ?? [])
}

/** Those agents of an entry that are still as it showed them. One that has joined since is not among them. */
export function unchanged(shown: InboxEntry, entries: InboxEntry[]): InboxEntry['agents'] {
  const stamps = new Set(entries.flatMap(({ agents }) => agents.map(({ stamp }) => stamp)))
  return shown.agents.filter(({ stamp }) => stamps.has(stamp))
}
