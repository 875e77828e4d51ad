import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { useQuery } from '../ui/use-query'

// A rule as wide as the terminal would wrap.
const LONG_RULE = /([─╌]{80})[─╌]+/g

/** The end of an agent's terminal as plain text, scrolled to its last line. */
export function LastLines({ agent, lines }: { agent: AgentView; lines: number }): ReactNode {
  const text = useQuery('peek', { agent: agent.name, lines }, agent)?.value
  return (
    <div className="last-lines mono" role="group" aria-label="End of its terminal" tabIndex={0}>
      <div>{text?.join('\n').replace(LONG_RULE, '$1')}</div>
    </div>
  )
}
