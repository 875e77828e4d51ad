import type { CommandInput } from '../../core/commands/table'
import type { Conflict } from '../../shared/foresight'

interface Remedy {
  key: string
  label: string
  input: CommandInput<'reconcile'>
}

/** What one side of a conflict can be told. */
export function remediesFor(agent: string, { agents, base }: Conflict): Remedy[] {
  const other = agents.find((name) => name !== agent)
  if (!other) return [{ key: 'T', label: `Tell it to merge ${base}`, input: { agent } }]
  return [
    { key: 'T', label: `Tell it what ${other} changed`, input: { agent, other } },
    { key: 'U', label: `Update once ${other} has landed`, input: { agent, other, after: true } },
  ]
}
