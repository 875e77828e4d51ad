import { memo, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { formatCost } from '../../shared/cost'
import { headlineOf, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { QueueControls } from '../foresight/Queue'
import { Vitals } from '../foresight/Vitals'
import { PullLabel } from '../pulls/PullGlyph'
import { goTo, openDialog, openView, store, useStore } from '../state/store'
import { Age } from '../ui/Age'

interface Props {
  agent: AgentView
  /** Of its diff. */
  size: string | undefined
  isFirst: boolean
}

export const Card = memo(function Card({ agent, size, isFirst }: Props): ReactNode {
  const { name, state, step, status, lastMessage, lastLine, conversationId, pr, costUsd, lastActivityAt } = agent
  const isMarked = useStore(({ marked }) => marked.includes(name))
  const isSubject = useStore(({ subject }) => subject === name)
  const toggle = (): void =>
    store.setState(({ marked }) => ({ marked: isMarked ? marked.filter((each) => each !== name) : [...marked, name] }))
  const keys: Record<string, () => void> = {
    ' ': toggle,
    d: () => openView({ kind: 'review', agent: name }),
    l: () => openDialog({ kind: 'log', name }),
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const act = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key]
    if (act) event.preventDefault()
    if (!event.repeat) act?.()
  }
  const reason = reasonOf(agent)
  const since = agent.attention[0]?.since ?? lastActivityAt
  // The last line of a program that holds conversations is only the frame of its prompt box.
  const last = conversationId ? lastMessage?.trim().split('\n').at(-1) : lastLine
  return (
    <li className="card" data-tone={toneOf(agent)} data-marked={isMarked}>
      <button
        data-card={name}
        data-first={isFirst || undefined}
        aria-current={isSubject}
        onFocus={() => store.setState({ subject: name })}
        onKeyDown={onKeyDown}
        onClick={({ ctrlKey, metaKey, shiftKey }) => (ctrlKey || metaKey || shiftKey ? toggle() : goTo(name))}
      >
        <span className="card-line">
          <StateGlyph agent={agent} />
          <b className="cut">{name}</b>
          <small>{state}</small>
        </span>
        <span className="cut">
          {agent.summary ?? ([last, step].includes(headlineOf(agent)) ? '' : headlineOf(agent))}
        </span>
        <span className={`card-step cut ${toneOf(agent) ?? 'muted'}`} title={reason ?? step ?? undefined}>
          {reason ?? step ?? status}
        </span>
        <span className="cut faint">{last && !reason?.includes(last.slice(0, 40)) && last}</span>
        <small className="card-line">
          <span>{state !== 'queued' && size}</span>
          {pr && (
            <span className="card-line">
              <PullLabel pr={pr} />
            </span>
          )}
          <span className="grow" />
          {costUsd !== null && <span>{formatCost({ usd: costUsd, isEstimate: agent.costIsEstimate })}</span>}
          {since && <Age since={since} />}
        </small>
        <Vitals agent={agent} />
      </button>
      {state === 'queued' && <QueueControls name={name} />}
      <input type="checkbox" tabIndex={-1} aria-label={`Mark ${name}`} checked={isMarked} onChange={toggle} />
    </li>
  )
})
