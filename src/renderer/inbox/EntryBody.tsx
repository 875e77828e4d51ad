import type { ReactNode } from 'react'
import { ATTENTION_KINDS, describeAttention, type AgentView, type AttentionReason } from '../../shared/agent'
import type { InboxEntry } from '../../shared/inbox'
import { describePull, type PullView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { LastLines } from '../agents/LastLines'
import { Evidence } from '../foresight/Evidence'
import { HunksOf } from '../foresight/Hunks'
import { TaskText } from '../teams/TaskText'
import { Link } from '../ui/Link'
import { Marked, RequestParts } from './RequestParts'

const SCREEN_LINES = 30
/** Beside dialogs that have no record, these are best judged by the terminal. */
const ON_SCREEN: AttentionReason[] = ['failed', 'stale', 'silent', 'looping']

/** All that it takes to decide. */
export function EntryBody(props: { entry: InboxEntry; agent: AgentView | undefined; children: ReactNode }): ReactNode {
  const { entry, agent, children } = props
  const { reason, request, text, pull, task, also } = entry
  const isUnknown = reason === 'permission' && !request
  const showsScreen = ATTENTION_KINDS[reason].stays ? !request && !task : ON_SCREEN.includes(reason)
  return (
    <>
      {pull ? (
        <Pull pull={pull} text={text} />
      ) : (
        text && (
          <p className={`words ${isUnknown ? 'mono' : ''}`} data-reason={reason}>
            <Marked text={text} />
          </p>
        )
      )}
      {request && reason === 'permission' && <RequestParts request={request} />}
      {task && <TaskText task={task} part={task.state === 'approval' ? 'output' : 'text'} />}
      {children}
      {agent && reason === 'conflict' && <HunksOf key={agent.name} agent={agent.name} />}
      {agent && (reason === 'checks' || (reason === 'finished' && agent.proof)) && (
        <Evidence key={agent.name} agent={agent} />
      )}
      {isUnknown && <p className="muted">That line may not be the whole request. Its terminal shows:</p>}
      {showsScreen && agent && <LastLines agent={agent} lines={SCREEN_LINES} />}
      {also.map((each, index) => (
        <p key={index} className="muted">
          {entry.agents.length > 1 && <b>{each.agent} </b>}
          {describeAttention(each)}
        </p>
      ))}
    </>
  )
}

function Pull({ pull, text }: { pull: PullView; text: string }): ReactNode {
  const { number, url, title, branch, base, head, checks } = pull
  return (
    <>
      <p className="words" data-reason="pr">
        <Link url={url}>
          <span className="muted">#{number}</span> {oneLine(title)}
        </Link>
      </p>
      <p className="words">{pull.group === 'ready' ? oneLine(pull.reason) : text.replace(/^#\d+ · /, '')}</p>
      <dl>
        {checks.failing.length > 0 && <dt>Failing</dt>}
        {checks.failing.map((check, index) => (
          <dd key={index} className="failed">
            <Link url={check.url}>{oneLine(check.name)}</Link>
            {check.failsOnBase && `, on ${oneLine(base)} too`}
          </dd>
        ))}
        <dt>State</dt>
        <dd>{oneLine(describePull(pull).join(' · '))}</dd>
        <dt>Head</dt>
        <dd className="mono">{oneLine(`${head.slice(0, 7)} ${branch} → ${base}`)}</dd>
      </dl>
    </>
  )
}
