import { z } from 'zod'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { agentView } from '../agents/view'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { command, type Call } from './command'
import * as field from './fields'

const MAX_REPORTS_A_SECOND = 20

const about = z.string().optional().describe('The agent, for a caller that is not one itself')
const line = z.string().transform((text) => oneLine(text))

/** When each agent's latest reports came. */
const reportedAt = new WeakMap<Agent, number[]>()

function countReport(agent: Agent): void {
  const now = performance.now()
  const recent = reportedAt.get(agent)?.filter((at) => now - at < 1000) ?? []
  if (recent.length >= MAX_REPORTS_A_SECOND)
    throw new Error(
      `${agent.name} may call "notify" and "update" ${MAX_REPORTS_A_SECOND} times a second, so this one was not recorded.`,
    )
  reportedAt.set(agent, [...recent, now])
}

/** An ordinary agent speaks for itself only. */
function speaker({ fleet }: Core, named: string | undefined, call: Call): Agent {
  const name = call.role === 'agent' ? call.agent : (named ?? call.agent)
  if (!name) throw new UsageError("MUSTER_AGENT is not set. Run this in an agent's terminal, or pass --agent.")
  const agent = fleet.get(name)
  if (named && fleet.find(named) !== agent) throw new Error(`${agent.name} may speak only for itself.`)
  countReport(agent)
  return agent
}

export const reportCommands = {
  notify: command({
    description: 'Call the user to the agent that runs this',
    input: z.strictObject({ text: z.string().trim().min(1).describe('What to tell the user'), agent: about }),
    positional: ['text'],
    callers: 'anyone',
    hosts: 'here',
    prints: 'nothing',
    run(core, input, call) {
      const agent = speaker(core, input.agent, call)
      if (agent.knowledge.latest.notice?.request !== call.id)
        agent.add({ kind: 'notice', at: Date.now(), text: oneLine(input.text), request: call.id })
      return agentView(agent)
    },
  }),

  update: command({
    description: 'Record what the agent that runs this is doing. An empty value takes back an earlier one',
    input: z
      .strictObject({
        summary: line.optional().describe('Its task, in a few words'),
        status: line.optional().describe('How far it has come, in a few words'),
        issue: field.issue.pipe(line).optional().describe('The issue that it works on'),
        pr: z
          .string()
          .regex(/^(#?\d{1,9}|https?:\/\/[!-~]+\/\d{1,9}|)$/, 'Must be a number, or a URL that ends in one')
          .optional()
          .describe('Its pull request, as a URL or a number'),
        branch: line.optional().describe('Its branch. The live branch wins, and a difference is shown as a warning'),
        agent: about,
      })
      .refine(
        (input) => Object.keys(input).some((key) => key !== 'agent'),
        'Give at least one of summary, status, issue, pr and branch',
      ),
    callers: 'anyone',
    hosts: 'here',
    prints: 'nothing',
    async run(core, { agent: named, ...said }, call) {
      const agent = speaker(core, named, call)
      agent.add({ kind: 'said', at: Date.now(), ...said })
      await agent.refresh()
      const view = agentView(agent)
      for (const warning of view.warnings) call.note(warning)
      return view
    },
  }),
}
