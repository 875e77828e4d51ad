import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { ConflictInFull } from '../../shared/foresight'
import { resume } from '../agents/launch'
import { agentView } from '../agents/view'
import { until } from '../agents/wait'
import { interruptTurn, windDown } from '../archive/wind-down'
import { inOrder, roomFor } from '../capacity/admit'
import { measure, measured } from '../capacity/measure'
import { snapshotOf } from '../diff/snapshots'
import { UsageError } from '../errors'
import { findProject, worktreeSettingsOf } from '../projects/project'
import { failIfUntold, tell } from '../prompts/tell'
import { suggestChecks } from '../proof/checks'
import { prove } from '../proof/prove'
import { evidenceOf } from '../proof/state'
import { describeBase, describeRival, hasLanded, landedPrompt } from '../radar/advice'
import { hunksOf } from '../radar/footprint'
import { landingOrder } from '../radar/order'
import { conflictOf } from '../radar/radar'
import { fetchAndSweep } from '../radar/sweep'
import { command } from './command'
import * as field from './fields'

// CPU is the time used between two looks.
const CPU_SAMPLE_MS = 300
const SAMPLE_LASTS_MS = 10_000
const STOPS_WITHIN_MS = 15_000
const RETHINK = 'Stop repeating that. Say what you have learnt, then try another way or ask me.'

