import type { PullView } from '../../shared/pulls'
import type { Core } from '../core'
import { pullViews } from '../pulls/view'

export function pullsEverywhere(core: Core): PullView[] {
  return distinctPulls([...pullViews(core), ...core.remotes.each('pulls')])
}

/** Each host that has the repository lists the user's PRs. The one whose agent has a PR speaks for it. */
export function distinctPulls(pulls: PullView[]): PullView[] {
  const chosen = new Map<string, PullView>()
  for (const pull of pulls) {
    const rival = chosen.get(pull.url)
    if (!rival || (pull.agent && !rival.agent)) chosen.set(pull.url, pull)
  }
  return pulls.filter((pull) => chosen.get(pull.url) === pull)
}
