import { Settings2, Workflow } from 'lucide-react'
import type { ReactNode } from 'react'
import { perform } from '../actions'
import { shortcutOf } from '../shortcuts'
import { orchestratorOf, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { AgentRow } from './AgentRow'

/** Pinned above the projects. */
export function OrchestratorRow(): ReactNode {
  const agent = useStore(orchestratorOf)
  return (
    <section className="pinned" aria-label="Pinned">
      {agent ? (
        <>
          <AgentRow agent={agent} />
          <ActionButton icon={Settings2} action="orchestratorSettings" />
        </>
      ) : (
        <button
          className="agent-row"
          data-row
          title={shortcutOf('orchestrator')}
          onClick={() => perform('orchestrator')}
        >
          <Workflow className="glyph" />
          <span>Start the orchestrator…</span>
        </button>
      )}
    </section>
  )
}
