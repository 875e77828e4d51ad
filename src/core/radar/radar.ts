import type { Conflict } from '../../shared/foresight'
import { gitLine, type Checkout } from '../git/git'
import { commitOf, mayConflict, pathsBetween, tryMerge, type Footprint, type Trial } from './footprint'

export interface Side extends Footprint {
  name: string
  /** What the base has gained since this side left it. */
  gained: Footprint | null
  /** The commits that `start` and `gained` follow from. */
  history: string
}

export interface Meeting extends Conflict {
  trial: Trial
  repo: Checkout
  /** The names of the two sides, by their commits. */
  names: Map<string, string>
}

/** `before` is the same agent's last side. An edit alone leaves its history as it was. */
export async function sideOf(
  repo: Checkout,
  name: string,
  { tree, parents }: { tree: string; parents: string[] },
  tip: string,
  before?: Side,
): Promise<Side> {
  const history = [tip, ...parents].join()
  const { start, gained } = before?.history === history ? before : await forkOf(repo, parents, tip)
  const [commit, paths] = await Promise.all([commitOf(repo, tree, parents), pathsBetween(repo, start, tree)])
  return { ...paths, commit, start, name, gained, history }
}

async function forkOf(repo: Checkout, parents: string[], tip: string): Promise<Pick<Side, 'start' | 'gained'>> {
  const start = await gitLine(repo, ['merge-base', tip, ...parents], { expect: [0, 1] })
  if (!start) throw new Error('It has no history in common with the base.')
  return { start, gained: start === tip ? null : { ...(await pathsBetween(repo, start, tip)), commit: tip, start } }
}

/** What is known of one project's agents. A pair is merged again only when it shares paths and one side has changed. */
export class Radar {
  readonly sides = new Map<string, Side>()
  meetings: Meeting[] = []
  /** Null for a pair that shares no path. */
  private trials = new Map<string, Trial | null>()

  constructor(readonly project: string) {}

  async update(repo: Checkout, base: string): Promise<void> {
    const sides = [...this.sides.values()].filter(({ touched }) => touched.size > 0)
    const trials = new Map<string, Trial | null>()
    const withBase = new Map<Footprint, string[]>()
    const meet = async (a: Side, b: Footprint, other: string | null): Promise<Meeting[]> => {
      const key = [a.commit, a.start, b.commit, b.start].join()
      let trial = this.trials.get(key)
      if (trial === undefined) trial = mayConflict(a, b) ? await tryMerge(repo, a, b) : null
      trials.set(key, trial)
      if (!trial) return []
      if (!other) withBase.set(a, trial.files)
      const isShared = (path: string): boolean => a.touched.has(path) && b.touched.has(path)
      // Where they left the base at different points, one of them also carries what the base has gained.
      const inherited = new Set(a.start === b.start ? [] : [a, b].flatMap((side) => withBase.get(side) ?? []))
      const files = trial.files.filter((path) => isShared(path) || !inherited.has(path))
      const named = new Set(trial.messages.flatMap(({ paths }) => paths))
      const overlaps = [...a.touched].filter((path) => isShared(path) && !named.has(path))
      const names = new Map([
        [a.commit, a.name],
        [b.commit, other ?? base],
      ])
      const agents: Conflict['agents'] = other ? [a.name, other] : [a.name]
      if (files.length + overlaps.length === 0) return []
      return [{ project: this.project, agents, base: other ? null : base, files, overlaps, trial, repo, names }]
    }
    const ofBase = await Promise.all(sides.flatMap((side) => (side.gained ? meet(side, side.gained, null) : [])))
    const ofPairs = await Promise.all(
      sides.flatMap((a, place) => sides.slice(place + 1).map((b) => meet(a, b, b.name))),
    )
    this.trials = trials
    this.meetings = [...ofBase, ...ofPairs].flat()
  }
}

export function conflictOf({ project, agents, base, files, overlaps }: Meeting): Conflict {
  return { project, agents, base, files, overlaps }
}
