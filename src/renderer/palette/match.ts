import { defaultFilter } from 'cmdk'
import type { AgentView } from '../../shared/agent'

// Letters that are merely scattered over a long text score less.
const LEAST_SCORE = 0.05

/** Between 0 and 1. */
export function scoreText(typed: string, text: string): number {
  const score = typed ? defaultFilter(text, typed) : 1
  return score >= LEAST_SCORE ? score : 0
}

/** Above 1 when it is named exactly: by name, branch, issue, PR number or a link to one of them. */
export function scoreAgent(typed: string, agent: AgentView, repository: string | undefined): number {
  const { name, branch, issue, pr, summary } = agent
  const wanted = typed.toLowerCase()
  const [, slug, kind, number] = /^https?:\/\/[^/]+\/([^/]+\/[^/]+)\/(pull|issues)\/(\d+)/.exec(wanted) ?? []
  const named = /^(?:https?:\/\/linear\.app\/[^/]+\/issue|muster:\/\/agent)\/([^/?#]+)/.exec(wanted)?.[1]
  if (kind === 'pull') return pr?.url?.toLowerCase().endsWith(`/${slug}/pull/${number}`) ? 2 : 0
  if (kind === 'issues') {
    const isOwn = issue === number && (!repository || repository.toLowerCase() === slug)
    return isOwn || issue?.toLowerCase() === `${slug}#${number}` ? 2 : 0
  }
  const keys = [name, branch, issue, pr && `${pr.number}`].flatMap((key) => key?.toLowerCase() ?? [])
  if (keys.includes(named ?? wanted.replace(/^#/, ''))) return 2
  if (named) return 0
  return Math.max(...keys.map((key) => scoreText(typed, key)), 0.9 * scoreText(typed, summary ?? ''))
}
