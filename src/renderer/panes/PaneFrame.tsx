import { Maximize2, Minimize2, ShieldOff, SquareTerminal, X } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { AgentDetails } from '../agents/AgentDetails'
import { headlineOf, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { call } from '../bridge'
import type { Pane } from '../state/panes'
import { arrange, goTo, report, useStore } from '../state/store'
import { TerminalSlot } from '../terminals/TerminalSlot'
import { ActionButton } from '../ui/ActionButton'
import { IconButton } from '../ui/IconButton'
import { ResumeBanner } from './ResumeBanner'

export const PaneFrame = memo(function PaneFrame({ pane, span }: { pane: Pane; span: number }): ReactNode {
  const { terminal, agent, isShell } = pane
  const selected = useStore((state) => state.layout.selected === terminal)
  const zoomIcon = useStore(({ layout }) => (layout.grid === 1 ? null : layout.zoomed ? Minimize2 : Maximize2))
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
            {isShell ? 'Shell' : (reason ?? headlineOf(agent))}
          </span>
        </div>
        {!isShell && agent.skipsPermissions && (
          <span className="tag">
            <ShieldOff size={11} />
            Skips permissions
          </span>
        )}
        {!isShell && <AgentDetails agent={agent} />}
        <ActionButton icon={SquareTerminal} action="openShell" terminal={terminal} />
        {zoomIcon && <ActionButton icon={zoomIcon} action="zoom" terminal={terminal} />}
        {isShell && (
          <IconButton
            icon={X}
            label="Close shell"
            onClick={() => void call('close-shell', { terminal }).then(report)}
          />
        )}
      </header>
      <TerminalSlot terminal={terminal} />
      {!isShell && (agent.state === 'asleep' || agent.state === 'exited') && <ResumeBanner agent={agent} />}
    </section>
  )
})
