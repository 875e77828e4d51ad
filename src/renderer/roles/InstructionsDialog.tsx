import './roles.css'
import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'

export function InstructionsDialog({ agent }: { agent: AgentView }): ReactNode {
  const reply = useQuery('instructions', { agent: agent.name })
  return (
    <Dialog wide title={`What ${agent.name} was given`} footer={<CloseButton />}>
      <div className="layers" tabIndex={0} role="region" aria-label="Instructions" data-first>
        {reply?.value?.map(({ source, text, given }) => (
          <section key={source}>
            <h3>
              {source} <span className="muted">Given: {given}</span>
            </h3>
            <p className="mono">{text}</p>
          </section>
        ))}
        <Outcome reply={reply} />
      </div>
    </Dialog>
  )
}
