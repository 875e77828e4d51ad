import { GitCommitHorizontal, GitPullRequest, Split, Zap, type LucideIcon } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { TimelineEntry } from '../../shared/timeline'
import { call } from '../bridge'
import { goTo, report, useAgent, type OpenDialog } from '../state/store'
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
  subagent: { Icon: Split, word: 'Subagent' },
  commit: { Icon: GitCommitHorizontal, word: 'Commit' },
  pr: { Icon: GitPullRequest },
}

/** With its day, unless that is today. */
function formatTime(at: Date): string {
  const isToday = at.toDateString() === new Date().toDateString()
  return at.toLocaleString(undefined, { dateStyle: isToday ? undefined : 'medium', timeStyle: 'short' })
}

export function LogDialog({ name, find }: Extract<OpenDialog, { kind: 'log' }>): ReactNode {
  const agent = useAgent(name)
  const [last, setLast] = useState(find ? MAX_ENTRIES : FIRST_ENTRIES)
  const [full, setFull] = useState(false)
  const reply = useQuery(
    'timeline',
    { agent: name, last, full },
    find ? undefined : [agent?.state, agent?.step, agent?.lastMessage, agent?.pr?.state].join(),
  )
  const entries = reply?.value
  const isThen = ({ at }: TimelineEntry): boolean => find !== undefined && at === find.at
  // A tool's result may be shown too short to hold the text.
  const found =
    entries?.find((entry) => isThen(entry) && entry.text.includes(find?.text ?? '')) ?? entries?.find(isThen)
  const restore = async (): Promise<unknown> => report(await call('restore', { agent: name })) && goTo(name)
  return (
    <Dialog
      wide
      title={`Timeline of ${name}${agent ? '' : ' (archived)'}`}
      footer={
        <>
          <Check label="Show tool calls in full" checked={full} onChange={() => setFull(!full)} />
          {agent ? <Button onClick={() => goTo(name)}>Go to it</Button> : <Button onClick={restore}>Restore</Button>}
          <CloseButton />
        </>
      }
    >
      <div className="log" role="log" aria-label="Timeline" data-full={full} tabIndex={0} data-first>
        <div>
          {entries?.length === last && last < MAX_ENTRIES && (
            <Button onClick={() => setLast(Math.min(last * 3, MAX_ENTRIES))}>Show earlier</Button>
          )}
          {entries?.map((entry, index) => (
            <Entry key={index} {...entry} isFound={entry === found} />
          ))}
          {!reply && <p className="muted">Reading the timeline…</p>}
          {entries?.length === 0 && (
            <p className="muted">Nothing has been said yet. Prompts, tools and commits appear here.</p>
          )}
          {reply?.failure && <Outcome reply={reply} />}
        </div>
      </div>
    </Dialog>
  )
}

function Entry({ at, kind, text, isFound }: TimelineEntry & { isFound: boolean }): ReactNode {
  const mark = MARKS[kind]
  return (
    <p data-kind={kind} aria-current={isFound || undefined} ref={isFound ? reveal : undefined}>
      {at && (mark || kind === 'prompt') && <time dateTime={at}>{formatTime(new Date(at))}</time>}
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

function reveal(entry: HTMLElement | null): void {
  entry?.scrollIntoView({ block: 'center' })
}
