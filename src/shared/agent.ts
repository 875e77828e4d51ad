import type { Overrun, Tokens } from './cost'
import type { Proof } from './foresight'

export const AGENT_STATES = ['queued', 'starting', 'working', 'blocked', 'idle', 'asleep', 'exited', 'unknown'] as const
export type AgentState = (typeof AGENT_STATES)[number]

/** Of one agent's reasons, the earliest here leads. */
export const ATTENTION_REASONS = [
  'permission',
  'question',
  'login',
  'dialog',
  'over-budget',
  'task',
  'limit',
  'looping',
  'failed',
  'checks',
  'unconfirmed',
  'budget',
  'message',
  'pr',
  'conflict',
  'unsent',
  'stale',
  'silent',
  'ready',
  'finished',
] as const
export type AttentionReason = (typeof ATTENTION_REASONS)[number]

/** A reason why an agent needs the user now. `reason` and `since` together identify it. */
export interface Attention {
  reason: AttentionReason
  /** One line of plain text, from the agent. */
  detail: string
  since: string
  /** The id of the task that it is about. */
  task?: string
}

/** All that an open dialog asks, from the program's own records. Invisible characters are spelt out. */
export interface Request {
  /** The same only for the same tool and the same whole input, with paths relative to each worktree. */
  id: string
  tool: string
  /** For a permission, one line. For a question, all of it. */
  title: string
  /** The whole input. A part with no name is the command or the edit itself. */
  parts: { name: string | null; text: string; isDiff: boolean }[]
  options: { label: string; description: string }[]
}

/** One that the program itself has started. */
export interface Subagent {
  id: string
  /** For a teammate, its name. */
  type: string | null
  description: string | null
  /** The program's own team that it belongs to. */
  team: string | null
  /** A teammate between turns is idle. */
  state: 'working' | 'idle' | 'done'
  costUsd: number | null
}

/** An item of the program's own task list. */
export interface Todo {
  id: string
  subject: string
  status: string
  owner?: string
  blockedBy: string[]
}

export interface Exit {
  code: number
  signal: number | null
}

export type Delivery = 'delivered' | 'queued' | 'unconfirmed' | 'failed'

export interface Receipt {
  agent: string
  /** The prompt's id. */
  id: string
  delivery: Delivery
  /** Why it is not `delivered`. */
  detail: string | null
  /** Only when the sender waited. */
  reply?: string | null
}

/** A change that scripts can act on. `cursor` only ever grows. */
export type FleetEvent = { cursor: number; at: string; agent: string; project: string | null } & (
  | { event: 'added' | 'removed' }
  | { event: 'state'; state: AgentState; from: AgentState | null }
  | { event: 'attention'; reason: AttentionReason; detail: string }
)

/** An agent as the window, the CLI and scripts see it. Times are ISO 8601. Unknown values are null. */
export interface AgentView {
  /** Also the id of its terminal. */
  name: string
  /** Null on this machine. */
  host: string | null
  /** Null for the orchestrator. */
  project: string | null
  duty: 'orchestrator' | 'planner' | 'reviewer' | null
  role: string | null
  /** Its team and stage, and the agent whose turns it reviews. */
  team: { name: string; stage: string } | null
  follows: string | null
  program: string
  state: AgentState
  /** Most urgent first. */
  attention: Attention[]
  /** Names the dialog that is open, for `answer`. */
  dialog: string | null
  /** Null unless the program's records say beyond doubt what that dialog is for. */
  request: Request | null
  /** What the user has put off. `attention` is empty meanwhile. */
  snoozed: { until: string; attention: Attention[] } | null
  /** Prompts that wait to be sent, or that could not be confirmed or typed. Oldest first. */
  prompts: { id: string; text: string; command: boolean; since: string; delivery: Exclude<Delivery, 'delivered'> }[]
  /** It went to sleep in the middle of a turn. */
  cutOff: boolean
  /** What a working or starting agent is doing at this moment, or why it is queued. */
  step: string | null
  worktree: string
  /** True when it runs in the project's own folder. */
  inPlace: boolean
  branch: string | null
  /** Where its branch started. */
  start: { ref: string; commit: string } | null
  ports: { first: number; last: number }
  pid: number | null
  exit: Exit | null
  model: string | null
  permissionMode: string | null
  skipsPermissions: boolean
  summary: string | null
  lastLine: string | null
  lastMessage: string | null
  conversationId: string | null
  createdAt: string
  lastActivityAt: string | null
  costUsd: number | null
  /** A subscription pays, so `costUsd` is what the API would have charged. */
  costIsEstimate: boolean
  tokens: Tokens | null
  budgetUsd: number | null
  /** The limit that holds it. */
  overBudget: Overrun | null
  /** The latest, oldest first. */
  subagents: Subagent[]
  todos: Todo[]
  /** What it says of itself, through `update`. */
  status: string | null
  issue: string | null
  /** That of its live branch. Else the one that it says it has, whose state is null. */
  pr: { number: number; url: string | null; state: 'open' | 'merged' | 'closed' | null } | null
  /** Null until its project's checks have run on its files. */
  proof: Proof | null
  /** Whether it gets automatic prompts. */
  reactions: boolean
  /** Where the worktree is not as Muster made it, or not as the agent says. */
  warnings: string[]
  /** What the user should know about how it was set up. */
  notes: string[]
}

