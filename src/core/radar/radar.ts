import type { Conflict } from '../../shared/foresight'
import type { Checkout } from '../git/git'
import { mayConflict, tryMerge, type Footprint, type Trial } from './footprint'

export interface Side extends Footprint {
  name: string
  /** What the base has gained since this side left it. */
  gained: Footprint | null
}

export interface Meeting extends Conflict {
  trial: Trial
  repo: Checkout
  /** The names of the two sides, by their commits. */
  names: Map<string, string>
}

/** What is known of one project's agents. A pair is merged again only when it shares paths and one side has changed. */
export class Radar {
  readonly sides = new Map<string, Side>()
  meetings: Meeting[] = []
  private trials = new Map<string, Trial>()

  constructor(readonly project: string) {}

  async update(repo: Checkout, base: string): Promise<void> {
    const sides = [...this.sides.values()].filter(({ touched }) => touched.size > 0)
    const trials = new Map<string, Trial>()
    const meetings: Meeting[] = []
    const meet = async (a: Side, b: Footprint, other: string | null): Promise<void> => {
      const key = [a.commit, a.start, b.commit, b.start].join()
      const trial = this.trials.get(key) ?? (mayConflict(a, b) && (await tryMerge(repo, a, b)))
      if (!trial) return
      trials.set(key, trial)
      const { files, overlaps } = trial
      const names = new Map([
        [a.commit, a.name],
        [b.commit, other ?? base],
      ])
      const agents: Conflict['agents'] = other ? [a.name, other] : [a.name]
      if (files.length + overlaps.length > 0)
        meetings.push({ project: this.project, agents, base: other ? null : base, files, overlaps, trial, repo, names })
    }
    for (const [place, a] of sides.entries()) {
      if (a.gained) await meet(a, a.gained, null)
      for (const b of sides.slice(place + 1)) await meet(a, b, b.name)
    }
    this.trials = trials
    this.meetings = meetings
  }
}

export function conflictOf({ project, agents, base, files, overlaps }: Meeting): Conflict {
  return { project, agents, base, files, overlaps }
}
