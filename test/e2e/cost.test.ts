import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne, waitFor } from '../support/fleet'
import { bash, hold, script, subagent } from '../support/scripted-model'
import { expectKeyboardIn } from './desktop'
import { armedEntry, fromPalette } from './page'

test('subagents appear without moving rows, costs are charted, and one key raises a budget [long]', async ({
  sandbox,
}) => {
  // A dollar for each reply.
  sandbox.configure({ prices: { 'claude-opus-5-6': { input: 0, output: 50_000 } }, budgets: { day: 100 } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(hold('start'), subagent('Look around', bash('ls'), hold())))
  const app = await launchApp(sandbox)
  const { page } = app
  await expectKeyboardIn(app, 'shop-1')
  await fromPalette(app, 'Costs')
  await page.getByRole('region', { name: 'Costs' }).waitFor()

  await app.row('shop-1').hover()
  sandbox.model.release('start')
  await page.getByRole('img', { name: /: \$3\.00$/ }).waitFor()
  const subagents = page.getByRole('list', { name: 'Subagents and tasks of shop-1' })
  expect(await subagents.count()).toBe(0)
  await page.getByRole('button', { name: 'Subagents', exact: true }).click()
  await subagents.filter({ hasText: /general: Look around.*working.*\$1\.00/ }).waitFor()
  await page.getByRole('row', { name: /general-purpose: Look around.*\$1\.00/ }).waitFor()
  await expectAccessible(page)

  await sandbox.json('raise', 'shop-1', '--to', '3')
  await waitFor(sandbox, 'idle')
  await page.locator('.status-bar').getByText('Over budget').waitFor()
  await page.keyboard.press('Control+Shift+I')
  await armedEntry(app).filter({ hasText: 'Raise to $' }).waitFor()
  await page.keyboard.press('b')
  await expect.poll(() => promptsReceived(sandbox).at(-1)).toContain('Carry on')
})
