import { z } from 'zod'
import { AGENT_STATES, ATTENTION_REASONS, type AgentView } from '../../shared/agent'
import { PERMISSION_MODES, type Board, type ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { LIMIT_SCOPES } from '../../shared/cost'
import { PULL_GROUPS, type PullView } from '../../shared/pulls'
import type { TeamView } from '../../shared/teams'

const [text, number, flag] = [z.string(), z.number(), z.boolean()]
const [maybeText, maybeNumber, texts] = [text.nullable(), number.nullable(), z.array(text)]
const time = z.iso.datetime()
const name = text.regex(/^[^@/\p{C}]{1,200}$/u)
const link = z.url({ protocol: /^https?$/ })
const pullState = z.enum(['open', 'merged', 'closed'])

const attention = z.array(
  z.object({ reason: z.enum(ATTENTION_REASONS), detail: text, since: time, task: text.optional() }),
)

const agent: z.ZodType<AgentView> = z.object({
  name,
  host: z.null(),
  project: name.nullable(),
  duty: z.enum(['orchestrator', 'planner', 'reviewer']).nullable(),
  role: maybeText,
  team: z.object({ name: text, stage: text }).nullable(),
  follows: name.nullable(),
  program: text,
  state: z.enum(AGENT_STATES),
  attention,
  dialog: maybeText,
  request: z
    .object({
      id: text,
      tool: text,
      title: text,
      parts: z.array(z.object({ name: maybeText, text, isDiff: flag })),
      options: z.array(z.object({ label: text, description: text })),
    })
    .nullable(),
  snoozed: z.object({ until: time, attention }).nullable(),
  prompts: z.array(
    z.object({ id: text, text, command: flag, since: time, delivery: z.enum(['queued', 'unconfirmed', 'failed']) }),
  ),
  cutOff: flag,
  step: maybeText,
  worktree: text,
  inPlace: flag,
  branch: maybeText,
  start: z.object({ ref: text, commit: text }).nullable(),
  ports: z.object({ first: number, last: number }),
  pid: maybeNumber,
  exit: z.object({ code: number, signal: maybeNumber }).nullable(),
  model: maybeText,
  permissionMode: maybeText,
  skipsPermissions: flag,
  summary: maybeText,
  lastLine: maybeText,
  lastMessage: maybeText,
  conversationId: maybeText,
  createdAt: time,
  lastActivityAt: time.nullable(),
  costUsd: maybeNumber,
  costIsEstimate: flag,
  tokens: z.object({ input: number, output: number, cacheRead: number, cacheWrite: number }).nullable(),
  budgetUsd: maybeNumber,
  overBudget: z.object({ scope: z.enum(LIMIT_SCOPES), limit: number, raiseTo: number }).nullable(),
  subagents: z.array(
    z.object({
      id: text,
      type: maybeText,
      description: maybeText,
      team: maybeText,
      state: z.enum(['working', 'idle', 'done']),
      costUsd: maybeNumber,
    }),
  ),
  todos: z.array(z.object({ id: text, subject: text, status: text, owner: text.optional(), blockedBy: texts })),
  status: maybeText,
  issue: maybeText,
  pr: z.object({ number: number.catch(0), url: link.nullable().catch(null), state: pullState.nullable() }).nullable(),
  proof: z
    .object({ state: z.enum(['running', 'verified', 'failed', 'changed']), failing: texts, doubts: number })
    .nullable(),
  reactions: flag,
  warnings: texts,
  notes: texts,
})

const project: z.ZodType<ProjectView> = z.object({
  name,
  path: text,
  base: maybeText,
  github: maybeText,
  trust: flag.nullable(),
  permissionMode: z.enum(PERMISSION_MODES).nullable(),
  program: text,
  model: maybeText,
  setup: maybeText,
  checks: z.record(text, text).nullable(),
  reactions: flag,
  autoMerge: flag,
  autoCleanup: flag,
  reviewLoop: flag,
  reviewer: text,
  linearTeam: maybeText,
  moveTickets: flag,
  unapproved: maybeText,
})

const pull: z.ZodType<PullView> = z.object({
  project: name,
  agent: name.nullable(),
  repository: text,
  number,
  url: link,
  title: text,
  state: pullState,
  draft: flag,
  branch: text,
  base: text,
  head: text,
  createdAt: time,
  group: z.enum(PULL_GROUPS),
  reason: text,
  canMerge: flag,
  checks: z.object({
    state: z.enum(['none', 'pending', 'passed', 'failed', 'stopped']),
    total: number,
    passed: number,
    pending: number,
    failing: z.array(z.object({ name: text, url: maybeText, failsOnBase: flag })),
  }),
  review: z.enum(['approved', 'changes-requested', 'required']).nullable(),
  unresolvedThreads: number,
  conflicts: flag.nullable(),
  additions: number,
  deletions: number,
  files: number,
  autoMerge: flag,
  heldComments: z.array(z.object({ id: text, author: text, place: maybeText, text, url: text })),
  staleSince: time.nullable(),
})

const team: z.ZodType<TeamView> = z.object({
  project: name,
  name: text,
  running: flag,
  queue: text,
  attention,
  stages: z.array(z.object({ name: text, agents: z.array(name) })),
  tasks: z.array(
    z.object({
      id: text,
      project: name,
      team: text,
      title: text,
      stage: text,
      state: z.enum(['waiting', 'working', 'question', 'blocked', 'approval', 'done', 'cancelled']),
      agents: z.array(name),
      detail: maybeText,
      deadline: maybeText,
      branch: maybeText,
      file: maybeText,
      step: number,
    }),
  ),
})

/** The parts of its board that a host may give. Settings, and so shortcuts, are not among them. */
export type RemoteBoard = Pick<
  Board,
  'projects' | 'agents' | 'shells' | 'pulls' | 'hosts' | 'teams' | 'conflicts' | 'queue' | 'problems'
>

export const remoteBoard = z.object({
  projects: z.array(project),
  agents: z.array(agent),
  shells: z.array(z.object({ terminal: name, agent: name })),
  pulls: z.array(pull),
  hosts: z.array(
    z.object({ host: text, projects: z.array(name), checkedAt: time.nullable(), problem: maybeText, needsToken: flag }),
  ),
  teams: z.array(team),
  conflicts: z.array(
    z.object({
      project: name,
      agents: z.union([z.tuple([name]), z.tuple([name, name])]),
      base: maybeText,
      files: texts,
      overlaps: texts,
    }),
  ),
  queue: z.array(name),
  problems: texts,
}) satisfies z.ZodType<RemoteBoard>

export const remoteUpdate = remoteBoard.partial().extend({ agents: remoteBoard.shape.agents, names: z.array(name) })

/** A value is only ever shown, as text. */
export const remoteReply: z.ZodType<Reply> = z.object({
  value: z.unknown().default(null),
  notes: texts,
  failure: z.object({ kind: z.enum(['usage', 'failed']), message: text }).nullable(),
})
