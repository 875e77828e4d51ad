import { useState, type ReactNode } from 'react'
import type { PullView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { call } from '../bridge'
import { closeDialog } from '../state/store'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Link } from '../ui/Link'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'

/** Shows the comments as they were when it opened, each in its place, so that a click is for the text that was read. */
export function CommentsDialog({ pull }: { pull: PullView }): ReactNode {
  const { busy, failed, run } = useCommands()
  const [done, setDone] = useState<Record<string, string>>({})
  const decide = async (id: string, dismiss: boolean): Promise<void> => {
    if (!(await run(() => call('forward', { pr: pull.url, comments: [id], dismiss })))) return
    setDone({ ...done, [id]: dismiss ? 'Dismissed' : 'Forwarded' })
    if (pull.heldComments.every((each) => each.id === id || each.id in done)) closeDialog()
  }
  return (
    <Dialog title={`Held comments on #${pull.number}`} footer={<CloseButton />}>
      <p className="muted">
        Anyone can comment on a PR, and an agent may do what a comment says. These reach {pull.agent} only if you
        forward them.
      </p>
      {pull.heldComments.map(({ id, author, place, text, url }) => (
        <section key={id} className="held-prompt" aria-label={`Comment by ${author}`}>
          <header>
            <b>{oneLine(author)}</b>
            <span className="mono cut grow faint">{oneLine(place ?? '')}</span>
            <Link url={url}>Open on GitHub</Link>
          </header>
          <blockquote className="whole">{text}</blockquote>
          <div className="buttons">
            <Button disabled={id in done} aria-disabled={busy} onClick={() => decide(id, false)}>
              Forward
            </Button>
            <Button disabled={id in done} aria-disabled={busy} onClick={() => decide(id, true)}>
              Dismiss
            </Button>
            <output className="muted">{done[id]}</output>
          </div>
        </section>
      ))}
      <Outcome reply={failed} />
    </Dialog>
  )
}
