import { PULL_GROUPS, type PullView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import type { Remark } from '../github/remarks'
import { slugOf } from '../github/remotes'
import { readable } from '../prompts/quote'
import { versionOf } from './causes'
import type { Tracked } from './pulls'
import { obstacleTo, standingOf, summarizeChecks } from './standing'

// The rest come up as these are dealt with.
const MAX_HELD_SHOWN = 20

const readables = new WeakMap<Remark, { id: string; text: string }>()

/** By group, and within one by age. */
export function pullViews(core: Core): PullView[] {
  if (core.pulls.tracked.size === 0) return []
  const owners = core.pulls.owners()
  return [...core.pulls.tracked.values()]
    .filter(({ pull }) => pull.state === 'open' || owners.has(pull.id))
    .map((tracked) => pullView(core, tracked, owners.get(tracked.pull.id)))
    .sort(
      (a, b) =>
        PULL_GROUPS.indexOf(a.group) - PULL_GROUPS.indexOf(b.group) ||
        a.createdAt.localeCompare(b.createdAt) ||
        a.number - b.number,
    )
}

export function pullView(core: Core, tracked: Tracked, agent: Agent | undefined): PullView {
  const { pull, project, pin, isStale, readAt } = tracked
  const { number, url, title, state, draft, head, review, conflicts, additions, deletions, files } = pull
  const { group, reason, held } = standingOf(core, tracked, agent)
  return {
    project,
    agent: agent?.name ?? null,
    repository: slugOf(pull.repository),
    number,
    url,
    title,
    state,
    draft,
    branch: oneLine(pull.branch),
    base: oneLine(pull.base),
    head,
    createdAt: new Date(pull.createdAt).toISOString(),
    group,
    reason: oneLine(reason),
    canMerge: state === 'open' && !pull.inQueue && !obstacleTo(tracked),
    checks: summarizeChecks(tracked),
    review,
    unresolvedThreads: pull.unresolved.length,
    conflicts: state === 'open' ? conflicts : false,
    additions,
    deletions,
    files,
    autoMerge: state === 'open' && (pull.autoMerge || pull.inQueue || pin !== null),
    heldComments: held.slice(0, MAX_HELD_SHOWN).map((remark) => {
      const shown = readables.get(remark) ?? { id: versionOf(remark), text: readable(remark.body) }
      readables.set(remark, shown)
      return { ...shown, author: remark.author ?? 'a deleted account', place: remark.place, url: remark.url }
    }),
    staleSince: isStale && state !== 'merged' ? new Date(readAt).toISOString() : null,
  }
}
