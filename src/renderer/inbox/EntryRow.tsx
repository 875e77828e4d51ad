import { Check, Users } from 'lucide-react'
import type { ReactNode } from 'react'
import { ATTENTION_KINDS } from '../../shared/agent'
import { StateGlyph } from '../agents/StateGlyph'
import { ProofBadge } from '../foresight/ProofBadge'
import { useAgent } from '../state/store'
import { Age } from '../ui/Age'
import { useReveal } from '../ui/use-reveal'
import { needOf, useDecisions } from './decisions'
import type { Row } from './places'

export function EntryRow({
  row,
  isCurrent,
  onClick,
}: {
  row: Row
  isCurrent: boolean
  onClick: () => void
}): ReactNode {
  const { agents, reason, detail, since } = row.entry
  const agent = useAgent(agents[0]?.name)
  const hasFailed = useDecisions(({ failures }) => agents.some(({ name }) => failures[needOf(name)]))
  const element = useReveal<HTMLDivElement>(isCurrent)
  const isGroup = agents.length > 1
  const gone = agent?.attention.length ? 'Joined another entry' : 'Dealt with'
  const label = row.isGone ? gone : hasFailed ? 'Did not go through' : ATTENTION_KINDS[reason].label
  return (
    <div
      ref={element}
      id={`inbox-row-${row.key}`}
      className="inbox-row"
      role="option"
      aria-selected={isCurrent}
      data-gone={row.isGone}
      onClick={onClick}
    >
      {row.isGone ? <Check size={14} /> : agent ? <StateGlyph agent={agent} /> : <Users size={14} />}
      <span className="cut">
        <b>{isGroup ? `${agents.length} agents` : agents[0]?.name}</b>{' '}
        <span className={hasFailed ? 'failed' : 'muted'}>
          {isGroup && reason === 'permission' && !row.isGone && !hasFailed ? 'want' : label}
        </span>
      </span>
      <Age since={since} />
      <span className={`cut detail ${reason === 'permission' ? 'mono' : ''}`}>{detail}</span>
      {!isGroup && reason !== 'permission' && <ProofBadge proof={agent?.proof} />}
    </div>
  )
}
