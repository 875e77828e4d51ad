/** Does a few milliseconds of work, and tells whether there is more. */
export type Chore = () => boolean

// Node frees packed rows only in a full collection, and the allocator never gives back the most that it has held.
const COLLECT_AFTER_STEPS = 30

const chores = new Set<Chore>()
let steps = 0
let timer: NodeJS.Timeout | undefined

/** Chores run one after the other, a step at a time, so a key never waits for more than one step. */
export function addChore(chore: Chore): void {
  chores.add(chore)
  timer ??= setTimeout(step).unref()
}

export function dropChore(chore: Chore): void {
  chores.delete(chore)
}

function step(): void {
  const [chore] = chores
  timer = chore && setTimeout(step).unref()
  if (!chore) return
  // One that throws is not tried again.
  let hasMore = false
  try {
    hasMore = chore()
  } finally {
    if (!hasMore) chores.delete(chore)
  }
  if (hasMore) steps++
  else if (steps >= COLLECT_AFTER_STEPS) {
    steps = 0
    globalThis.gc?.()
  }
}
