import { z } from 'zod'
import type { Receipt } from '../../shared/agent'
import { MERGE_METHODS, type PullView } from '../../shared/pulls'
import { formatAge } from '../../shared/text'
import { agentView } from '../agents/view'
import { workOf } from '../agents/work'
import { killAgents } from '../archive/kill'
import type { Core } from '../core'
import { failIfUntold } from '../prompts/tell'
import { forward, reactByHand } from '../pulls/by-hand'
import { findMerged } from '../pulls/cleanup'
import { createPull, draftPull } from '../pulls/create'
import { land } from '../pulls/land'
import { cancelAutoMerge, merge } from '../pulls/merge'
import type { Tracked } from '../pulls/pulls'
import { review } from '../pulls/review-loop'
import { pullView, pullViews } from '../pulls/view'
import { distinctPulls } from '../remote/pulls'
import { command, type Call } from './command'
import * as field from './fields'

const pr = z.string().describe("The PR's URL or #number, or its agent's name")

function noteProblems({ pulls }: Core, call: Call): void {
  for (const { problem, checkedAt } of pulls.hosts.values()) {
    const age = checkedAt && formatAge(checkedAt, Date.now())
    if (problem) call.note(`${problem}${age ? ` Last checked ${age === 'now' ? 'just now' : `${age} ago`}.` : ''}`)
  }
}

async function refresh(core: Core, call: Call): Promise<void> {
  await core.poller.refresh()
  noteProblems(core, call)
}

function getPull({ pulls }: Core, name: string): Tracked {
  const found = pulls.find(name)
  if (!found) throw new Error(`No PR is known for "${name}". "muster prs" lists them.`)
  return found
}

function viewOf(core: Core, tracked: Tracked): PullView {
  return pullView(core, tracked, core.pulls.owners().get(tracked.pull.id))
}

function noteShown({ pulls }: Core, views: PullView[], call: Call): PullView[] {
  if (call.role === 'user') for (const { url, head } of views) pulls.shown.set(url, head)
  return views
}

