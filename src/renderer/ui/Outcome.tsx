import type { ReactNode } from 'react'
import type { Notice } from '../state/store'

/** What a command had to say. */
export function Outcome({ reply }: { reply: Notice | null }): ReactNode {
  if (!reply?.failure && !reply?.notes.length) return null
  return (
    <div className="outcome" role={reply.failure ? 'alert' : 'status'}>
      {reply.failure && <p className="failed">{reply.failure.message}</p>}
      {[...new Set(reply.notes)].map((note) => (
        <p key={note}>{note}</p>
      ))}
    </div>
  )
}
