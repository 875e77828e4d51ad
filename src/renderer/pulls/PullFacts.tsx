import { Check, CircleSlash, Clock, Eye, FileDiff, MessageSquare, ThumbsUp, TriangleAlert, X, Zap } from 'lucide-react'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeChecks, type Checks, type PullView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { Link } from '../ui/Link'

const REVIEWS = {
  approved: { icon: ThumbsUp, tone: 'passed', word: 'approved', label: 'approved' },
  'changes-requested': { icon: FileDiff, tone: 'attention', word: 'changes', label: 'changes requested' },
  required: { icon: Eye, word: 'review', label: 'review required' },
}

/** What stands between a PR and its merge, on one line. */
export function PullFacts({ pull }: { pull: PullView }): ReactNode {
  const { state, checks, unresolvedThreads: threads } = pull
  const review = state === 'open' ? pull.review : null
  const autoMerge = pull.autoMerge && state === 'open'
  // Where the words do not fit, the shapes and their tooltips say the same.
  const hasRoom = [checks.failing.length, review, threads, pull.conflicts, autoMerge].filter(Boolean).length < 3
  return (
    <span className="pull-facts">
      <CheckFact checks={checks} />
      {review && <Fact {...REVIEWS[review]}>{hasRoom && REVIEWS[review].word}</Fact>}
      {threads > 0 && (
        <Fact icon={MessageSquare} label={`${threads} unresolved`}>
          {threads}
        </Fact>
      )}
      {pull.conflicts && (
        <Fact icon={TriangleAlert} tone="attention" label="conflicts">
          {hasRoom && 'conflicts'}
        </Fact>
      )}
      {autoMerge && (
        <Fact icon={Zap} label="auto-merge is on">
          {hasRoom && 'auto'}{' '}
        </Fact>
      )}
    </span>
  )
}

function CheckFact({ checks }: { checks: Checks }): ReactNode {
  const { state, passed, total, failing } = checks
  if (state === 'none') return <span>no checks</span>
  if (failing.length === 0) {
    const look = state === 'passed' ? { icon: Check, tone: 'passed' } : { icon: Clock }
    return <Fact {...look} label={describeChecks(checks)}>{`${passed}/${total}`}</Fact>
  }
  return (
    <span className={`cut ${state === 'stopped' ? 'attention' : 'failed'}`}>
      {state === 'stopped' ? <CircleSlash role="img" aria-label="stopped" /> : <X role="img" aria-label="failed" />}
      {failing.map(({ name, url }, index) => (
        <span key={index}>
          {index > 0 && ', '}
          <Link url={url}>{oneLine(name)}</Link>
        </span>
      ))}
    </span>
  )
}

function Fact(props: { icon: LucideIcon; tone?: string; label: string; children: ReactNode }): ReactNode {
  const { icon: Icon, tone, label, children } = props
  return (
    <span role="img" aria-label={label} title={label}>
      <Icon className={tone} />
      {children}
    </span>
  )
}
