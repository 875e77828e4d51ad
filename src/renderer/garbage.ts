import { bridge } from './bridge'

const COLLECT_EVERY_MS = 120_000
// A collection holds the page up for about a tenth of a second, so it waits for a pause.
const AFTER_KEY_MS = 5000

/** Chromium lets the rows that terminals have drawn and dropped pile up, to more than all that is still in use. */
export function collectGarbageInPauses(): void {
  let [hasDrawn, keyAt, collectedAt] = [false, 0, 0]
  bridge.on('frame', () => (hasDrawn = true))
  for (const type of ['keydown', 'wheel'])
    window.addEventListener(type, ({ timeStamp }) => (keyAt = timeStamp), { capture: true, passive: true })
  setInterval(() => {
    const now = performance.now()
    if (!hasDrawn || now - keyAt < AFTER_KEY_MS || now - collectedAt < COLLECT_EVERY_MS) return
    ;[hasDrawn, collectedAt] = [false, now]
    bridge.releaseMemory()
  }, AFTER_KEY_MS)
}
