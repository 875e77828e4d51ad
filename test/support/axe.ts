import { AxeBuilder } from '@axe-core/playwright'
import type { Page } from 'playwright-core'
import { expect } from 'vitest'

/** In both themes. A terminal's own colours are its program's choice. */
export async function expectAccessible(page: Page, within = 'html') {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    await page.evaluate(() => document.getAnimations().forEach((animation) => animation.cancel()))
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .include(within)
      .exclude('.xterm-rows')
      .analyze()
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    expect(
      serious.flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html} ${failureSummary}`),
      ),
    ).toEqual([])
  }
  await page.emulateMedia({ colorScheme: null, reducedMotion: null })
}
