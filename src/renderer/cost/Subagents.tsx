import './cost.css'
import { Check, CornerDownRight, ListChecks } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { create } from 'zustand'
import { describeSubagent, describeTodos, type AgentView } from '../../shared/agent'
import { formatCost } from '../../shared/cost'
import { goTo } from '../state/store'

const MAX_ROWS = 4

/** Whether the pointer is over the sidebar. */
export const usePointing = create(() => false)

/** The latest subagents, those at work before any other, and the task list. */
function rowsOf({ subagents, todos }: AgentView): { ids: string[]; hasTodos: boolean } {
  const kept = subagents.toSorted((a, b) => Number(a.state !== 'done') - Number(b.state !== 'done')).slice(-MAX_ROWS)
  return { ids: subagents.filter((each) => kept.includes(each)).map(({ id }) => id), hasTodos: todos.length > 0 }
}

/** Under an agent's row. While the pointer is in the sidebar, these repaint but none comes or goes. */
export const Subagents = memo(function Subagents({ agent }: { agent: AgentView }): ReactNode {
  const [rows, setRows] = useState(() => rowsOf(agent))
  const isDue = JSON.stringify(rowsOf(agent)) !== JSON.stringify(rows)
  if (usePointing((isPointing) => isDue && !isPointing)) setRows(rowsOf(agent))
  if (rows.ids.length === 0 && !rows.hasTodos) return null
  const current = agent.todos.find(({ status }) => status === 'in_progress')
  return (
    <ul className="subagents" aria-label={`Subagents and tasks of ${agent.name}`} onClick={() => goTo(agent.name)}>
      {rows.ids.map((id) => {
        const each = agent.subagents.find((subagent) => subagent.id === id)
        if (!each) return <li key={id} />
        return (
          <li key={id} data-state={each.state} title={describeSubagent(each)}>
            {each.state === 'done' ? <Check size={11} /> : <CornerDownRight size={11} />}
            <span className="cut grow">{describeSubagent(each).replace(/^general-purpose/, 'general')}</span>
            <span>{each.state}</span>
            <span className="usd">
              {each.costUsd !== null && formatCost({ usd: each.costUsd, isEstimate: agent.costIsEstimate })}
            </span>
          </li>
        )
      })}
      {rows.hasTodos && (
        <li title={agent.todos.map(({ subject, status }) => `${subject}: ${status.replace('_', ' ')}`).join('\n')}>
          <ListChecks size={11} />
          <span className="cut">{[describeTodos(agent), current?.subject].filter(Boolean).join(' · ')}</span>
        </li>
      )}
    </ul>
  )
})
