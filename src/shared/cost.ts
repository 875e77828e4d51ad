import { formatUsd } from './text'

export interface Tokens {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
}

/** The share of a budget at which the user is warned. */
export const WARN_AT = 0.8

export const LIMIT_SCOPES = ['agent', 'project', 'day', 'turns'] as const

/** A budget or a role's `maxTurns` that is used up. */
export interface Overrun {
  scope: (typeof LIMIT_SCOPES)[number]
  /** In dollars, or in round trips. */
  limit: number
  /** What one action raises it to. */
  raiseTo: number
}

/** One window of a subscription's allowance. */
export interface QuotaWindow {
  minutes: number
  usedPercent: number
  resetsAt: string | null
}

export interface Cost {
  /** Null when a part has no price. */
  usd: number | null
  /** Of the parts that have one. */
  knownUsd: number
  tokens: Tokens
  /** A subscription pays for some of it, so this is what the API would have charged. */
  isEstimate: boolean
}

export const GROUPINGS = ['agent', 'subagent', 'task', 'project', 'day', 'model', 'pr'] as const
export type Grouping = (typeof GROUPINGS)[number]

export interface CostLine extends Cost {
  name: string
  detail: string
}

export interface CostReport {
  by: Grouping
  rows: CostLine[]
  total: Cost
  today: string
  /** Oldest first, and only those with any use. */
  days: CostLine[]
  /** All that was spent, for each PR that was merged or branch that was landed. */
  merged: { count: number; usd: number | null; knownUsd: number; targetUsd: number }
  budgets: { name: string; usd: number; spentUsd: number }[]
  quotas: (QuotaWindow & { program: string })[]
  /** The models that have no price. */
  unpriced: string[]
}

/** The local date, as 2026-06-30. */
export function dayOf(at: number): string {
  return new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 10)
}

/** That many days, ending with `last`. */
export function lastDays(count: number, last: string): string[] {
  return Array.from({ length: count }, (_, index) =>
    new Date(Date.parse(last) - (count - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  )
}

/** "+" marks a cost of which a further part is unknown. */
export function formatCost({ usd, knownUsd = 0, isEstimate }: Pick<Cost, 'usd'> & Partial<Cost>): string {
  if (usd === null && knownUsd === 0) return 'unknown'
  return `${isEstimate ? '~' : ''}${formatUsd(usd ?? knownUsd)}${usd === null ? '+' : ''}`
}

/** As it was set, also below a cent. */
export function formatBudget(usd: number): string {
  return usd === Number(usd.toFixed(2)) ? formatUsd(usd) : `$${usd}`
}

export function formatTokens(count: number): string {
  const power = count < 10_000 ? 0 : Math.min(Math.floor(Math.log10(count + 500) / 3), 3)
  return `${(count / 1000 ** power).toFixed(power > 1 ? 1 : 0)}${['', 'k', 'M', 'B'][power]}`
}

export const TOKEN_LABELS = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Cache write'],
] as const

export const GROUPING_LABELS: Record<Grouping, string> = {
  agent: 'Agent',
  subagent: 'Subagent',
  task: 'Task',
  project: 'Project',
  day: 'Day',
  model: 'Model',
  pr: 'Merged PR',
}

export function quotaName({ program, minutes }: CostReport['quotas'][number]): string {
  return `${program}, ${minutes % 1440 === 0 ? `${minutes / 1440}-day` : `${Math.round(minutes / 6) / 10}-hour`} quota`
}

export function describeTarget({ usd, knownUsd, targetUsd }: CostReport['merged']): string {
  return `${knownUsd > targetUsd ? 'over' : usd === null ? 'against' : 'within'} the ${formatBudget(targetUsd)} target`
}
