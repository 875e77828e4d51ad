export const AGENT_STATES = ['queued', 'starting', 'working', 'blocked', 'idle', 'asleep', 'exited', 'unknown'] as const
export type AgentState = (typeof AGENT_STATES)[number]

/** Most urgent first. */
export const ATTENTION_REASONS = [
  'permission',
  'question',
  'login',
  'dialog',
  'failed',
  'unconfirmed',
  'message',
  'pr',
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
}

export interface Tokens {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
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
  /** Null for the orchestrator. */
  project: string | null
  duty: 'orchestrator' | 'planner' | 'reviewer' | null
  program: string
  state: AgentState
  /** Most urgent first. */
  attention: Attention[]
  /** Names the dialog that is open, for `answer`. */
  dialog: string | null
  /** Prompts that wait to be sent, or that could not be confirmed or typed. Oldest first. */
  prompts: { id: string; text: string; command: boolean; since: string; delivery: Exclude<Delivery, 'delivered'> }[]
  /** It went to sleep in the middle of a turn. */
  cutOff: boolean
  /** What a working or starting agent is doing at this moment. */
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
  tokens: Tokens | null
  /** What it says of itself, through `update`. */
  status: string | null
  issue: string | null
  /** That of its live branch. Else the one that it says it has, whose state is null. */
  pr: { number: number; url: string | null; state: 'open' | 'merged' | 'closed' | null } | null
  /** Whether it gets automatic prompts. */
  reactions: boolean
  /** Where the worktree is not as Muster made it, or not as the agent says. */
  warnings: string[]
  /** What the user should know about how it was set up. */
  notes: string[]
}

const ATTENTION_LABELS: Record<AttentionReason, string> = {
  permission: 'Needs permission',
  question: 'Asks',
  login: 'Needs a login',
  dialog: 'Has a dialog open',
  failed: 'Failed',
  unconfirmed: 'Prompt unconfirmed',
  message: 'Says',
  pr: 'Needs you',
  unsent: 'Unsent',
  stale: 'Seems stuck',
  silent: 'Is silent',
  ready: 'Ready to merge',
  finished: 'Finished',
}

export function describeAttention({ reason, detail }: Attention): string {
  return detail ? `${ATTENTION_LABELS[reason]}: ${detail}` : ATTENTION_LABELS[reason]
}

function urgency({ attention: [first] }: AgentView): number {
  return first ? ATTENTION_REASONS.indexOf(first.reason) : ATTENTION_REASONS.length
}

/** Orders agents by how urgent their attention is, then by who has waited longest. */
export function byUrgency(a: AgentView, b: AgentView): number {
  return (
    urgency(a) - urgency(b) || Date.parse(a.attention[0]?.since ?? '') - Date.parse(b.attention[0]?.since ?? '') || 0
  )
}

export function agentsNeedingAttention(agents: AgentView[]): AgentView[] {
  return agents.filter((agent) => agent.attention.length > 0).sort(byUrgency)
}
