import { useEffect, useMemo, useState } from 'react'
import type { Reply } from '../../shared/core-protocol'
import type { InboxEntry } from '../../shared/inbox'
import { store, useStore } from '../state/store'
import { decide, undecided, useDecisions, type Member } from './decisions'
import { keepPlaces, rerank, unchanged, type Row } from './places'

// A key that was on its way when an entry came up must not act on it. One that came by itself was not expected.
const ARMED_AFTER_MS = { asked: 300, unasked: 1000 }
// An agent's next dialog often follows its last, and must not take its place under a key.
const GONE_FOR_MS = 3000

/** The entry in front of the user, as it was when it came up. */
interface Shown {
  key: number
  entry: InboxEntry
  how: keyof typeof ARMED_AFTER_MS
}

export interface Desk {
  rows: Row[]
  entries: InboxEntry[]
  /** Its row's key, and the entry with only those of its agents that a decision would be for. */
  current: { key: number; entry: InboxEntry; isStale: boolean } | null
  isArmed: boolean
  show: (row: Row | undefined) => void
  /** Goes on from an entry that has changed or gone. */
  goOn: () => void
  /** Starts the wait anew. */
  disarm: () => void
  /** Whether a key or click at that time came late enough to be meant for this entry. */
  counts: (at: number) => boolean
  /** False if it did not count. */
  settle: (command: (member: Member) => Promise<Reply>, at: number) => boolean
}

const shownOf = (row: Row | undefined, how: Shown['how']): Shown | null =>
  row ? { key: row.key, entry: row.entry, how } : null

/** Holds the inbox still while the user works through it. With `isTyping`, even an entry that has gone stays. */
export function useDesk(isTyping: boolean, startAt?: string): Desk {
  const board = useStore((state) => state.board)
  const sent = useDecisions((decisions) => decisions.sent)
  // oxlint-disable-next-line react-hooks/exhaustive-deps -- it reads both from their stores
  const entries = useMemo(() => undecided(), [board, sent])
  const [placed, setPlaced] = useState(() => ({ entries, rows: keepPlaces([], entries) }))
  const [shown, setShown] = useState(() => {
    const first = store.getState().subject ?? startAt
    return shownOf(placed.rows.find(({ entry }) => entry.agents[0]?.name === first) ?? placed.rows[0], 'asked')
  })
  const [armed, setArmed] = useState<{ shown: Shown; at: number } | null>(null)
  const { rows } = placed
  const isArmed = shown !== null && armed?.shown === shown
  const agents = shown ? unchanged(shown.entry, entries) : []
  const own = rows.find(({ key, isGone }) => key === shown?.key && !isGone)

  if (placed.entries !== entries) setPlaced({ entries, rows: keepPlaces(shown ? rows : [], entries) })
  else if (!shown && entries.length > 0) setShown(shownOf(rows[0], 'unasked'))
  // Nobody has read it yet, so it may still fill in.
  else if (shown && !isArmed && !isTyping && own && own.entry.id !== shown.entry.id) setShown(shownOf(own, 'unasked'))

  useEffect(() => {
    const timer = shown && setTimeout(() => setArmed({ shown, at: performance.now() }), ARMED_AFTER_MS[shown.how])
    return () => clearTimeout(timer ?? undefined)
  }, [shown])

  const subject = (agents.length === 1 && agents[0]?.name) || null
  useEffect(() => store.setState({ subject }), [subject])

  const isOver = shown !== null && entries.length === 0 && !isTyping
  useEffect(() => {
    const timer = isOver ? setTimeout(() => setShown(null), GONE_FOR_MS) : undefined
    return () => clearTimeout(timer)
  }, [isOver])

  /** The one moment at which rows move. The most urgent comes up, but for those that the user has passed over. */
  const advance = (): void => {
    const place = rows.findIndex(({ key }) => key === shown?.key)
    const passed = new Set(rows.slice(0, place).map(({ key }) => key))
    const left = undecided()
    const ranked = rerank(rows, left)
    setPlaced({ entries: left, rows: ranked })
    setShown(shownOf(ranked.find(({ key }) => !passed.has(key)) ?? ranked[0], 'asked'))
  }

  // What a decision does not rest on, such as the rest of a message, stays live.
  const entry = own && own.entry.id === shown?.entry.id ? own.entry : shown?.entry
  const isStale = agents.length === 0
  const counts = (at: number): boolean => isArmed && at >= armed.at
  return {
    rows,
    entries,
    current: shown && entry ? { key: shown.key, entry: isStale ? entry : { ...entry, agents }, isStale } : null,
    isArmed,
    show: (row) => row && setShown(shownOf(row, 'asked')),
    goOn: () => (own ? setShown(shownOf(own, 'asked')) : advance()),
    disarm: () => shown && !isStale && setShown({ ...shown, how: 'unasked' }),
    counts,
    settle: (command, at) => {
      if (!counts(at) || isStale) return false
      for (const member of agents) void decide(member, command)
      advance()
      return true
    },
  }
}
