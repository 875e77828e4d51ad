import type { PullView } from '../../shared/pulls'

export const STEP_LABELS = {
  merge: 'Merge',
  autoMerge: 'Enable auto-merge',
  cancelAutoMerge: 'Cancel auto-merge',
  mergeOptions: 'Merge with options…',
  fix: 'Ask the agent to fix',
  comments: 'Read comments…',
  start: 'Start an agent on this',
  archive: 'Archive',
  open: 'Open on GitHub',
}
export type Step = keyof typeof STEP_LABELS

/** All that can be done with a PR, and the one that its group calls for. */
export function stepsOf(pull: PullView): { next: Step | undefined; all: Step[] } {
  const isOpen = pull.state === 'open'
  const hasAgent = pull.agent !== null
  const possible: Record<Step, boolean> = {
    merge: isOpen && pull.canMerge,
    autoMerge: isOpen && !pull.canMerge && !pull.draft && !pull.autoMerge,
    cancelAutoMerge: isOpen && pull.autoMerge,
    mergeOptions: isOpen && !pull.draft,
    fix: isOpen && hasAgent && (hasFault(pull) || pull.group === 'needs-you'),
    comments: pull.heldComments.length > 0,
    start: isOpen && !hasAgent,
    archive: !isOpen && hasAgent,
    open: true,
  }
  return {
    next: WANTED[pull.group].find((step) => possible[step] && (step !== 'fix' || hasFault(pull))),
    all: (Object.keys(possible) as Step[]).filter((step) => possible[step]),
  }
}

const WANTED: Record<PullView['group'], Step[]> = {
  ready: ['merge'],
  'needs-you': ['comments', 'fix', 'archive', 'open'],
  fixing: [],
  waiting: ['autoMerge'],
  merged: ['archive'],
  other: ['start'],
}

function hasFault({ checks, conflicts, review, unresolvedThreads }: PullView): boolean {
  const failsHere = checks.state === 'failed' && checks.failing.some(({ failsOnBase }) => !failsOnBase)
  return failsHere || conflicts === true || review === 'changes-requested' || unresolvedThreads > 0
}
