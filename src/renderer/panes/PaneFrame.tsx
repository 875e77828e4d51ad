import { Ellipsis, Maximize2, Minimize2, SendHorizontal, SquareTerminal, X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { closeShell } from '../actions'
import { AgentDetails } from '../agents/AgentDetails'
import { AgentTags } from '../agents/AgentTags'
import { headlineOf, isQueued, isStopped, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { showMenu } from '../menu'
import { QueueBanner } from '../foresight/Queue'
import { OutageBanner } from '../hosts/Outage'
import type { Pane } from '../state/panes'
import { arrange, goTo, useStore } from '../state/store'
import { TerminalSlot } from '../terminals/TerminalSlot'
import { ActionButton } from '../ui/ActionButton'
import { IconButton } from '../ui/IconButton'
import { gridOf } from './page'
import { ResumeBanner } from './ResumeBanner'

export const PaneFrame = memo(function PaneFrame({ pane, span }: { pane: Pane; span: number }): ReactNode {
  const { terminal, agent, isShell } = pane
  const selected = useStore((state) => state.layout.selected === terminal)
  const zoomIcon = useStore((state) => (gridOf(state) === 1 ? null : state.layout.zoomed ? Minimize2 : Maximize2))
  const reason = isShell ? null : reasonOf(agent)
  return (
    <section
      className="pane"
      aria-label={terminal}
      aria-current={selected}
      data-terminal={terminal}
      data-tone={reason && toneOf(agent)}
      style={{ gridColumn: `span ${span}` }}
      onFocus={() => selected || arrange({ selected: terminal })}
    >
      <header>
        <div className="pane-title" onClick={() => goTo(terminal)}>
          <StateGlyph agent={agent} isShell={isShell} />
          <b>{agent.name}</b>
          <span className={`cut ${reason ? toneOf(agent) : 'muted'}`} title={reason ?? undefined}>
            {isShell ? 'Shell' : (reason ?? [headlineOf(agent), agent.status].filter(Boolean).join(' · '))}
          </span>
        </div>
        {!isShell && <AgentTags agent={agent} />}
        {!isShell && <AgentDetails agent={agent} />}
        {!isShell && <ActionButton icon={SendHorizontal} action="tell" terminal={terminal} />}
        <ActionButton icon={SquareTerminal} action="openShell" terminal={terminal} />
        {zoomIcon && <ActionButton icon={zoomIcon} action="zoom" terminal={terminal} />}
        {isShell ? (
          <IconButton icon={X} label="Close shell" onClick={() => void closeShell(pane)} />
        ) : (
          <IconButton
            icon={Ellipsis}
            label="More"
            onClick={() => {
              goTo(terminal)
              showMenu('agent')
            }}
          />
        )}
      </header>
      <TerminalSlot terminal={terminal} />
      {agent.host && <OutageBanner host={agent.host} />}
      {!isShell && isStopped(agent) && <ResumeBanner agent={agent} />}
      {!isShell && isQueued(agent) && <QueueBanner agent={agent} />}
    </section>
  )
})
