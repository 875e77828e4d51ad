import { z } from 'zod'
import { changesOf } from '../diff/changes'
import { command } from './command'
import * as field from './fields'

export const diffCommands = {
  changes: command({
    description: 'Count the files and lines that agents have changed against their base, committed or not',
    input: z.strictObject({ agents: field.agents.default([]).describe('Only these; by default all') }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    prints: 'fields',
    async run(core, { agents }, call) {
      const chosen = agents.length > 0 ? agents.map((name) => core.fleet.get(name)) : core.fleet.all
      return changesOf(core, chosen, await call.environment())
    },
  }),
}
