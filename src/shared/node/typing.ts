import { setTimeout as sleep } from 'node:timers/promises'
import { workerData } from 'node:worker_threads'

const TYPING_MS = 500
const LONGEST_WAIT_MS = 10_000

/** When the user last typed in a terminal. The app's main thread shares this memory with its core. */
export const typedAt =
  (workerData as { typedAt?: Float64Array } | null)?.typedAt ?? new Float64Array(new SharedArrayBuffer(8))

export function isUserTyping(): boolean {
  return Math.abs(Date.now() - (typedAt[0] ?? 0)) < TYPING_MS
}

/** For one job that nobody waits for: each program that the app's core starts holds up the thread that carries keys. */
export function pausesForTyping(): () => Promise<void> {
  let waited = 0
  return async () => {
    for (; isUserTyping() && waited < LONGEST_WAIT_MS; waited += TYPING_MS) await sleep(TYPING_MS)
  }
}
