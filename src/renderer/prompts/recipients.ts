import type { CommandInput } from '../../core/commands/table'
import { AGENT_STATES } from '../../shared/agent'
import type { ProjectView } from '../../shared/board'
import { LOCAL, onHost, splitName } from '../../shared/remote'
import { nameOrCount } from '../agents/describe'

interface Recipients {
  label: string
  filter: Pick<CommandInput<'broadcast'>, 'agents' | 'project' | 'state'>
}

/** Whom a prompt can go to. The first is the default. */
export function recipientChoices(named: string[], projects: ProjectView[]): Recipients[] {
  return [
    ...(named.length > 0 ? [{ label: nameOrCount(named), filter: { agents: named } }] : []),
    { label: 'All running agents', filter: {} },
    ...projects.map(({ name }) => ({
      label: `All running in ${name}`,
      filter: { project: splitName(name).host ? name : onHost(name, LOCAL) },
    })),
    ...AGENT_STATES.filter((state) => state !== 'exited').map((state) => ({
      label: `All that are ${state}`,
      filter: { state: [state] },
    })),
  ]
}
