const TICK_MS = 10_000

let tickedAt = Date.now()
let wokeAt = 0
let ticking: NodeJS.Timeout | undefined

/** When the computer last woke from sleep, which shows as a gap between ticks. */
export function lastWake(): number {
  ticking ??= setInterval(lastWake, TICK_MS).unref()
  const now = Date.now()
  if (now - tickedAt > 3 * TICK_MS) wokeAt = now
  tickedAt = now
  return wokeAt
}
