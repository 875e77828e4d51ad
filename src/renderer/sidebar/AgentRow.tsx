import { GitBranch } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { detailsOf, headlineOf, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { goTo, useStore } from '../state/store'
import { Age } from '../ui/Age'
import { useReveal } from '../ui/use-reveal'

export const AgentRow = memo(function AgentRow({ agent }: { agent: AgentView }): ReactNode {
  const selected = useStore((state) => state.layout.selected === agent.name)
  const row = useReveal<HTMLButtonElement>(selected)
  const reason = reasonOf(agent)
  const headline = headlineOf(agent)
  const details = detailsOf(agent).map(([label, value]) => `${label}: ${value}`)
  return (
    <button
      ref={row}
      className="agent-row"
      data-row
      data-agent={agent.name}
      data-tone={reason && toneOf(agent)}
      aria-current={selected}
      tabIndex={selected ? 0 : -1}
      title={[headline, reason, ...details].filter(Boolean).join('\n')}
      onClick={() => goTo(agent.name)}
    >
      <StateGlyph agent={agent} />
      <span className="line">
        <b className="cut">{agent.name}</b>
        <span className="cut grow">{headline}</span>
        <Age since={agent.attention[0]?.since ?? agent.lastActivityAt ?? agent.createdAt} />
      </span>
      {reason ? (
        <span className={`second cut ${toneOf(agent)}`}>{reason}</span>
      ) : (
        <span className="second line">
          <span className="state">{agent.state}</span>
          <span className="mono cut grow">
            {agent.branch && <GitBranch size={10} />}
            {agent.branch}
          </span>
          <span className="mono">{agent.conversationId?.slice(0, 8)}</span>
        </span>
      )}
    </button>
  )
})
