import PQueue from 'p-queue'
import type { Environment } from '../../shared/core-protocol'
import { DIFF_LIMITS, type Changes } from '../../shared/diff'
import type { Agent } from '../agents/agent'
import { forkPoint } from '../agents/work'
import type { Core } from '../core'
import { baseRefs, type Refs } from '../git/base'
import { git, gitLine } from '../git/git'
import { withScratchIndex } from '../git/snapshot'
import { placeOf, type Place } from './place'

interface Known {
  stamp: string
  changes?: Promise<Changes | null>
}

// Two hundred agents may be asked about at once, and git must leave the processor to their terminals.
const queue = new PQueue({ concurrency: 2 })
const known = new WeakMap<Agent, Known>()

/** Runs git only for the agents that have shown activity since it last ran for them. */
export async function changesOf(core: Core, agents: Agent[], env: Environment): Promise<Changes[]> {
  for (const info of await core.host.running()) core.fleet.find(info.terminal)?.sawTerminal(info)
  const listed = new Map<string | null, Promise<Refs>>()
  const answers = agents.map(async (agent) => {
    const place = placeOf(core, agent, env)
    if (!place) return null
    const stampNow = (): string => [place.base, agent.knowledge.activeAt, agent.terminal?.output?.to].join()
    const last = known.get(agent)
    if (last && (last.stamp === stampNow() || last.stamp === '')) return last.changes
    // It has no stamp while it waits, so that calls which overlap share one run.
    const entry: Known = { stamp: '' }
    entry.changes = queue.add(() => {
      entry.stamp = stampNow()
      const { project } = agent.record
      const refs = listed.get(project) ?? baseRefs(place.checkout, place.base)
      listed.set(project, refs)
      return count(agent.name, place, refs).catch(() => {
        listed.delete(project)
        // The cause may pass with no activity of the agent's.
        forgetChanges(agent)
        return null
      })
    })
    known.set(agent, entry)
    return entry.changes
  })
  return (await Promise.all(answers)).flatMap((changes) => changes ?? [])
}

/** For when the files are known to have changed with no activity of the agent's, as in the user's editor. */
export function forgetChanges(agent: Agent): void {
  known.delete(agent)
}

/** Writes no object: new files are only announced to the scratch index. */
async function count(agent: string, { checkout, folder, base }: Place, refs: Promise<Refs>): Promise<Changes> {
  const start = await forkPoint(checkout, base, refs)
  const lines = await withScratchIndex(checkout, folder, async (scratch) => {
    await git(scratch, ['add', '--all', '--intent-to-add', '--ignore-errors'], { expect: [0, 1], yields: true })
    const diff = ['diff', '--numstat', '--find-renames', '--no-ext-diff', '--no-textconv', start, '--']
    return gitLine(scratch, ['-c', `core.bigFileThreshold=${DIFF_LIMITS.fileBytes}`, ...diff], { yields: true })
  })
  const rows = lines.split('\n').flatMap((line) => (line ? [line.split('\t')] : []))
  const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0)
  return { agent, files: rows.length, additions: sum(0), deletions: sum(1) }
}
