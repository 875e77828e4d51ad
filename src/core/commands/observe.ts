import { z } from 'zod'
import { AGENT_STATES, type AgentView } from '../../shared/agent'
import { SCROLLBACK_LINES } from '../../shared/host-protocol'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { waitForStates } from '../agents/wait'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { command } from './command'
import * as field from './fields'

const WEEK_IN_SECONDS = 604_800

/** As of this moment, whatever the file watches have reported. */
async function freshViews(core: Core, agents: Agent[]): Promise<AgentView[]> {
  const [running] = await Promise.all([core.host.running(), ...agents.map((agent) => agent.refresh())])
  for (const info of running) core.fleet.find(info.terminal)?.sawTerminal(info)
  return agents.map((agent) => agent.view())
}

export const observeCommands = {
  status: command({
    description: 'Show the board',
    input: z.strictObject({ agents: field.agents.default([]) }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    prints: 'agents',
    run(core, { agents }, call) {
      for (const problem of core.fleet.problems) call.note(problem)
      return freshViews(core, agents.length > 0 ? agents.map((name) => core.fleet.get(name)) : core.fleet.all)
    },
  }),

  peek: command({
    description: "Print the last lines of an agent's terminal as plain text",
    input: z.strictObject({
      agent: field.agent,
      lines: z.int().min(1).default(120).describe(`How many; about ${SCROLLBACK_LINES} are kept`),
    }),
    positional: ['agent'],
    callers: 'anyone',
    readOnly: true,
    prints: 'text',
    run: (core, { agent, lines }) => core.host.text(core.fleet.get(agent).name, lines),
  }),

  wait: command({
    description: 'Wait until agents are all in a state',
    input: z.strictObject({
      agents: field.agents.min(1),
      state: z
        .array(z.enum(AGENT_STATES))
        .min(1)
        .describe(`Any of ${AGENT_STATES.join(', ')}, separated by commas`),
      timeout: z.number().min(0).max(WEEK_IN_SECONDS).optional().describe('Fail after this many seconds'),
    }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    prints: 'agents',
    run: async (core, { agents, state, timeout }, call) =>
      freshViews(core, await waitForStates(core.fleet, agents, state, call.within(timeout))),
  }),

  notify: command({
    description: 'Call the user to the agent that runs this',
    input: z.strictObject({
      text: z.string().trim().min(1).describe('What to tell the user'),
      agent: z.string().optional().describe('The agent, where MUSTER_AGENT names none'),
    }),
    positional: ['text'],
    callers: 'anyone',
    prints: 'nothing',
    run({ fleet }, input, call) {
      const name = call.agent ?? input.agent
      if (!name) throw new UsageError("MUSTER_AGENT is not set. Run this in an agent's terminal, or pass --agent.")
      const agent = fleet.get(name)
      if (agent.knowledge.latest.notice?.request !== call.id)
        agent.add({ kind: 'notice', at: Date.now(), text: oneLine(input.text), request: call.id })
      return agent.view()
    },
  }),

  open: command({
    description: 'Show an agent in the window, with the keyboard in its terminal',
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'anyone',
    prints: 'nothing',
    run({ fleet, clients }, input) {
      const { name } = fleet.get(input.agent)
      return { agent: name, shown: clients.focus(name) }
    },
  }),

  seen: command({
    description: 'Clear the attention that a look deals with: a finished turn, a failure, a message',
    input: z.strictObject({ agents: field.agents.min(1) }),
    positional: ['agents'],
    callers: 'user',
    prints: 'nothing',
    run: ({ fleet }, { agents }) =>
      agents.map((name) => {
        const agent = fleet.get(name)
        if (agent.assess().attention.length > 0) agent.add({ kind: 'seen', at: Date.now() })
        return agent.view()
      }),
  }),
}
