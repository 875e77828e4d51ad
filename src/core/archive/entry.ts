import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { listFolder, parseJson, readText } from '../system/files'
import { replaceFileAsync } from '../system/replace-file'

const savedWork = z.object({
  ref: z.string(),
  /** Its tree is the files. */
  commit: z.string(),
  /** Null on a branch that has no commit. */
  head: z.string().nullable(),
  /** The index, as a tree. */
  index: z.string(),
  /** The branch that was checked out, or being rebased, and where it stood. */
  branch: z.object({ name: z.string(), tip: z.string().nullable() }).nullable(),
  /** False when git had to leave out something that it does not ignore. */
  whole: z.boolean(),
  /** Where the worktree's private git folder was. */
  gitFolder: z.string(),
})
export type SavedWork = z.output<typeof savedWork>

const entry = z.object({
  format: z.literal(1),
  name: z.string(),
  project: z.string().nullable(),
  summary: z.string().nullable(),
  branch: z.string().nullable(),
  archivedAt: z.number(),
  /** The id of the request that spawned it. */
  request: z.string(),
  /** Null when the folder is not Muster's, or the repository is gone. */
  work: savedWork.nullable(),
  /** Where each copy in transcripts/ came from. */
  transcripts: z.array(z.string()),
  /** Null until it has been measured. */
  bytes: z.number().nullable(),
  /** The rebuildable folders that have been removed. Null until that is due. */
  expired: z.array(z.string()).nullable(),
  /** The id of the request that emptied it. */
  emptiedBy: z.string().nullable(),
})
export type Entry = z.output<typeof entry>

/** The paths of one agent's place in the archive. */
export type Shelf = Record<
  'name' | 'folder' | 'entry' | 'spare' | 'agent' | 'worktree' | 'git' | 'transcripts' | 'scratch',
  string
>

export function shelfOf(home: string, name: string): Shelf {
  const folder = join(home, 'archive', name)
  return {
    name,
    folder,
    entry: join(folder, 'entry.json'),
    spare: join(folder, 'entry.spare.json'),
    agent: join(folder, 'agent'),
    worktree: join(folder, 'worktree'),
    git: join(folder, 'git'),
    transcripts: join(folder, 'transcripts'),
    scratch: join(folder, 'scratch'),
  }
}

function archiveNames(home: string): string[] {
  return listFolder(join(home, 'archive')).filter((name) => !name.startsWith('.'))
}

/** An agent is archived from the moment that its own folder is there. */
export function isArchived(shelf: Shelf): boolean {
  return existsSync(shelf.agent)
}

export function listShelves(home: string): Shelf[] {
  return archiveNames(home)
    .map((name) => shelfOf(home, name))
    .filter(isArchived)
}

export function findShelf(home: string, name: string): Shelf | undefined {
  return archiveNames(home)
    .filter((other) => other.toLowerCase() === name.toLowerCase())
    .map((other) => shelfOf(home, other))
    .find(isArchived)
}

export function getShelf(home: string, name: string): Shelf {
  const shelf = findShelf(home, name)
  if (!shelf) throw new Error(`There is no archived agent "${name}". "muster archive list --all" lists them.`)
  return shelf
}

export function readEntry(shelf: Shelf): Entry | null {
  return parseJson(entry, readText(shelf.entry)) ?? parseJson(entry, readText(shelf.spare))
}

export function getEntry(shelf: Shelf): Entry {
  const found = readEntry(shelf)
  if (found) return found
  throw new Error(`${shelf.entry} is damaged, or from a newer Muster. The files beside it are untouched.`)
}

export async function writeEntry(shelf: Shelf, content: Entry): Promise<Entry> {
  const text = `${JSON.stringify(content, null, 2)}\n`
  // No restore can do without it, so one damaged file must not cost it.
  await replaceFileAsync(shelf.spare, text, { fsync: false })
  await replaceFileAsync(shelf.entry, text)
  return content
}
