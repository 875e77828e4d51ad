import { constants, existsSync, statSync } from 'node:fs'
import { copyFile, mkdir, rename, utimes } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Agent } from '../agents/agent'
import type { Entry, Shelf } from './entry'

function copyOf(shelf: Shelf, transcript: string, place: number): string {
  return join(shelf.transcripts, `${place + 1}-${basename(transcript)}`)
}

async function copyWhole(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true, mode: 0o700 })
  await copyFile(from, `${to}.part`, constants.COPYFILE_FICLONE)
  await rename(`${to}.part`, to)
}

/** Returns the paths of those that it copied. */
export async function keepTranscripts({ knowledge, program, record }: Agent, shelf: Shelf): Promise<string[]> {
  const subagents = [...knowledge.subagents.keys()].flatMap(
    (id) => program.findTranscript?.(record.configFolder ?? '', id) ?? [],
  )
  const paths = [...knowledge.transcripts, ...subagents]
    .flatMap((path) => [path, ...(program.sideTranscripts?.(path) ?? [])])
    .filter((path) => existsSync(path))
  for (const [place, path] of paths.entries()) await copyWhole(path, copyOf(shelf, path, place))
  return paths
}

/** One that the program still has may have grown since, so it stays. */
export async function returnTranscripts(shelf: Shelf, paths: string[]): Promise<void> {
  for (const [place, path] of paths.entries()) {
    const copy = copyOf(shelf, path, place)
    // Programs prune by age as they start.
    if (statSync(path, { throwIfNoEntry: false })?.size) await utimes(path, new Date(), new Date())
    else if (existsSync(copy)) await copyWhole(copy, path)
  }
}

/** An archive that was emptied has no copy, but the program may still have its own. */
export function keptCopy(shelf: Shelf, entry: Entry | null, transcript: string): string {
  const copy = copyOf(shelf, transcript, entry?.transcripts.indexOf(transcript) ?? -1)
  return existsSync(copy) ? copy : transcript
}
