import type { ComponentProps, ReactNode } from 'react'
import { setDraft, useDrafts } from '../state/drafts'

/** A text box that keeps its text until its owner forgets the draft. */
export function DraftBox({ draft, ...textarea }: { draft: string } & ComponentProps<'textarea'>): ReactNode {
  const text = useDrafts((drafts) => drafts[draft] ?? '')
  return <textarea {...textarea} value={text} onChange={({ target }) => setDraft(draft, target.value)} />
}
