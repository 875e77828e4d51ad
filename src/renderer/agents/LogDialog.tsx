import { GitCommitHorizontal, GitPullRequest, Zap, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { TimelineEntry } from '../../shared/timeline'
import { Button } from '../ui/Button'
import { Check } from '../ui/Check'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'

const FIRST_ENTRIES = 200
// The most that `timeline` gives.
const MAX_ENTRIES = 10_000

const MARKS: Partial<Record<TimelineEntry['kind'], { Icon: LucideIcon; word?: string }>> = {
  reaction: { Icon: Zap, word: 'Reaction' },
  commit: { Icon: GitCommitHorizontal, word: 'Commit' },
  pr: { Icon: GitPullRequest },
}
const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' })

export function LogDialog({ agent }: { agent: AgentView }): ReactNode {
  const [last, setLast] = useState(FIRST_ENTRIES)
  const [full, setFull] = useState(false)
  const reply = useQuery(
    'timeline',
    { agent: agent.name, last, full },
    [agent.state, agent.step, agent.lastMessage, agent.pr?.state].join(),
  )
  const entries = reply?.value
  return (
    <Dialog
      wide
      title={`Conversation of ${agent.name}`}
      footer={
        <>
          <Check label="Show tool calls in full" checked={full} onChange={() => setFull(!full)} />
          <CloseButton />
        </>
      }
    >
      <div className="log" role="log" tabIndex={0} data-first>
        <div>
          {entries?.length === last && last < MAX_ENTRIES && (
            <Button onClick={() => setLast(Math.min(last * 3, MAX_ENTRIES))}>Show earlier</Button>
          )}
          {entries?.map((entry, index) => (
            <Entry key={index} {...entry} />
          ))}
          {entries?.length === 0 && <p className="muted">Nothing has been said yet.</p>}
          {reply?.failure && <Outcome reply={reply} />}
        </div>
      </div>
    </Dialog>
  )
}

function Entry({ at, kind, text }: TimelineEntry): ReactNode {
  const mark = MARKS[kind]
  return (
    <p data-kind={kind}>
      {at && (mark || kind === 'prompt') && <time dateTime={at}>{TIME.format(new Date(at))}</time>}
      {mark && (
        <b>
          <mark.Icon size={12} />
          {mark.word}
        </b>
      )}
      {text}
    </p>
  )
}
