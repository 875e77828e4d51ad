import { groupPulls, type PullGroup, type PullView } from '../../shared/pulls'

export interface Place {
  pull: PullView
  /** Its head when the user came to the list. */
  seenHead: string
  /** It has left the board, and only keeps its room. */
  gone: boolean
}

export interface Section {
  group: PullGroup
  places: Place[]
}

/** The sections to show. The rows of `held` stay where they are, with new contents, and new rows come after them. */
export function placePulls(pulls: PullView[], held: Section[] = []): Section[] {
  const live = new Map(pulls.map((pull) => [keyOf(pull), pull]))
  const placed = new Set(held.flatMap(({ places }) => places.map(({ pull }) => keyOf(pull))))
  const kept = held.map(({ group, places }) => ({
    group,
    places: places.map(({ pull, seenHead }) => {
      const now = live.get(keyOf(pull))
      return { pull: now ?? pull, seenHead, gone: !now }
    }),
  }))
  const added = groupPulls(pulls.filter((pull) => !placed.has(keyOf(pull)))).map((each) => ({
    group: each.group,
    places: each.pulls.map((pull) => ({ pull, seenHead: pull.head, gone: false })),
  }))
  return [...kept, ...added]
}

/** Two agents can share a branch, and with it a PR. */
export function keyOf({ url, agent }: PullView): string {
  return `${url} ${agent}`
}
