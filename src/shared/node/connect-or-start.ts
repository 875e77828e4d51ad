import { rm, statSync, writeFileSync } from 'node:fs'
import type { Socket } from 'node:net'
import { tryConnect } from './rpc'

const START_TIMEOUT_MS = 20_000
const STARTER_RETRY_MS = 10
const BYSTANDER_RETRY_MS = 60
// The process that was started may have met a predecessor that was just leaving.
const START_AGAIN_MS = 2000

/** Starts a process that will listen. It calls `giveUp` when there is no use in waiting. */
export type Start = (giveUp: (error: Error) => void) => void

/** Fifty callers would each start a process, and starve the one that wins. This is no lock: two may get through. */
function takeTurn(marker: string): boolean {
  try {
    const taken = statSync(marker, { throwIfNoEntry: false })
    if (taken && Math.abs(Date.now() - taken.mtimeMs) < START_AGAIN_MS) return false
    writeFileSync(marker, '')
  } catch {
    // The start itself will say why the home takes no writing.
  }
  return true
}

/** Connects, calling `start` when nothing listens and no other process has just done so. */
export async function connectOrStart(path: string, start: Start): Promise<Socket> {
  const deadline = performance.now() + START_TIMEOUT_MS
  const marker = `${path}.starting`
  const failure = new AbortController()
  let nextStart = 0
  try {
    while (performance.now() < deadline) {
      const socket = await tryConnect(path)
      if (socket) return socket
      failure.signal.throwIfAborted()
      if (performance.now() >= nextStart && takeTurn(marker)) {
        // The next turn goes to another caller, if there is one.
        nextStart = performance.now() + START_AGAIN_MS + 2 * BYSTANDER_RETRY_MS
        start((error) => failure.abort(error))
      }
      await new Promise((resolve) => setTimeout(resolve, nextStart ? STARTER_RETRY_MS : BYSTANDER_RETRY_MS))
    }
  } finally {
    if (nextStart) rm(marker, () => {})
  }
  throw new Error(`Nothing answers on ${path}. The cause is in muster.log, in Muster's home folder.`)
}
