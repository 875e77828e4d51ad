import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { PullView } from '../../shared/pulls'

const ICONS = { open: GitPullRequest, draft: GitPullRequestDraft, merged: GitMerge, closed: GitPullRequestClosed }

export function PullLabel({ pr: { number, state } }: { pr: NonNullable<AgentView['pr']> }): ReactNode {
  return (
    <>
      <PullGlyph state={state} size={11} />
      {number}
      {state && state !== 'open' && ` ${state}`}
    </>
  )
}

/** Null is a PR that an agent names, but that GitHub has not confirmed. */
export function PullGlyph({ state, size }: { state: PullView['state'] | 'draft' | null; size: number }): ReactNode {
  const Icon = ICONS[state ?? 'open']
  return <Icon size={size} role="img" aria-label={state ? `${state} PR` : 'PR'} />
}
