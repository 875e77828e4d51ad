import { join } from 'node:path'
import { withoutMarkers } from '../../shared/node/processes'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { gitLine } from '../git/git'
import { readText } from '../system/files'
import { placeOf, type Place } from './place'
import { workingTree } from './working-tree'

export interface Snapshot {
  place: Place
  /** Its files, committed or not. */
  tree: string
  /** HEAD, and what it is merging. */
  parents: string[]
  isCommitted: boolean
}

/** Also records that the files have changed, for the checks and for loop detection. Null where there is no git. */
export async function snapshotOf(core: Core, agent: Agent): Promise<Snapshot | null> {
  const place = placeOf(core, agent, withoutMarkers(process.env))
  if (!place) return null
  const snapshot = await snapshotAt(place)
  const { tree } = snapshot
  if (core.fleet.has(agent) && tree !== agent.knowledge.latest.tree?.id)
    agent.add({ kind: 'tree', at: Date.now(), id: tree })
  return snapshot
}

export async function snapshotAt(place: Place): Promise<Snapshot> {
  const [tree, committed] = await Promise.all([
    workingTree(place),
    gitLine(place.checkout, ['rev-parse', 'HEAD', 'HEAD^{tree}']),
  ])
  const [head = '', headTree] = committed.split('\n')
  const merging = readText(join(place.folder, 'MERGE_HEAD'))?.trim().split('\n') ?? []
  return { place, tree, parents: [head, ...merging], isCommitted: tree === headTree }
}
