import { setTimeout as sleep } from 'node:timers/promises'
import type { App } from '../test/support/app'
import type { Sandbox } from '../test/support/sandbox'
import { paintAfter } from './paint'

export const KEYS = 60

const TYPIST = `stty -echo; echo ready; while read -rn1; do printf '\\rkey-%d.' $((++count)); done`

/** Starts the agent `typist`. The function presses a key, and gives the time until its echo is painted. */
export async function startTypist(
  sandbox: Sandbox,
  { page, pane }: App,
  host = 'local',
): Promise<() => Promise<number>> {
  const [typist] = await sandbox.json('spawn', 'shop', '--host', host, '--name', 'typist', '--', 'bash', '-c', TYPIST)
  let keys = 0
  return async () => {
    // Uneven, so that the keys fall at every point of a frame.
    await sleep(30 + Math.random() * 40)
    const rows = pane(typist?.name ?? '').locator('.xterm-rows')
    return (await paintAfter(rows, `key-${++keys}.`, () => page.keyboard.press('x'))).sinceKeyMs
  }
}

/** Shows the typist's pane and 8 others that hold the text, with the keyboard in the first. */
export async function showNine({ page, pane }: App, text: RegExp): Promise<void> {
  await page.getByRole('group', { name: 'Grid' }).getByText('9').click()
  await page.locator('[data-terminal] .xterm-rows', { hasText: text }).nth(8).waitFor()
  await pane('typist').locator('.xterm').click()
}
