import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { AgentView } from '../../shared/agent'
import type { Comment } from './comments'

/** What the user has noted while reviewing one agent. */
export interface Notes {
  comments: Comment[]
  /** The content that each file had when it was marked, by path. */
  viewed: Record<string, string | undefined>
}

interface Kept {
  isSplit: boolean
  isSinceLook: boolean
  byAgent: Record<string, Notes>
}

const NO_NOTES: Notes = { comments: [], viewed: {} }

/** It outlives the view, and the window. */
export const useKept = create<Kept>()(
  persist((): Kept => ({ isSplit: false, isSinceLook: false, byAgent: {} }), { name: 'review' }),
)

// A second window would otherwise write its old copy over this one's comments.
addEventListener('storage', ({ key }) => key === 'review' && void useKept.persist.rehydrate())

/** The comment that is to get the keyboard once it is drawn. */
export const useWantedComment = create<string | null>(() => null)

// A box that is scrolled away before it is drawn must not hold up the keys for ever.
const WANTED_MS = 5000

export function wantComment(id: string): void {
  useWantedComment.setState(id, true)
  setTimeout(() => useWantedComment.setState((wanted) => (wanted === id ? null : wanted), true), WANTED_MS)
}

const keyOf = ({ name, createdAt }: AgentView): string => `${name} ${createdAt}`

export function useNotes(agent: AgentView): Notes {
  return useKept(({ byAgent }) => byAgent[keyOf(agent)] ?? NO_NOTES)
}

export function changeNotes(agent: AgentView, change: (notes: Notes) => Partial<Notes>): void {
  useKept.setState(({ byAgent }) => {
    const notes = byAgent[keyOf(agent)] ?? NO_NOTES
    return { byAgent: { ...byAgent, [keyOf(agent)]: { ...notes, ...change(notes) } } }
  })
}

/** The marks of archived agents would fill the page's storage in time. Their comments wait for a restore. */
export function forgetAllBut(agents: AgentView[]): void {
  const keys = new Set(agents.map(keyOf))
  const kept = Object.entries(useKept.getState().byAgent).filter(([key, { comments }]) => keys.has(key) || comments[0])
  useKept.setState({ byAgent: Object.fromEntries(kept) })
}
