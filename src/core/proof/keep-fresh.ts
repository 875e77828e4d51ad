import { watch, type FSWatcher } from 'node:fs'
import { join, posix } from 'node:path'
import PQueue from 'p-queue'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { snapshotOf } from '../diff/snapshots'
import { checkoutAt, gitList, listIgnored, type Checkout } from '../git/git'

// Edits come in bursts.
const SETTLE_MS = 1000
// The system has only so many watches, and the user's own tools need them too.
const MAX_FOLDERS = 500

interface Vigil {
  watchers: FSWatcher[]
  /** Set while the files may differ from the last snapshot. */
  due: NodeJS.Timeout | null
  looked: Promise<void>
}

const vigils = new Map<Agent, Vigil>()
const line = new PQueue({ concurrency: 2 })

/** While a result is shown for an agent's files they are watched, since a hand edit gives no other sign. */
export function watchChecked(core: Core, agent: Agent): void {
  const { proof, tree } = agent.knowledge.latest
  const isShown = proof?.trees.includes(tree?.id ?? '') && !agent.isLeaving && core.fleet.has(agent)
  const known = vigils.get(agent)
  if (isShown && !known) {
    const vigil: Vigil = { watchers: [], due: null, looked: Promise.resolve() }
    vigils.set(agent, vigil)
    suspect(core, agent, vigil)
  } else if (!isShown && known) {
    vigils.delete(agent)
    for (const watcher of known.watchers) watcher.close()
  }
}

/** Resolves once its result is true of its files as they are now. That is at once, unless one has been touched. */
export async function settleChecked(core: Core, agent: Agent): Promise<void> {
  const vigil = vigils.get(agent)
  if (vigil?.due) {
    clearTimeout(vigil.due)
    vigil.due = null
    // In the agent's turn, since a kill moves the folder.
    vigil.looked = core.fleet.turns
      .take([agent.name], () => line.add(() => look(core, agent, vigil)))
      .catch((error: unknown) => {
        console.error(error)
        // As with too many new files. What cannot be read is not what was checked.
        if (vigils.get(agent) === vigil) agent.add({ kind: 'tree', at: Date.now(), id: '' })
      })
  }
  await vigil?.looked
}

function suspect(core: Core, agent: Agent, vigil: Vigil): void {
  vigil.due ??= setTimeout(() => void settleChecked(core, agent), SETTLE_MS)
}

/** The watches come before the snapshot, so that no edit falls between the two. */
async function look(core: Core, agent: Agent, vigil: Vigil): Promise<void> {
  if (vigils.get(agent) !== vigil) return
  const checkout = checkoutAt(agent.record.worktree)
  const [folders, ignored] = await Promise.all([foldersOf(checkout, agent), listIgnored(checkout)])
  if (vigils.get(agent) !== vigil) return
  const noise = new Set(['.git', ...ignored.map((path) => path.replace(/\/$/, ''))])
  for (const watcher of vigil.watchers) watcher.close()
  vigil.watchers = folders.flatMap((folder) => {
    const notice = (_: string, name: string | null): void => {
      if (!noise.has(posix.join(folder, name ?? ''))) suspect(core, agent, vigil)
    }
    try {
      return watch(join(checkout.cwd, folder), notice).on('error', () => suspect(core, agent, vigil))
    } catch {
      // It has gone, or no watches are left. `proof` looks in any case.
      return []
    }
  })
  await snapshotOf(core, agent)
}

/** Those nearest to the top. A new one that is still empty is in no tree. */
async function foldersOf(checkout: Checkout, { knowledge }: Agent): Promise<string[]> {
  const inTree = (tree = 'HEAD'): Promise<string[]> => gitList(checkout, ['ls-tree', '-rdz', '--name-only', tree])
  const [known, others] = await Promise.all([
    // `git gc` may have taken the snapshot.
    inTree(knowledge.latest.tree?.id).catch(() => inTree()),
    gitList(checkout, ['ls-files', '-z', '--others', '--exclude-standard', '--directory']),
  ])
  const all = new Set([...others.flatMap((path) => (path.endsWith('/') ? path.slice(0, -1) : [])), ...known])
  return ['', ...[...all].sort((a, b) => a.split('/').length - b.split('/').length)].slice(0, MAX_FOLDERS)
}
