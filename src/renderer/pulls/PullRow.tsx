import { MessageSquareLock } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { describePull } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { bridge } from '../bridge'
import { goTo, useStore } from '../state/store'
import { Age } from '../ui/Age'
import { Button } from '../ui/Button'
import { Link } from '../ui/Link'
import { useSettled } from '../ui/use-settled'
import type { Place } from './places'
import { Checked } from './Checked'
import { PullFacts } from './PullFacts'
import { PullGlyph } from './PullGlyph'
import { PullMenu } from './PullMenu'
import { STEP_LABELS, stepsOf, type Step } from './steps'
import { TAKE_STEP } from './take-step'

// A click that was already on its way must not hit a button that has just changed.
const ARMING_MS = 600
const TONES: Record<string, string> = { ready: 'passed', 'needs-you': 'attention' }

// Every PR is a new object whenever one of them changes.
export const PullRow = memo(Row, (before, after) => JSON.stringify(before) === JSON.stringify(after))

function Row({ pull, seenHead, gone }: Place): ReactNode {
  const { agent, number, url, state, group, staleSince } = pull
  const selected = useStore(({ layout }) => agent !== null && layout.selected === agent)
  const title = oneLine(pull.title)
  const reason = oneLine(pull.reason)
  const facts = oneLine(describePull(pull).join(' · '))
  return (
    <li className="pull" aria-label={`PR ${number}`} aria-current={selected} data-group={group} inert={gone}>
      <span className={TONES[group] ?? 'faint'}>
        <PullGlyph state={state === 'open' && pull.draft ? 'draft' : state} size={14} />
      </span>
      <div className="line">
        <button
          className="pull-title cut grow"
          data-row
          title={`${title}\n${reason}\n${facts}\n${pull.repository}: ${oneLine(pull.branch)} → ${oneLine(pull.base)}`}
          onClick={() => (agent ? goTo(agent) : bridge.openLink(url))}
        >
          {title}
        </button>
        <Link url={url} aria-label={`Open PR ${number} on GitHub`}>
          #{number}
        </Link>
      </div>
      <div className="line">
        <span className="pull-owner cut">{agent ?? pull.project}</span>
        <PullFacts pull={pull} />
        <span>
          +{pull.additions} −{pull.deletions}
        </span>
        <Age since={pull.createdAt} />
      </div>
      <div className="line last">
        <span className={`pull-reason grow ${group === 'needs-you' ? 'attention' : ''}`}>
          {staleSince && (
            <>
              <Checked at={staleSince} />
              {' · '}
            </>
          )}
          {reason}
        </span>
        {pull.heldComments.length > 0 && stepsOf(pull).next !== 'comments' && (
          <button className="tag attention" onClick={() => TAKE_STEP.comments(pull)}>
            <MessageSquareLock size={11} />
            {pull.heldComments.length} held
          </button>
        )}
        <Steps pull={pull} seenHead={seenHead} />
      </div>
    </li>
  )
}

function Steps({ pull, seenHead }: Omit<Place, 'gone'>): ReactNode {
  const [busy, setBusy] = useState(false)
  const [accepted, setAccepted] = useState(seenHead)
  const { next, all } = stepsOf(pull)
  const isUnseen = (step: Step | undefined): boolean =>
    (step === 'merge' || step === 'autoMerge') && pull.head !== seenHead && pull.head !== accepted
  const label = isUnseen(next) ? 'New commits' : next && STEP_LABELS[next]
  const waits = useSettled(label, ARMING_MS) !== label || busy
  const take = async (step: Step): Promise<void> => {
    if (busy) return
    if (isUnseen(step)) return setAccepted(pull.head)
    setBusy(true)
    await TAKE_STEP[step](pull)
    setBusy(false)
  }
  const commit = pull.head.slice(0, 7)
  const hint = isUnseen(next) ? `The head is now ${commit}. Click to go on with it.` : `Commit ${commit}`
  return (
    <>
      <PullMenu
        label={`More for PR ${pull.number}`}
        steps={all.filter((step) => !isUnseen(step))}
        take={(step) => void take(step)}
      />
      {next && (
        <Button
          look={label === STEP_LABELS.merge ? 'primary' : undefined}
          aria-disabled={waits}
          title={hint}
          onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
          onClick={() => waits || take(next)}
        >
          {label}
        </Button>
      )}
    </>
  )
}
