import { Info, MessageSquareWarning, TriangleAlert } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { IconButton } from '../ui/IconButton'
import { detailsOf } from './describe'

/** A button that opens everything known about an agent. Its icon tells when there are warnings or notes. */
export function AgentDetails({ agent }: { agent: AgentView }): ReactNode {
  const id = useId()
  const [open, setOpen] = useState(false)
  const hasNotes = agent.notes.length > 0
  const warns = agent.warnings.length > 0
  return (
    <>
      <IconButton
        data-warns={warns}
        icon={warns ? TriangleAlert : hasNotes ? MessageSquareWarning : Info}
        label={warns ? 'Details and warnings' : hasNotes ? 'Details and notes' : 'Details'}
        popoverTarget={id}
      />
      <div
        id={id}
        popover="auto"
        className="agent-details overlay"
        tabIndex={-1}
        // It takes the keyboard, or the Esc that closes it would also interrupt the agent.
        ref={(popover) => popover?.setAttribute('autofocus', '')}
        onBlur={({ currentTarget, relatedTarget }) => relatedTarget && currentTarget.togglePopover(false)}
        onBeforeToggle={({ newState }) => setOpen(newState === 'open')}
      >
        {open && (
          <>
            <dl>
              {detailsOf(agent).map(([label, value]) => (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd className="mono">{value}</dd>
                </div>
              ))}
            </dl>
            {agent.warnings.map((warning) => (
              <p key={warning} className="attention">
                {warning}
              </p>
            ))}
            {agent.notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </>
        )}
      </div>
    </>
  )
}