export const foresightCommands = {
  conflicts: command({
    description: 'List the work that would not merge, between agents or with the base, committed or not',
    input: z.strictObject({
      agents: field.agents.default([]).describe('Only the conflicts of these, after a fresh look at them alone'),
      all: z.boolean().optional().describe('Also the pairs that change the same file and still merge'),
    }),
    positional: ['agents'],
    callers: 'anyone',
    readOnly: true,
    hosts: {},
    prints: 'conflicts',
    async run(core, { agents, all }, call): Promise<ConflictInFull[]> {
      await fetchAndSweep(core, core.fleet.namedOrAll(agents), call)
      const names = agents.map((name) => core.fleet.get(name).name)
      const meetings = [...core.radars.values()]
        .flatMap((radar) => radar.meetings)
        .filter(
          (each) =>
            (all || each.files.length > 0) && (names.length === 0 || each.agents.some((name) => names.includes(name))),
        )
      return Promise.all(
        meetings.map(async (each) => ({
          ...conflictOf(each),
          hunks: await hunksOf(each.repo, each.trial, each.files, each.names),
        })),
      )
    },
  }),

  'landing-order': command({
    description: "Suggest the order of landing in which the fewest agents' work needs an update",
    input: z.strictObject({}),
    callers: 'anyone',
    readOnly: true,
    hosts: {},
    prints: 'landings',
    async run(core, _, call) {
      await fetchAndSweep(core, core.fleet.all, call)
      return [...core.radars.values()].flatMap(({ project, sides, meetings }) =>
        landingOrder(
          project,
          [...sides.values()].flatMap(({ name, touched }) => (touched.size > 0 ? name : [])),
          meetings,
        ),
      )
    },
  }),

  reconcile: command({
    description:
      'Tell an agent what another has changed in their shared files. With no other, tell it to merge the base',
    input: z.strictObject({
      agent: field.agent,
      other: z.string().optional().describe('The other agent'),
      after: z.boolean().optional().describe('Say nothing now, and have it update once the other has landed'),
    }),
    positional: ['agent', 'other'],
    callers: 'managers',
    patient: true,
    prints: 'receipts',
    async run(core, input, call) {
      const agent = core.fleet.get(input.agent)
      const other = input.other ? core.fleet.get(input.other) : null
      const { base = 'base' } = findProject(core.config.current, agent.record.project ?? '')
      if (other === agent || (input.after && !other)) throw new UsageError('Name another agent.')
      if (other && other.record.project !== agent.record.project)
        throw new UsageError(`${agent.name} and ${other.name} are in different projects.`)
      await fetchAndSweep(core, [agent, other ?? agent], call)
      if (other && input.after && !hasLanded(core, other)) {
        agent.add({ kind: 'awaits', at: Date.now(), agent: other.name })
        call.note(`${agent.name} will be told to update once ${other.name} has landed.`)
        return []
      }
      const text = !other
        ? describeBase(core, agent, base)
        : input.after
          ? landedPrompt(base, other)
          : await describeRival(core, agent, other)
      return [failIfUntold(await tell(core, agent, { text }, call), call)]
    },
  }),

  checks: command({
    description: "Show a project's checks, and those that its files suggest",
    input: z.strictObject({ project: field.project }),
    positional: ['project'],
    callers: 'managers',
    readOnly: true,
    prints: 'checks',
    run({ config: { current } }, input, call) {
      const project = findProject(current, input.project)
      const { checks = {} } = worktreeSettingsOf(current, project)
      const suggested = suggestChecks(project.path)
      if (Object.keys(checks).length === 0 && Object.keys(suggested).length > 0)
        call.note(`To use these: muster config set projects.${project.name}.checks '${JSON.stringify(suggested)}'`)
      return { checks, suggested }
    },
  }),

  proof: command({
    description: "Show what the project's checks say of an agent's files as they are now",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'anyone',
    readOnly: true,
    prints: 'evidence',
    async run(core, input) {
      const agent = core.fleet.get(input.agent)
      if (agent.knowledge.latest.proof) await snapshotOf(core, agent)
      return evidenceOf(agent.knowledge, agent.isBeingChecked)
    },
  }),

  verify: command({
    description: "Run the project's checks on an agent's files now",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'managers',
    patient: true,
    prints: 'evidence',
    async run(core, input, call) {
      const agent = core.fleet.get(input.agent)
      await prove(core, agent, true)
      const evidence = evidenceOf(agent.knowledge, false)
      if (evidence.state !== 'verified') call.fail(`${agent.name} is not verified.`)
      return evidence
    },
  }),

  unstick: command({
    description: 'Deal with an agent that is going nowhere',
    input: z.strictObject({
      agent: field.agent,
      how: z
        .enum(['nudge', 'interrupt', 'restart'])
        .describe('nudge it with the evidence, interrupt it, or restart it on a stronger model'),
      model: field.argument.min(1).optional().describe('For a restart; by default "strongerModels" in config.yaml'),
    }),
    positional: ['agent', 'how'],
    callers: 'managers',
    prints: 'agents',
    async run(core, { agent: name, how, model: given }, call) {
      const agent = core.fleet.get(name)
      if (agent.assess().state === 'queued') throw new Error(`${agent.name} is queued, so it is not stuck.`)
      const evidence = agent.loop()?.text
      const text = `You seem to be going in circles${evidence ? `: ${evidence}` : ''}. ${RETHINK}`
      if (how === 'interrupt') {
        await interruptTurn(core, agent)
        const hasStopped = (): boolean => agent.assess().readiness !== 'in-turn'
        if (!(await until(core.fleet, hasStopped, AbortSignal.timeout(STOPS_WITHIN_MS))))
          call.fail(`${agent.name} has not stopped yet. Look at its terminal.`)
      } else if (how === 'nudge') failIfUntold(await tell(core, agent, { text, interrupt: true }, call), call)
      else if (!agent.knowledge.prompts.get(call.id)) {
        const model = given ?? core.config.current.strongerModels[agent.record.program]
        if (!model || !agent.program.reportsState)
          throw new UsageError(`Muster knows no stronger model for ${agent.record.program}. Name one.`)
        await core.fleet.turns.take([agent.name], () => windDown(core, [agent], { keepShells: true }))
        agent.add({ kind: 'model', at: Date.now(), model })
        await resume(core, agent, await call.environment())
        failIfUntold(await tell(core, agent, { text }, call), call)
      }
      return agentView(agent)
    },
  }),

  queue: command({
    description: 'List the agents that wait for room, in order. "resume" starts one anyway',
    input: z.strictObject({
      first: field.agents.optional().describe('Move these to the front'),
      last: field.agents.optional().describe('Move these to the end'),
    }),
    callers: 'managers',
    hosts: { onlyLists: ({ first, last }) => !first && !last },
    prints: 'queue',
    run({ fleet }, { first = [], last = [] }) {
      const ranks = inOrder(fleet.all).map(({ knowledge }) => knowledge.latest.queued?.rank ?? 0)
      const moves = [
        ...first.map((name, place) => [name, Math.min(...ranks) - first.length + place] as const),
        ...last.map((name, place) => [name, Math.max(...ranks, Date.now()) + 1 + place] as const),
      ].map(([name, rank]) => {
        const agent = fleet.get(name)
        const { queued } = agent.knowledge.latest
        if (!queued) throw new Error(`${agent.name} is not in the queue.`)
        return () => agent.add({ ...queued, at: Date.now(), rank })
      })
      for (const move of moves) move()
      return inOrder(fleet.all).map(agentView)
    },
  }),

  room: command({
    description: "Count how many more of a project's agents would start at once, on its machine",
    input: z.strictObject({
      project: field.project,
      program: z.string().optional().describe("By default the project's"),
      upTo: z.int().min(1).max(1000).default(200).describe('Count no further'),
    }),
    positional: ['project'],
    callers: 'managers',
    readOnly: true,
    prints: 'text',
    run(core, { project, program, upTo }) {
      const { current } = core.config
      return roomFor(core, program ?? findProject(current, project).program ?? current.program, upTo)
    },
  }),

  top: command({
    description: "Show each running agent's memory and CPU, with all that it has started",
    input: z.strictObject({}),
    callers: 'anyone',
    readOnly: true,
    hosts: {},
    prints: 'usage',
    async run({ fleet }) {
      if (fleet.all.some((agent) => agent.pid && Date.now() - (measured(agent)?.at ?? 0) > SAMPLE_LASTS_MS)) {
        await measure(fleet.all)
        await sleep(CPU_SAMPLE_MS)
      }
      return (await measure(fleet.all)).sort((a, b) => b.bytes - a.bytes)
    },
  }),
}
