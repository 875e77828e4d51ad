import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PullView } from '../../shared/pulls'

const ICONS = { open: GitPullRequest, draft: GitPullRequestDraft, merged: GitMerge, closed: GitPullRequestClosed }

/** Null is a PR that an agent names, but that GitHub has not confirmed. */
export function PullGlyph({ state, size }: { state: PullView['state'] | 'draft' | null; size: number }): ReactNode {
  const Icon = ICONS[state ?? 'open']
  return <Icon size={size} role="img" aria-label={state ? `${state} PR` : 'PR'} />
}
