import { Trash2 } from 'lucide-react'
import { useEffect, useRef, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { IconButton } from '../ui/IconButton'
import type { Placed } from './comments'
import { changeNotes, useWantedComment } from './notes'

interface Props {
  agent: AgentView
  placed: Placed
  /** For a comment that does not stand in its file. */
  showsPath?: boolean
  onDone: () => void
}

/** Every key is kept as it is typed, so there is nothing to save. */
export function CommentBox({ agent, placed: { comment, label, line }, showsPath, onDone }: Props): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null)
  const isWanted = useWantedComment((id) => id === comment.id)
  useEffect(() => {
    if (!isWanted) return undefined
    // It cannot take the keyboard before the diff has made a place for it.
    let frame = 0
    const take = (): void => {
      box.current?.focus()
      if (document.activeElement === box.current) useWantedComment.setState(null, true)
      else frame = requestAnimationFrame(take)
    }
    take()
    return () => cancelAnimationFrame(frame)
  }, [isWanted])

  const write = (text: string | null): void =>
    changeNotes(agent, ({ comments }) => ({
      comments: comments.flatMap((each) => (each.id !== comment.id ? each : text === null ? [] : { ...each, text })),
    }))
  const title = showsPath ? `${comment.path}, ${label}` : label
  return (
    <div className="review-comment">
      <div>
        <span className="cut grow">{`Comment on ${title}`}</span>
        <IconButton
          icon={Trash2}
          label={`Delete the comment on ${title}`}
          onClick={() => {
            onDone()
            write(null)
          }}
        />
      </div>
      {!line && comment.quote[0] && <code className="mono cut">{comment.quote[0].text}</code>}
      <textarea
        ref={box}
        aria-label={`Comment on ${title}`}
        placeholder={`What should ${agent.name} change?`}
        value={comment.text}
        onChange={({ target }) => write(target.value)}
        onBlur={() => comment.text.trim() || !document.hasFocus() || write(null)}
        onKeyDown={(event) => {
          const isDone = event.key === 'Escape' || (event.key === 'Enter' && (event.ctrlKey || event.metaKey))
          if (!isDone || event.nativeEvent.isComposing) return
          event.preventDefault()
          onDone()
        }}
      />
    </div>
  )
}
