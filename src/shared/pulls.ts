/** What to do next, in the order shown. `other` holds the user's open PRs that have no agent. */
export const PULL_GROUPS = ['ready', 'needs-you', 'fixing', 'waiting', 'merged', 'other'] as const
export type PullGroup = (typeof PULL_GROUPS)[number]

export const PULL_GROUP_LABELS: Record<PullGroup, string> = {
  ready: 'Ready to merge',
  'needs-you': 'Needs you',
  fixing: 'Agent is fixing',
  waiting: 'Waiting for CI or review',
  merged: 'Merged',
  other: 'Your other PRs',
}

export const MERGE_METHODS = ['squash', 'merge', 'rebase'] as const
export type MergeMethod = (typeof MERGE_METHODS)[number]

export interface Checks {
  /** `stopped`: none failed or runs, but one was cancelled or awaits approval. */
  state: 'none' | 'pending' | 'passed' | 'failed' | 'stopped'
  total: number
  passed: number
  pending: number
  /** Failed or stopped. */
  failing: { name: string; url: string | null; failsOnBase: boolean }[]
}

/** Text on a PR that reaches the agent only when the user forwards it. */
export interface HeldComment {
  id: string
  author: string
  /** As `path:line`, for a comment on the code. */
  place: string | null
  /** As the agent would get it. */
  text: string
  url: string
}

/** A pull request as the window, the CLI and scripts see it. All text in it is from outside. */
export interface PullView {
  project: string
  agent: string | null
  /** As OWNER/REPO. */
  repository: string
  number: number
  url: string
  title: string
  state: 'open' | 'merged' | 'closed'
  draft: boolean
  branch: string
  base: string
  /** The commit to pass to `merge`. */
  head: string
  createdAt: string
  group: PullGroup
  /** Why it is in that group, in one line. */
  reason: string
  /** Nothing stands between it and a merge. */
  canMerge: boolean
  checks: Checks
  review: 'approved' | 'changes-requested' | 'required' | null
  unresolvedThreads: number
  /** Null while GitHub works it out. */
  conflicts: boolean | null
  additions: number
  deletions: number
  files: number
  /** It merges by itself once it can, or is in the merge queue. */
  autoMerge: boolean
  heldComments: HeldComment[]
  /** Null while it is up to date. Otherwise when it was last read. */
  staleSince: string | null
}

/** How the link to one GitHub host stands. */
export interface HostStatus {
  host: string
  projects: string[]
  checkedAt: string | null
  /** Why the last poll failed, whole or in part, with the remedy. */
  problem: string | null
  /** There is no token, or GitHub refuses it. `connect` mends that. */
  needsToken: boolean
}

/** An open GitHub issue or Linear ticket. */
export interface IssueView {
  /** What `spawn` takes: 299, or INT-1234. */
  key: string
  source: 'github' | 'linear'
  title: string
  url: string
  labels: string[]
  assignees: string[]
  updatedAt: string
  /** An agent's name, or an open PR as #number. */
  takenBy: string | null
}

const REVIEW_WORDS = { approved: 'approved', 'changes-requested': 'changes requested', required: 'review required' }

export function describeChecks({ state, total, passed, failing }: Checks): string {
  if (state === 'none') return 'no checks'
  if (state === 'passed' || state === 'pending')
    return `${passed}/${total} checks${state === 'passed' ? ' passed' : ''}`
  return `${state}: ${failing.map(({ name }) => name).join(', ')}`
}

/** All that is known of it, in a few words each. */
export function describePull(pull: PullView): string[] {
  return [
    pull.draft && 'draft',
    describeChecks(pull.checks),
    pull.review && REVIEW_WORDS[pull.review],
    pull.unresolvedThreads > 0 && `${pull.unresolvedThreads} unresolved`,
    pull.conflicts && 'conflicts',
    pull.autoMerge && 'auto-merge is on',
    `+${pull.additions} −${pull.deletions}`,
  ].filter((part) => typeof part === 'string')
}

/** The groups that are not empty, in order. */
export function groupPulls(pulls: PullView[]): { group: PullGroup; pulls: PullView[] }[] {
  return PULL_GROUPS.map((group) => ({ group, pulls: pulls.filter((pull) => pull.group === group) })).filter(
    (each) => each.pulls.length > 0,
  )
}
