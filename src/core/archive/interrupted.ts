import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { Core } from '../core'
import { listShelves, shelfOf } from './entry'
import { readJournal } from './journal'
import { killAgents } from './kill'
import { bringBack } from './restore'
import { clearShelf } from './shelve'
import { isHalfRestored } from './upkeep'

/** Finishes the kills and restores in which the last core died. It starts no program. */
export async function finishInterrupted(core: Core, env: Environment): Promise<void> {
  const { fleet, home } = core
  const fail = (problem: string): void => void fleet.problems.push(problem)
  const kills = new Map<string, string[]>()
  for (const { name, folder } of fleet.all) {
    const journal = readJournal(folder)
    const id = journal?.requests.at(-1) ?? ''
    if (journal?.belongs === 'archive') kills.set(id, [...(kills.get(id) ?? []), name])
    else if (journal) await clearShelf(shelfOf(home, name)).catch(console.error)
  }
  for (const [id, names] of kills)
    await killAgents(core, names, { id, environment: async () => env, note: () => {}, fail }).catch(console.error)
  for (const shelf of listShelves(home).filter(isHalfRestored)) {
    const notes: string[] = []
    await bringBack(core, shelf, env, (text) => void notes.push(text)).then(
      (agent) => notes.forEach((text) => agent.note(text)),
      (error: unknown) => fail(`The restore of ${shelf.name} is unfinished: ${messageOf(error)}`),
    )
  }
}
