import { z } from 'zod'
import { allAttention, attentionKey, type AgentView } from '../../shared/agent'
import { inboxOf, type InboxEntry } from '../../shared/inbox'
import { agentView } from '../agents/view'
import { describeBoard } from '../board'
import { command } from './command'
import * as field from './fields'

const REMEMBERED = 500
const WEEK_IN_MINUTES = 10_080

/** The dialogs that `inbox` has listed, as they were then, by the entry's id. */
const listed = new Map<string, InboxEntry>()

export const inboxCommands = {
  inbox: command({
    description: 'List what needs the user, most urgent first, with identical permissions as one entry',
    input: z.strictObject({}),
    callers: 'managers',
    readOnly: true,
    prints: 'inbox',
    async run(core, _input, call) {
      const { value: agents, notes, failure } = await call.ask('status', {}, 'status')
      if (failure) call.fail(failure.message)
      for (const note of notes) call.note(note)
      const { pulls, teams } = describeBoard(core)
      const entries = inboxOf((agents ?? []) as AgentView[], pulls, teams)
      for (const entry of entries) {
        if (entry.agents[0]?.dialog) listed.set(entry.id, entry)
        if (entry.pull && call.role === 'user') core.pulls.shown.set(entry.pull.url, entry.pull.head)
      }
      for (const id of [...listed.keys()].slice(0, -REMEMBERED)) listed.delete(id)
      return entries
    },
  }),

  decide: command({
    description: 'Answer an entry of the inbox, for each agent that it listed and whose dialog is still the same',
    input: z.strictObject({
      entry: z.string().describe('The id that "inbox" gave it'),
      answer: field.prompt.trim().min(1).describe('"allow" or "deny"; for a question, an option or your own words'),
    }),
    positional: ['entry', 'answer'],
    callers: 'user',
    prints: 'agents',
    async run(core, { entry: id, answer }, call) {
      const agents = [...core.fleet.all.map(agentView), ...core.remotes.each('agents')]
      const entry = listed.get(id) ?? inboxOf(agents, []).find((each) => each.id === id)
      if (!entry) throw new Error(`No entry ${id} has a dialog to answer. "muster inbox" lists them.`)
      const answered = entry.agents.map(async ({ name, dialog }) => {
        const { value, failure } = dialog
          ? await call.ask('answer', { agent: name, answer, dialog, request: entry.request?.id }, name)
          : { value: null, failure: { message: `${name} had no dialog open. Nothing was answered.` } }
        if (failure) call.fail(failure.message)
        return (value ?? []) as AgentView | []
      })
      return (await Promise.all(answered)).flat()
    },
  }),

  snooze: command({
    description: 'Put off what agents need you for. It comes back after that time, or with anything new',
    input: z.strictObject({
      agents: field.agents.min(1),
      minutes: z.number().min(0).max(WEEK_IN_MINUTES).default(15).describe('For how long; 0 brings it back now'),
      upTo: field.upTo,
    }),
    positional: ['agents'],
    callers: 'user',
    prints: 'agents',
    run: ({ fleet }, { agents, minutes, upTo }, call) =>
      agents
        .map((name) => fleet.get(name))
        .map((agent) => {
          const keys = allAttention(agent.assess())
            .filter(({ since }) => !upTo || Date.parse(since) <= Date.parse(upTo))
            .map(attentionKey)
          const at = Date.now()
          if (keys.length > 0) agent.add({ kind: 'snoozed', at, until: at + Math.round(minutes * 60_000), keys })
          else call.note(`${agent.name} has nothing to snooze.`)
          return agentView(agent)
        }),
  }),
}