export const pullCommands = {
  prs: command({
    description: "List the agents' PRs and your other open ones, by what to do next",
    input: z.strictObject({ refresh: z.boolean().optional().describe('Ask GitHub first') }),
    callers: 'anyone',
    readOnly: true,
    hosts: { known: ({ pulls }) => pulls, join: (pulls) => distinctPulls(pulls as PullView[]) },
    prints: 'pulls',
    async run(core, input, call) {
      await (input.refresh ? core.poller.refresh() : core.poller.catchUp())
      noteProblems(core, call)
      const views = pullViews(core)
      // What strangers wrote reaches no agent, also not through its tools.
      return call.role === 'user'
        ? noteShown(core, views, call)
        : views.map((view) => ({ ...view, heldComments: view.heldComments.map((each) => ({ ...each, text: '' })) }))
    },
  }),

  'pr draft': command({
    description: "Suggest a title and description for an agent's PR",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'managers',
    readOnly: true,
    prints: 'fields',
    async run(core, input, call) {
      const agent = core.fleet.get(input.agent)
      return draftPull(agent, await workOf(core, agent, await call.environment()))
    },
  }),

  'pr create': command({
    description: "Push an agent's branch, and open a PR unless it has one",
    input: z.strictObject({
      agent: field.agent,
      title: z.string().trim().min(1).max(256).optional().describe('By default from its commit, issue or summary'),
      body: z.string().max(65_536).optional().describe('The description; by default from its commits and issue'),
      draft: z.boolean().optional().describe('Open it as a draft'),
    }),
    positional: ['agent'],
    callers: 'managers',
    prints: 'pulls',
    async run(core, { agent, ...wishes }, call) {
      const context = { env: await call.environment(), note: call.note, byUser: call.role === 'user' }
      const view = viewOf(core, await createPull(core, core.fleet.get(agent), wishes, context))
      noteShown(core, [view], call)
      return view
    },
  }),

  merge: command({
    description: 'Merge a PR, if its head is still the commit that you saw',
    input: z.strictObject({
      pr,
      commit: z
        .string()
        .regex(/^[\da-f]{7,64}$/, "Must be a commit's id, or its first 7 characters or more")
        .optional()
        .describe('That commit; by default the one that "prs" showed last'),
      auto: z.boolean().optional().describe('Merge it once it is ready. --no-auto cancels that'),
      method: z
        .enum(MERGE_METHODS)
        .optional()
        .describe(`One of ${MERGE_METHODS.join(', ')}; by default your usual one`),
      anyway: z.boolean().optional().describe('Merge although a check, review or thread is outstanding'),
    }),
    positional: ['pr'],
    callers: 'user',
    prints: 'pulls',
    async run(core, input, call) {
      await refresh(core, call)
      const tracked = getPull(core, input.pr)
      const { id, url, head, number } = tracked.pull
      const commit = input.commit ?? core.pulls.shown.get(url)
      if (input.auto === false) await cancelAutoMerge(core, tracked)
      else if (!commit)
        throw new Error(`Look at #${number} with "muster prs" first, or pass --commit ${head.slice(0, 7)}.`)
      else if (tracked.isStale && !input.anyway) throw new Error(`#${number} could not be read, so it was not merged.`)
      else await merge(core, tracked, { ...input, commit })
      const agent = core.pulls.owners().get(id)
      if (agent?.assess().attention.some(({ reason }) => reason === 'finished' || reason === 'ready'))
        agent.add({ kind: 'seen', at: Date.now() })
      await core.poller.refresh()
      return viewOf(core, core.pulls.tracked.get(id) ?? tracked)
    },
  }),

  land: command({
    description: "Merge an agent's branch into the local base, with no PR. Your uncommitted edits stay as they are",
    input: z.strictObject({ agent: field.agent, squash: z.boolean().optional().describe('As one commit') }),
    positional: ['agent'],
    callers: 'user',
    prints: 'text',
    run: (core, { agent, squash = false }, call) => land(core, core.fleet.get(agent), squash, call),
  }),

  cleanup: command({
    description: 'Archive each idle agent whose work is all merged',
    input: z.strictObject({ dryRun: z.boolean().optional().describe('Only list them') }),
    callers: 'managers',
    hosts: { onlyLists: ({ dryRun }) => dryRun === true },
    prints: 'killed',
    async run(core, { dryRun }, call) {
      await refresh(core, call)
      const workers = core.fleet.all.filter(({ record }) => !record.duty)
      const merged = await findMerged(core, workers, call.note)
      if (dryRun) return merged.map(agentView)
      const names = merged.map(({ name }) => name)
      return killAgents(core, names, call)
    },
  }),

  'review-check': command({
    description:
      'Send agents their failed checks, review comments and conflicts now, whatever the settings and the cap',
    input: z.strictObject({
      agents: field.agents.default([]).describe('Only these, and also what they were sent before'),
    }),
    positional: ['agents'],
    callers: 'managers',
    patient: true,
    hosts: {},
    prints: 'receipts',
    async run(core, { agents }, call) {
      const named = agents.map((name) => core.fleet.get(name))
      const sending: Promise<Receipt>[] = []
      await core.poller.refresh(async () => void sending.push(...(await reactByHand(core, named, call))))
      noteProblems(core, call)
      if (sending.length === 0) call.note('There is nothing to send.')
      return (await Promise.all(sending)).map((receipt) => failIfUntold(receipt, call))
    },
  }),

  forward: command({
    description: "Send comments that wait for your decision to the PR's agent",
    input: z.strictObject({
      pr,
      comments: z.array(z.string()).min(1).describe('Their ids, from "prs"'),
      dismiss: z.boolean().optional().describe('Send nothing, and stop showing them'),
    }),
    positional: ['pr', 'comments'],
    callers: 'user',
    patient: true,
    prints: 'receipts',
    async run(core, { pr: name, comments, dismiss = false }, call) {
      const receipts = await forward(core, getPull(core, name), comments, dismiss, call)
      core.poller.soon()
      return receipts.map((receipt) => failIfUntold(receipt, call))
    },
  }),

  reactions: command({
    description: "Switch an agent's automatic prompts on or off",
    input: z.strictObject({
      agent: field.agent,
      setting: z.enum(['on', 'off', 'project']).describe('on, off, or project to follow the project'),
    }),
    positional: ['agent', 'setting'],
    callers: 'user',
    prints: 'nothing',
    run({ fleet, poller }, { agent: name, setting }) {
      const agent = fleet.get(name)
      agent.add({ kind: 'reactions', at: Date.now(), on: setting === 'project' ? null : setting === 'on' })
      poller.soon()
      return agentView(agent)
    },
  }),

  review: command({
    description: "Have a second program review an agent's changes, and send the agent its findings",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'user',
    patient: true,
    prints: 'fields',
    async run(core, { agent }, call) {
      const outcome = await review(core, core.fleet.get(agent), true)
      if (outcome.verdict === 'failed') call.fail(`The review failed: ${outcome.text}`)
      return outcome
    },
  }),
}
