import { afterEach, expect, test, vi } from 'vitest'
import { pausesForTyping, typedAt } from '../../src/shared/node/typing'

vi.mock('node:timers/promises', () => ({ setTimeout: async (ms: number) => void vi.advanceTimersByTime(ms) }))
afterEach(() => vi.useRealTimers())

test('a job waits for a pause in the typing, but for ten seconds in all', async () => {
  vi.useFakeTimers({ now: 100_000 })
  const pause = pausesForTyping()
  await pause()
  expect(Date.now()).toBe(100_000)
  typedAt[0] = Date.now()
  await pause()
  expect(Date.now()).toBe(100_500)
  setInterval(() => (typedAt[0] = Date.now()), 100)
  vi.advanceTimersByTime(100)
  await pause()
  await pause()
  expect(Date.now()).toBe(110_100)
})