/** What dealing with a reason unblocks, most first. */
const STAKES = ['turn', 'trouble', 'merge', 'proven', 'result'] as const

interface AttentionKind {
  label: string
  stake: (typeof STAKES)[number]
  /** A look does not clear it. */
  stays?: true
}

export const ATTENTION_KINDS: Record<AttentionReason, AttentionKind> = {
  permission: { label: 'Needs permission', stake: 'turn', stays: true },
  question: { label: 'Asks', stake: 'turn', stays: true },
  login: { label: 'Needs a login', stake: 'turn', stays: true },
  dialog: { label: 'Has a dialog open', stake: 'turn', stays: true },
  'over-budget': { label: 'Over budget', stake: 'turn', stays: true },
  task: { label: 'Task', stake: 'turn', stays: true },
  limit: { label: 'Usage limit', stake: 'trouble' },
  looping: { label: 'Going in circles', stake: 'trouble' },
  failed: { label: 'Failed', stake: 'trouble' },
  checks: { label: 'Checks fail', stake: 'trouble' },
  unconfirmed: { label: 'Prompt unconfirmed', stake: 'trouble' },
  budget: { label: 'Budget', stake: 'trouble' },
  message: { label: 'Says', stake: 'trouble' },
  pr: { label: 'Needs you', stake: 'trouble' },
  conflict: { label: 'Would conflict', stake: 'trouble' },
  unsent: { label: 'Unsent', stake: 'trouble', stays: true },
  stale: { label: 'Seems stuck', stake: 'trouble' },
  silent: { label: 'Is silent', stake: 'trouble' },
  ready: { label: 'Ready to merge', stake: 'merge' },
  finished: { label: 'Finished', stake: 'result' },
}

export function describeAttention({ reason, detail }: Attention): string {
  const { label } = ATTENTION_KINDS[reason]
  return detail ? `${label}: ${detail}` : label
}

export function describeSubagent({ type, team, description }: Subagent): string {
  return `${type ?? 'subagent'}${team ? ' (teammate)' : ''}${description ? `: ${description}` : ''}`
}

export function describeTodos({ todos }: AgentView): string | null {
  const done = todos.filter(({ status }) => status === 'completed')
  return todos.length > 0 ? `${done.length} of ${todos.length} tasks done` : null
}

export function attentionKey({ reason, since }: Attention): string {
  return `${reason} ${since}`
}

/** Snoozed or not. */
export function allAttention({ attention, snoozed }: Pick<AgentView, 'attention' | 'snoozed'>): Attention[] {
  return snoozed?.attention ?? attention
}

/** An agent, or a team that has no agent to call for it. */
export type Caller = Pick<AgentView, 'name' | 'attention'> &
  Partial<Pick<AgentView, 'proof' | 'request' | 'overBudget'>>

function stakeOf({ attention: [first], proof }: Caller): number {
  if (first?.reason === 'finished' && proof?.state === 'verified') return STAKES.indexOf('proven')
  return first ? STAKES.indexOf(ATTENTION_KINDS[first.reason].stake) : STAKES.length
}

/** Orders agents by what is at stake, then by who has waited longest. */
export function byUrgency(a: Caller, b: Caller): number {
  return (
    stakeOf(a) - stakeOf(b) || Date.parse(a.attention[0]?.since ?? '') - Date.parse(b.attention[0]?.since ?? '') || 0
  )
}

/** Agents that one decision serves. */
export type Group<Member = AgentView> = [Member, ...Member[]]

/** The one ranking: by what is at stake, then by how many agents a decision frees, then by the longest wait. */
export function groupsNeedingAttention<Member extends Caller>(agents: Member[]): Group<Member>[] {
  const groups = new Map<string | Member, Group<Member>>()
  for (const agent of agents.filter(({ attention }) => attention.length > 0).sort(byUrgency)) {
    const { reason, detail } = agent.attention[0] ?? {}
    const isShared = reason === 'over-budget' && ['project', 'day'].includes(agent.overBudget?.scope ?? '')
    const key = (reason === 'permission' && agent.request?.id) || (isShared && detail) || agent
    const others = groups.get(key)
    groups.set(key, others ? [...others, agent] : [agent])
  }
  return [...groups.values()].sort((a, b) => stakeOf(a[0]) - stakeOf(b[0]) || b.length - a.length)
}

export function agentsNeedingAttention<Member extends Caller>(agents: Member[]): Member[] {
  return groupsNeedingAttention(agents).flat()
}
