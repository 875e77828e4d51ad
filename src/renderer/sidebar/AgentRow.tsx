import { GitBranch, Hourglass, TriangleAlert } from 'lucide-react'
import { memo, type MouseEvent, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { describePrompts, detailsOf, headlineOf, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { showMenu } from '../menu'
import { hasModifier } from '../key-meaning'
import { PullGlyph } from '../pulls/PullGlyph'
import { IS_MAC } from '../shortcuts'
import { goTo, isElsewhere, store, useStore } from '../state/store'
import { Age } from '../ui/Age'
import { useReveal } from '../ui/use-reveal'
import { markUpTo, toggleMark } from './marks'

export const AgentRow = memo(function AgentRow({ agent }: { agent: AgentView }): ReactNode {
  const selected = useStore((state) => state.layout.selected === agent.name)
  const isInFront = useStore((state) => (state.view ? state.subject === agent.name : selected))
  const marked = useStore((state) => state.marked.includes(agent.name))
  const row = useReveal<HTMLButtonElement>(selected)
  const reason = reasonOf(agent)
  const headline = headlineOf(agent)
  const details = detailsOf(agent).map(([label, value]) => `${label}: ${value}`)
  const prompts = describePrompts(agent)
  const onClick = (event: MouseEvent): void => {
    if (event.shiftKey) markUpTo(agent.name)
    else if (hasModifier(event, IS_MAC)) toggleMark(agent.name)
    else goTo(agent.name)
  }
  const onContextMenu = (): void => {
    if (!marked) goTo(agent.name)
    // The menu acts on this window's selection.
    if (marked || !isElsewhere(store.getState(), agent.name)) showMenu('agent')
  }
  return (
    <button
      ref={row}
      className="agent-row"
      data-row
      data-agent={agent.name}
      data-tone={reason && toneOf(agent)}
      data-marked={marked}
      aria-current={isInFront}
      tabIndex={selected ? 0 : -1}
      title={[headline, reason, prompts?.text, ...agent.warnings, ...details].filter(Boolean).join('\n')}
      onClick={onClick}
      onContextMenu={onContextMenu}
      onKeyDown={({ key }) => key === 'x' && toggleMark(agent.name)}
    >
      <StateGlyph agent={agent} />
      <span className="line">
        <b className="cut">{agent.name}</b>
        <span className="cut grow">{headline}</span>
        {agent.warnings.length > 0 && (
          <TriangleAlert className="badge attention" size={11} role="img" aria-label="Has warnings" />
        )}
        {prompts && (
          <span className={`badge ${prompts.tone ?? ''}`} role="img" aria-label={prompts.text}>
            <Hourglass size={10} />
            {agent.prompts.length}
          </span>
        )}
        {agent.pr && (
          <span className="badge">
            <PullGlyph state={agent.pr.state} size={10} />
            {agent.pr.number}
          </span>
        )}
        <Age since={agent.attention[0]?.since ?? agent.lastActivityAt ?? agent.createdAt} />
      </span>
      {reason && <span className={`second reason cut ${toneOf(agent)}`}>{reason}</span>}
      <span className="second line">
        <span className="state">{agent.cutOff ? 'cut off in a turn' : agent.state}</span>
        <span className="mono cut grow">
          {agent.branch && <GitBranch size={10} />}
          {agent.branch}
        </span>
        <span className="mono">{agent.conversationId?.slice(0, 8)}</span>
      </span>
    </button>
  )
})
