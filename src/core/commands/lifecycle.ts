import { z } from 'zod'
import { messageOf } from '../../shared/text'
import { resume } from '../agents/launch'
import { openShell } from '../agents/shells'
import { putToSleep } from '../agents/sleep'
import { spawnAgents } from '../agents/spawn'
import { resumeInTurn } from '../agents/start'
import { agentView } from '../agents/view'
import { windDown } from '../archive/wind-down'
import { name } from '../config/schema'
import type { IssueFilter } from '../issues/issue'
import { spawnFromIssues } from '../issues/spawn-issues'
import { endProcessTrees } from '../system/process-tree'
import { command } from './command'
import * as field from './fields'

const MAX_COUNT = 200

const whatRuns = {
  prompt: field.prompt.optional().describe('The first prompt'),
  program: z.string().min(1).optional().describe("What runs in the terminal; by default the project's"),
  model: field.argument.min(1).optional().describe('The model, as the program names it'),
}

function namesIssues({ issues, label, assignee }: IssueFilter & { issues: string[] }): boolean {
  return issues.length > 0 || label !== undefined || assignee !== undefined
}

export const lifecycleCommands = {
  spawn: command({
    description: 'Start agents, each with a branch, a worktree and a terminal',
    input: z
      .strictObject({
        project: field.project,
        issues: z
          .array(field.argument.max(500))
          .default([])
          .describe('One agent for each: the number or URL of a GitHub issue or PR, or a Linear key'),
        ...field.issueFilter,
        force: z.boolean().optional().describe('Also take issues that are closed or have an open PR'),
        name: name.optional().describe('Its name; with a count, the stem of their names'),
        ...whatRuns,
        role: z.string().min(1).optional().describe('A role, whose brief and limits it gets'),
        follow: z
          .string()
          .optional()
          .describe("With a role: review each of this agent's turns, read-only, in its folder"),
        permissionMode: field.permissionMode.optional(),
        budget: field.usd.optional().describe('The dollars at which each agent is interrupted'),
        count: z.int().min(1).max(MAX_COUNT).default(1).describe('How many'),
        branch: z.string().min(1).optional().describe("The new branch's name; by default the agent's"),
        here: z.boolean().optional().describe("Run in the project's own folder"),
        from: z.string().optional().describe("Start from this agent's current work, committed or not"),
        issue: field.issue
          .optional()
          .describe('An issue to record, with no lookup. The spawn is skipped if another agent has it'),
        host: field.host.describe('Start them on this host, or "local"; by default, where there is room'),
        command: z.array(field.argument).optional().describe('Any command line, in place of a program'),
      })
      .refine(
        ({ here, from, branch }) => !here || !(from ?? branch),
        '"here" makes no branch, so it cannot go with "from" or "branch"',
      )
      .refine(({ program, command }) => !program || !command?.length, 'Give a program or a command, not both')
      .refine(
        ({ follow, role, here, from, branch }) => !follow || (role && !(here ?? from ?? branch)),
        '"follow" needs a role, and makes no branch',
      )
      .refine(({ branch, count }) => !branch || count === 1, 'A branch can belong to one agent only')
      .refine(
        (input) => !namesIssues(input) || (input.count === 1 && !input.issue),
        'Each issue gets one agent, so issues cannot go with "count" or "issue"',
      )
      .refine(
        ({ issues, label, assignee, ...own }) =>
          !(own.name ?? own.branch) || (issues.length <= 1 && !label && !assignee),
        'A name or a branch fits one issue only',
      ),
    positional: ['project', 'issues'],
    rest: 'command',
    callers: 'managers',
    prints: 'agents',
    run: async (core, input, call) =>
      (await (namesIssues(input) ? spawnFromIssues : spawnAgents)(core, input, call)).map(agentView),
  }),

  adopt: command({
    description: 'Start an agent on a branch, a PR or a worktree that exists already',
    input: z.strictObject({
      project: field.project,
      target: field.argument.min(1).describe("A local or remote branch, a PR's number or URL, or a worktree's path"),
      name: name.optional().describe("The agent's name"),
      ...whatRuns,
    }),
    positional: ['project', 'target'],
    callers: 'user',
    prints: 'agents',
    run: async (core, input, call) => (await spawnAgents(core, { ...input, count: 1 }, call)).map(agentView),
  }),

  resume: command({
    description: 'Start agents that are queued, asleep or have exited, each in its own conversation',
    input: z
      .strictObject({
        agents: field.agents.default([]),
        all: z.boolean().optional().describe('Every agent that is asleep. Those that do not fit are queued'),
      })
      .refine(({ agents, all }) => agents.length > 0 !== Boolean(all), 'Name agents, or ask for all'),
    positional: ['agents'],
    callers: 'user',
    hosts: {},
    prints: 'agents',
    async run(core, { agents: names, all }, call) {
      const agents = all
        ? core.fleet.all.filter((agent) => agent.assess().state === 'asleep')
        : names.map((each) => core.fleet.get(each))
      const env = await call.environment()
      for (const agent of agents) {
        await (all ? resumeInTurn : resume)(core, agent, env).catch((error: unknown) =>
          call.fail(`${agent.name} was not resumed. ${messageOf(error)}`),
        )
      }
      return agents.map(agentView)
    },
  }),

  sleep: command({
    description: "End agents' programs, keeping their worktrees and conversations. A prompt or a resume wakes them",
    input: z.strictObject({ agents: field.agents.min(1) }),
    positional: ['agents'],
    callers: 'user',
    prints: 'agents',
    async run(core, { agents: names }) {
      const agents = names.map((each) => core.fleet.get(each))
      await core.fleet.turns.take(names, () => windDown(core, agents, { keepShells: true }))
      return agents.map(agentView)
    },
  }),

  shell: command({
    description: "Open a plain shell in an agent's worktree, as a pane of the window",
    input: z.strictObject({ agent: field.agent }),
    positional: ['agent'],
    callers: 'user',
    prints: 'nothing',
    run: async (core, { agent }, call) => openShell(core, agent, await call.environment()),
  }),

  'close-shell': command({
    description: 'End a shell, and what runs in it',
    input: z.strictObject({ terminal: z.string().describe("The shell's terminal") }),
    positional: ['terminal'],
    callers: 'user',
    prints: 'nothing',
    async run({ shells }, { terminal }) {
      const pid = shells.get(terminal)
      if (pid) await endProcessTrees([pid], () => false)
      return { terminal }
    },
  }),

  stop: command({
    description: 'Put all agents to sleep and end every Muster process',
    input: z.strictObject({}),
    callers: 'user',
    prints: 'nothing',
    async run(core) {
      await core.shutDown(() => putToSleep(core, core.fleet.all, [...core.shells.values()]))
      return core.fleet.all.map(agentView)
    },
  }),
}
