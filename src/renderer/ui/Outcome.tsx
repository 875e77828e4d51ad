import type { ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'

/** What a command had to say. */
export function Outcome({ reply }: { reply: Reply }): ReactNode {
  return (
    <div className="outcome" role={reply.failure ? 'alert' : 'status'}>
      {reply.failure && <p className="failed">{reply.failure.message}</p>}
      {[...new Set(reply.notes)].map((note) => (
        <p key={note}>{note}</p>
      ))}
    </div>
  )
}
