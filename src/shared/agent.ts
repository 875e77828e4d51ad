export const AGENT_STATES = ['queued', 'starting', 'working', 'blocked', 'idle', 'asleep', 'exited', 'unknown'] as const
export type AgentState = (typeof AGENT_STATES)[number]

/** Most urgent first. */
export const ATTENTION_REASONS = [
  'permission',
  'question',
  'login',
  'dialog',
  'failed',
  'message',
  'silent',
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

/** An agent as the window, the CLI and scripts see it. Times are ISO 8601. Unknown values are null. */
export interface AgentView {
  /** Also the id of its terminal. */
  name: string
  project: string
  program: string
  state: AgentState
  /** Most urgent first. */
  attention: Attention[]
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
  issue: null
  pr: null
  /** What the user should know about how it was set up. */
  notes: string[]
}

const ATTENTION_LABELS: Record<AttentionReason, string> = {
  permission: 'Needs permission',
  question: 'Asks',
  login: 'Needs a login',
  dialog: 'Has a dialog open',
  failed: 'Failed',
  message: 'Says',
  silent: 'Is silent',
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
