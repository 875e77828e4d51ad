import { z } from 'zod'
import type { ArchivedAgent } from '../../shared/archive'
import { agentView } from '../agents/view'
import { killAgents } from '../archive/kill'
import { restoreAgent } from '../archive/restore'
import { emptyArchive, listArchive } from '../archive/upkeep'
import { command } from './command'
import * as field from './fields'

export const archiveCommands = {
  kill: command({
    description: 'End agents and all that they started, and archive their work and conversations',
    input: z.strictObject({ agents: field.agents.min(1) }),
    positional: ['agents'],
    callers: 'managers',
    prints: 'killed',
    run: (core, { agents }, call) => killAgents(core, agents, call),
  }),

  restore: command({
    description: 'Bring back an archived agent with its branch, files and conversation',
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'user',
    prints: 'agents',
    run: async (core, { agent }, call) => [agentView(await restoreAgent(core, agent, call))],
  }),

  'archive list': command({
    description: 'List the archived agents, newest first, with the space that each takes',
    input: z.strictObject({ all: z.boolean().optional().describe('Also those that have been emptied') }),
    callers: 'anyone',
    readOnly: true,
    hosts: { join: (agents) => (agents as ArchivedAgent[]).sort((a, b) => b.archivedAt.localeCompare(a.archivedAt)) },
    prints: 'archive',
    run: (core, { all = false }, call) => listArchive(core, all, call),
  }),

  'archive empty': command({
    description:
      "Delete archived agents' ignored files and transcript copies. They can still be restored from their refs",
    input: z.strictObject({ agents: field.agents.default([]).describe('Only these; by default all') }),
    positional: ['agents'],
    callers: 'user',
    hosts: {},
    prints: 'emptied',
    run: (core, { agents }, call) => emptyArchive(core, agents, call),
  }),
}
