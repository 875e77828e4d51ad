import { rm } from 'node:fs/promises'
import { ownsWorktree, type AgentRecord } from '../agents/record'
import { isPresent, moveFolder, removeFolder } from '../system/move'
import type { Entry, Shelf } from './entry'

/** Each folder that moves, as its place in use and its place in the archive. */
export function movingFolders(record: AgentRecord, shelf: Shelf, { work }: Entry): [string, string][] {
  if (!ownsWorktree(record)) return []
  const files: [string, string] = [record.worktree, shelf.worktree]
  return work ? [files, [work.gitFolder, shelf.git]] : [files]
}

export async function shelve(folders: [string, string][]): Promise<void> {
  for (const [inUse, archived] of folders) await moveFolder(inUse, archived)
}

export async function unshelve(folders: [string, string][]): Promise<void> {
  for (const [inUse, archived] of folders.toReversed()) await moveFolder(archived, inUse)
}

/** Removes the place of an agent that is in the fleet, unless work is still there. */
export async function clearShelf(shelf: Shelf): Promise<void> {
  if ([shelf.agent, shelf.worktree, shelf.git].some(isPresent)) return
  // These go first, since a kill takes either as proof that the work is saved.
  for (const file of [shelf.spare, shelf.entry]) await rm(file, { force: true })
  await removeFolder(shelf.folder)
}
