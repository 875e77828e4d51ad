import { mkdirSync, renameSync } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import type { ArchivedAgent } from '../../shared/archive'
import type { Environment } from '../../shared/core-protocol'
import { withoutMarkers } from '../../shared/node/processes'
import { messageOf } from '../../shared/text'
import type { Core } from '../core'
import { forgetLook } from '../diff/looks'
import { nullIfMissing } from '../errors'
import { unobserved } from '../git/git'
import { isPresent, removeFolder } from '../system/move'
import { run } from '../system/run'
import { sharedFolder } from '../worktrees/registration'
import { getEntry, getShelf, isArchived, listShelves, writeEntry, type Entry, type Shelf } from './entry'
import { readJournal } from './journal'
import type { Caller } from './kill'
import { findRebuildable } from './rebuildable'
import { workBeyondRef } from './unsaved'

const EXPIRES_AFTER_MS = 7 * 86_400_000

/** Visits shelves one at a time, never during a kill or a restore. One that fails costs only itself. */
async function visit<Result>(
  core: Core,
  shelves: Shelf[],
  report: (problem: string) => void,
  act: (shelf: Shelf, entry: Entry) => Promise<Result | null>,
): Promise<Result[]> {
  const results: Result[] = []
  for (const shelf of shelves) {
    try {
      const result = await core.fleet.turns.take([shelf.name], async () =>
        isArchived(shelf) ? act(shelf, getEntry(shelf)) : null,
      )
      if (result) results.push(result)
    } catch (error) {
      report(`${shelf.name}: ${messageOf(error)}`)
    }
  }
  return results
}

async function describe(shelf: Shelf, entry: Entry): Promise<ArchivedAgent> {
  const { name, project, summary, branch, archivedAt, work } = entry
  let { bytes } = entry
  if (bytes === null) {
    const { stdout } = await run('du', ['-sk', '.'], { cwd: shelf.folder, env: withoutMarkers(process.env) })
    bytes = (Number.parseInt(stdout) || 0) * 1024
    await writeEntry(shelf, { ...entry, bytes })
  }
  return {
    name,
    project,
    summary,
    branch,
    archivedAt: new Date(archivedAt).toISOString(),
    bytes,
    ref: work?.ref ?? null,
  }
}

function newestFirst(a: ArchivedAgent, b: ArchivedAgent): number {
  return b.archivedAt.localeCompare(a.archivedAt)
}

export async function listArchive(core: Core, withEmptied: boolean, call: Caller): Promise<ArchivedAgent[]> {
  const listed = await visit(core, listShelves(core.home), call.note, async (shelf, entry) =>
    entry.emptiedBy && !withEmptied ? null : describe(shelf, entry),
  )
  return listed.sort(newestFirst)
}

/** With no names, it passes over agents whose work would not all come back from their refs. */
export async function emptyArchive(core: Core, names: string[], call: Caller): Promise<ArchivedAgent[]> {
  const shelves = names.length > 0 ? names.map((name) => getShelf(core.home, name)) : listShelves(core.home)
  const env = await call.environment()
  const emptied = await visit(core, shelves, call.fail, async (shelf, entry) => {
    if (entry.emptiedBy && entry.emptiedBy !== call.id && names.length === 0) return null
    if (isHalfRestored(shelf)) throw new Error(`its restore is unfinished. Run "muster restore ${shelf.name}".`)
    const beyond = names.length === 0 && (await workBeyondRef(core.fleet.read(shelf.agent).record, shelf, entry, env))
    if (beyond) {
      call.note(`${shelf.name} is kept, since ${beyond}. "muster archive empty ${shelf.name}" deletes that too.`)
      return null
    }
    const before = await describe(shelf, entry)
    await discard(shelf, [shelf.worktree, shelf.transcripts, join(shelf.git, 'modules')])
    await forgetLook(core.fleet.read(shelf.agent), env)
    await core.host.forget(shelf.name)
    await writeEntry(shelf, { ...entry, bytes: null, emptiedBy: call.id })
    return before
  })
  return emptied.sort(newestFirst)
}

export async function expireRebuildable(core: Core, env: Environment): Promise<void> {
  await visit(core, listShelves(core.home), console.error, async (shelf, entry) => {
    if (entry.expired || !entry.work || Date.now() - entry.archivedAt < EXPIRES_AFTER_MS) return
    const shared = sharedFolder(core.fleet.read(shelf.agent).record.repository)
    const index = join(shelf.git, 'index')
    // Without its index, git would take tracked files for ignored ones.
    if (!shared || !isPresent(index) || !(await lstat(shelf.worktree).catch(nullIfMissing))?.isDirectory()) return
    const places = { GIT_DIR: shared, GIT_WORK_TREE: shelf.worktree, GIT_INDEX_FILE: index }
    const expired = await findRebuildable(unobserved({ cwd: shelf.worktree, env: { ...env, ...places } }))
    await discard(
      shelf,
      expired.map((path) => join(shelf.worktree, path)),
    )
    await writeEntry(shelf, { ...entry, bytes: null, expired })
  })
}

export function isHalfRestored(shelf: Shelf): boolean {
  return readJournal(shelf.agent)?.belongs === 'fleet'
}

/** Moves folders aside first, so that a crash never leaves half of one to be restored. */
async function discard(shelf: Shelf, folders: string[]): Promise<void> {
  await removeFolder(shelf.scratch)
  mkdirSync(shelf.scratch)
  for (const [place, folder] of folders.filter(isPresent).entries()) renameSync(folder, join(shelf.scratch, `${place}`))
  await removeFolder(shelf.scratch)
}
