import { lstatSync } from 'node:fs'
import { cp, lstat, mkdir, rename, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import { withoutMarkers } from '../../shared/node/processes'
import { run } from './run'

/** Unlike `existsSync`, true for a link that leads nowhere. */
export function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined
}

/** Removes links, never what they lead to. */
export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async (error: unknown) => {
    if (!(await lstat(path)).isDirectory()) throw error
    // Some tools, such as Go, make their folders read-only.
    const writable = [path, '-type', 'd', '-exec', 'chmod', 'u+rwx', '{}', ';']
    await run('find', writable, { cwd: '/', env: withoutMarkers(process.env) })
    await remove()
  })
}

/**
 * Moves a folder, also to another file system, and never over anything. Wherever it is cut off, a second call finishes
 * it. With nothing to move, it does nothing.
 */
export async function moveFolder(from: string, to: string): Promise<void> {
  // No agent's name has a "+".
  const [copy, original] = [`${to}+copy`, `${from}+moved`]
  if (isPresent(from)) {
    if (isPresent(to)) throw new Error(`${to} is in the way.`)
    await mkdir(dirname(to), { recursive: true })
    try {
      return await rename(from, to)
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error
    }
    await Promise.all([copy, original].map(removeFolder))
    try {
      await cp(from, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: holdsData })
      await rename(from, original)
    } catch (error) {
      await removeFolder(copy)
      throw error
    }
  }
  if (!isPresent(original)) return
  if (isPresent(copy)) await rename(copy, to)
  await removeFolder(original)
}

async function holdsData(path: string): Promise<boolean> {
  const stat = await lstat(path)
  return !stat.isSocket() && !stat.isFIFO()
}
