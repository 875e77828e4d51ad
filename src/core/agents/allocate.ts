import { join } from 'node:path'
import { listFolder } from '../system/files'

export const PORTS_PER_AGENT = 10
// Below the range from which Linux hands out ports of its own.
const FIRST_PORT = 20_000
const LAST_PORT = 32_759

/** Every name that an agent of this home has had, in lower case, since some file systems ignore case. */
function usedNames(home: string): Set<string> {
  return new Set(
    ['agents', 'archive', 'worktrees']
      .flatMap((folder) => listFolder(join(home, folder)))
      .map((name) => name.toLowerCase()),
  )
}

export function isNameFree(home: string, name: string): boolean {
  return !usedNames(home).has(name.toLowerCase())
}

export function assertNameIsFree(home: string, name: string): void {
  if (!isNameFree(home, name))
    throw new Error(`There is or was an agent named ${name}. Names are never reused, so choose another.`)
}

/** The numbers after the highest ever used, passing over those that a branch has. */
export function nextNames(home: string, stem: string, count: number, hasBranch: (name: string) => boolean): string[] {
  const prefix = `${stem.toLowerCase()}-`
  const numbers = [...usedNames(home)].map((name) =>
    name.startsWith(prefix) && /^\d{1,9}$/.test(name.slice(prefix.length)) ? Number(name.slice(prefix.length)) : 0,
  )
  const names: string[] = []
  for (let number = Math.max(0, ...numbers) + 1; names.length < count; number++) {
    if (!hasBranch(`${stem}-${number}`)) names.push(`${stem}-${number}`)
  }
  return names
}

export function freePort(taken: number[]): number {
  const used = new Set(taken)
  for (let port = FIRST_PORT; port < LAST_PORT; port += PORTS_PER_AGENT) if (!used.has(port)) return port
  throw new Error(`A home holds at most ${used.size} agents, as each has its own ports.`)
}
