// What many tests read from the page, or do on it. A read does not wait, so it belongs in `expect.poll`.
import type { App } from '../support/app'

export const tabs = ({ page }: App) => page.getByRole('tab').allTextContents()

export const onScreen = ({ page }: App) =>
  page.locator('[data-terminal]').evaluateAll((panes) => panes.map((pane) => pane.getAttribute('data-terminal')))

export const click = ({ page }: App, name: string) => page.getByRole('button', { name, exact: true }).click()

/** Muster's keys do nothing until then, and a command's result can be on the board before its dialog closes. */
export const dialogClosed = ({ page }: App) => page.getByRole('dialog').waitFor({ state: 'detached' })

/** The inbox's entry, once a key would act on it. */
export const armedEntry = ({ page }: App) => page.locator('.inbox-entry[data-armed="true"]')

/** Types in the palette, and takes its first choice once that has this text. */
export async function fromPalette({ page }: App, typed: string, first = typed) {
  await page.keyboard.press('Control+Shift+P')
  await page.locator('.picker input:focus').fill(typed)
  await page.getByRole('option', { selected: true }).filter({ hasText: first }).waitFor()
  await page.keyboard.press('Enter')
}
