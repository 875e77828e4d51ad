import { z } from 'zod'
import { AGENT_STATES, allAttention, type AgentView } from '../../shared/agent'
import { SCROLLBACK_LINES } from '../../shared/host-protocol'
import { splitName } from '../../shared/remote'
import type { Agent } from '../agents/agent'
import { waitForStates } from '../agents/wait'
import { conversationLog } from '../agents/conversation-log'
import { timeline } from '../agents/timeline'
import { agentView } from '../agents/view'
import { findShelf } from '../archive/entry'
import type { Core } from '../core'
import { noteShown } from '../prompts/answer'
import { settleChecked } from '../proof/keep-fresh'
import { command, type Call } from './command'
import * as field from './fields'

const MAX_LOG_ENTRIES = 10_000

const history = z.strictObject({
  agent: field.agent,
  last: z.int().min(1).max(MAX_LOG_ENTRIES).default(200).describe('How many entries, counted from the end'),
  full: z.boolean().optional().describe('Do not shorten tool calls and their results'),
})

/** As of this moment, whatever the file watches have reported. */
export async function freshViews(core: Core, agents: Agent[], call: Call): Promise<AgentView[]> {
  const looks = agents.flatMap((agent) => [agent.refresh(), settleChecked(core, agent)])
  const [running] = await Promise.all([core.host.running(), ...looks])
  for (const info of running) core.fleet.find(info.terminal)?.sawTerminal(info)
  if (call.role === 'user') agents.forEach(noteShown)
  return agents.map(agentView)
}

function agentOnPullRequest({ fleet, pulls, remotes }: Core, pr: string): { name: string } | undefined {
  const owner = pulls.owners().get(pulls.find(pr)?.pull.id ?? '')
  if (owner) return owner
  const matches = [...fleet.all.map(agentView), ...remotes.each('agents')].filter(
    (view) => view.pr && [view.pr.url, `#${view.pr.number}`, `${view.pr.number}`].includes(pr),
  )
  if (matches.length > 1)
    throw new Error(`${matches.map(({ name }) => name).join(' and ')} each have a PR ${pr}. Name one.`)
  return matches[0]
}

export const observeCommands = {
  status: command({
    description: 'Show the board',
    input: z.strictObject({ agents: field.agents.default([]) }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    hosts: { known: ({ agents }) => agents },
    prints: 'agents',
    run(core, { agents }, call) {
      for (const problem of core.fleet.problems) call.note(problem)
      return freshViews(core, core.fleet.namedOrAll(agents), call)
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
    run({ fleet, host }, { agent: name, lines }, call) {
      const agent = fleet.get(name)
      if (call.role === 'user') noteShown(agent)
      return host.text(agent.name, lines)
    },
  }),

  wait: command({
    description: 'Wait until agents are all in a state',
    input: z.strictObject({
      agents: field.agents.min(1),
      state: z
        .array(z.enum(AGENT_STATES))
        .min(1)
        .describe(`Any of ${AGENT_STATES.join(', ')}, separated by commas`),
      timeout: field.timeout,
    }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    prints: 'agents',
    run: async (core, { agents, state, timeout }, call) =>
      freshViews(core, await waitForStates(core.fleet, agents, state, call.within(timeout)), call),
  }),

  log: command({
    description: "Print an agent's conversation",
    input: history,
    positional: ['agent'],
    callers: 'anyone',
    readOnly: true,
    prints: 'text',
    run: ({ fleet }, { agent, last, full = false }, call) => conversationLog(fleet.get(agent), last, full, call),
  }),

  timeline: command({
    description: "Print an agent's history: prompts, tools, reactions, commits and its PR",
    input: history,
    positional: ['agent'],
    callers: 'anyone',
    readOnly: true,
    prints: 'timeline',
    run: (core, { agent, last, full = false }) => timeline(core, agent, last, full),
  }),

  events: command({
    description: 'Wait for changes of state and attention. The CLI goes on printing them, as JSON lines',
    input: z.strictObject({
      after: z.number().optional().describe('The cursor of the last reply, so that nothing is missed; by default, now'),
      agents: field.agents.optional().describe('Only about these agents'),
      timeout: field.timeout,
    }),
    callers: 'anyone',
    readOnly: true,
    hosts: 'here',
    prints: 'nothing',
    async run({ events, fleet, home, remotes }, { after = events.cursor, agents, timeout }, call) {
      // One that is archived may come back, and its removal may be yet to be read.
      const unknown = agents?.find((name) => !fleet.find(name) && !remotes.find(name) && !findShelf(home, name))
      if (unknown !== undefined) throw new Error(fleet.whyMissing(unknown))
      const names = agents?.map((name) => name.toLowerCase())
      const signal = call.within(timeout)
      const found = await events.after(
        after,
        ({ agent }) => agent !== call.agent && (names?.includes(agent.toLowerCase()) ?? true),
        signal,
      )
      if (found.length === 0 && call.agent) call.note(`Nothing has changed, and ${String(signal.reason)}.`)
      return { cursor: events.cursor, events: found }
    },
  }),

  attach: command({
    description: "Use an agent's live terminal in this one. Ctrl+\\ detaches",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'user',
    readOnly: true,
    prints: 'nothing',
    run({ fleet }, input) {
      const agent = fleet.get(input.agent)
      if (!agent.pid) throw new Error(`${agent.name} is not running. "muster resume ${agent.name}" starts it.`)
      return { terminal: agent.name }
    },
  }),

  open: command({
    description: 'Show an agent in the window, with the keyboard in its terminal',
    input: z.strictObject({ agent: field.agent.describe("The agent's name, or its PR as a URL or #number") }),
    positional: ['agent'],
    callers: 'managers',
    hosts: 'here',
    prints: 'nothing',
    async run(core, input) {
      const { fleet, clients, remotes } = core
      const { host } = splitName(input.agent)
      if (host) await remotes.get(host).isPrompt()
      const find = (): { name: string } | undefined =>
        fleet.find(input.agent) ?? remotes.find(input.agent) ?? agentOnPullRequest(core, input.agent)
      if (!find() && /^#?\d+$|\/pull\//.test(input.agent)) {
        await core.poller.refresh()
        if (!find()) throw new Error(`No agent has the PR ${input.agent}. "muster prs" lists them.`)
      }
      const { name } = find() ?? fleet.get(input.agent)
      return { agent: name, shown: clients.focus(name) }
    },
  }),

  seen: command({
    description: 'Clear the attention that a look deals with: a finished turn, a failure, a message',
    input: z.strictObject({ agents: field.agents.min(1), upTo: field.upTo }),
    positional: ['agents'],
    callers: 'user',
    prints: 'nothing',
    run: ({ fleet }, { agents, upTo }) =>
      agents.map((name) => {
        const agent = fleet.get(name)
        const at = Math.min(Date.now(), upTo ? Date.parse(upTo) : Infinity)
        if (allAttention(agent.assess()).some(({ since }) => Date.parse(since) <= at))
          agent.add({ kind: 'seen', at: Math.max(at, agent.knowledge.latest.seen?.at ?? 0) })
        return agentView(agent)
      }),
  }),
}
