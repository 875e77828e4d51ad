import type { MergeMethod } from '../../shared/pulls'
import type { Core } from '../core'
import { Unanswered } from '../github/api'
import type { Pull } from '../github/pull'
import type { Tracked } from './pulls'
import { obstacleTo } from './standing'

export interface MergeRequest {
  commit: string
  method?: MergeMethod
  auto?: boolean
  anyway?: boolean
}

/** GitHub refuses if the head is no longer `commit`. A base with a merge queue takes nothing but the queue. */
export async function mergeNow(core: Core, pull: Pull, commit: string, method: MergeMethod): Promise<void> {
  const api = core.services.github(pull.repository.host)
  const pinned = { pullRequestId: pull.id, expectedHeadOid: commit }
  core.poller.soon()
  if (pull.hasQueue) await api.mutate('enqueuePullRequest', pinned)
  else await api.mutate('mergePullRequest', { ...pinned, mergeMethod: method.toUpperCase() })
}

export async function cancelAutoMerge(core: Core, tracked: Tracked): Promise<void> {
  const { pull } = tracked
  const api = core.services.github(pull.repository.host)
  if (pull.autoMerge) await api.mutate('disablePullRequestAutoMerge', { pullRequestId: pull.id })
  pull.autoMerge = false
  setPin(core, pull, null)
}

export async function merge(core: Core, tracked: Tracked, request: MergeRequest): Promise<void> {
  const { pull } = tracked
  const { commit, method = pull.method, auto, anyway } = request
  if (!pull.head.startsWith(commit))
    throw new Error(
      `#${pull.number} has moved on to ${pull.head.slice(0, 7)} since you saw it. Look again; nothing was merged.`,
    )
  if (pull.state === 'merged' || pull.inQueue) return
  if (pull.state === 'closed') throw new Error(`#${pull.number} is closed.`)
  const api = core.services.github(pull.repository.host)
  const obstacle = obstacleTo(tracked)
  if (auto) {
    const input = { pullRequestId: pull.id, expectedHeadOid: pull.head, mergeMethod: method.toUpperCase() }
    // Where GitHub will not, because it is switched off or no rule is unmet, Muster waits in its place.
    await api.mutate('enablePullRequestAutoMerge', input).catch((error: unknown) => {
      if (
        !(error instanceof Unanswered) ||
        !/(clean|unstable) status|not allowed|not enabled|protected/i.test(error.message)
      )
        throw error
    })
    return setPin(core, pull, { commit: pull.head, method })
  }
  if (obstacle && !obstacle.isUndecided && !anyway)
    throw new Error(`#${pull.number} is not ready. ${obstacle.reason}. "auto" waits for that, and "anyway" merges now.`)
  if (pull.draft) await api.mutate('markPullRequestReadyForReview', { pullRequestId: pull.id })
  await mergeNow(core, pull, pull.head, method)
}

/** A poll may have replaced what was known of the PR in the meantime. */
function setPin({ pulls }: Core, { id }: Pull, pin: Tracked['pin']): void {
  const tracked = pulls.tracked.get(id)
  if (tracked) tracked.pin = pin
  pulls.save()
}
