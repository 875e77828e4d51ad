import { create } from 'zustand'
import { persist } from 'zustand/middleware'

/** Text that was typed and not sent, by the box that it belongs to. It outlives that box, and the window. */
export const useDrafts = create<Record<string, string>>()(
  persist(() => ({}), { name: 'drafts', merge: (saved) => ({ ...(saved as Record<string, string>) }) }),
)

// Each window saves all drafts, so it must hear of the others'.
addEventListener('storage', () => void useDrafts.persist.rehydrate())

/** Null forgets it. */
export function setDraft(key: string, text: string | null): void {
  const { [key]: _, ...others } = useDrafts.getState()
  useDrafts.setState(text === null ? others : { ...others, [key]: text }, true)
}

export function draftOf(key: string): string {
  return useDrafts.getState()[key] ?? ''
}
