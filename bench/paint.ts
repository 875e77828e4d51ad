import type { Locator } from 'playwright-core'
import { inTime } from './measure'

interface Paint {
  /** As `Date.now()`. */
  at: number
  sinceKeyMs: number
}

/** Does `act`, and tells when the page had drawn the first frame in which the element holds what is wanted. */
export async function paintAfter(
  element: Locator,
  sought: string | { selector: string },
  act: () => unknown,
): Promise<Paint> {
  const watch = await element.evaluateHandle(
    (node, wanted) => ({
      paint: new Promise<Paint>((resolve) => {
        let keyAt = NaN
        addEventListener('keydown', (event) => (keyAt = event.timeStamp), { capture: true, once: true })
        new MutationObserver((_, mutations) => {
          if (!(typeof wanted === 'string' ? node.textContent.includes(wanted) : node.querySelector(wanted.selector)))
            return
          mutations.disconnect()
          // A new observer is called in the frame that draws this change, and a task queued there runs after it.
          // requestAnimationFrame would wait one frame too many for xterm.js, which itself draws from there.
          new ResizeObserver((_, resizes) => {
            resizes.disconnect()
            setTimeout(() => resolve({ at: Date.now(), sinceKeyMs: performance.now() - keyAt }))
          }).observe(node)
        }).observe(node, { subtree: true, childList: true, characterData: true })
      }),
    }),
    sought,
  )
  await act()
  return inTime(
    `the window shows ${JSON.stringify(sought)}`,
    watch.evaluate(({ paint }) => paint),
  )
}
