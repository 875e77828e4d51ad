import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp, type App } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne, spawnScript, statusOf } from '../support/fleet'
import { bash, hold, script } from '../support/scripted-model'
import { enter, spawnRecorder, stateOf } from './agents'
import { armedEntry, fromPalette } from './page'

async function showEntry(app: App, text: string) {
  await app.page.locator('.inbox-row').filter({ hasText: text }).click()
  await armedEntry(app).filter({ hasText: text }).waitFor()
}

test('the radar shows a conflict and tells an agent, and the review holds the proof [long]', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  writeFileSync(join(repo, 'Makefile'), 'test:\n\ttrue\n')
  const first = await spawnRecorder(sandbox)
  const second = await spawnRecorder(sandbox)
  writeFileSync(join(first.worktree, 'price.txt'), 'ten\n')
  writeFileSync(join(second.worktree, 'price.txt'), 'twelve\n')
  const app = await launchApp(sandbox)
  const { page } = app
  await enter(app, 'shop-1')

  await fromPalette(app, 'Conflict radar')
  const pair = page.getByRole('listitem', { name: 'shop-1 and shop-2' })
  await pair.filter({ hasText: /price\.txt.*<<<<<<< shop-1.*ten.*twelve/s }).waitFor()
  await page.getByRole('region', { name: 'Landing order' }).getByText('after an update with shop-1').waitFor()
  await expectAccessible(page)
  await pair.getByLabel('Whom to tell').selectOption('shop-1')
  await pair.getByRole('button', { name: 'Tell it what shop-2 changed' }).click()
  await expect.poll(first.received).toContain('+twelve')

  await page.keyboard.press('Control+Shift+I')
  await showEntry(app, 'Would conflict')
  await page.locator('.inbox-entry').getByText('twelve').waitFor()
  await page.keyboard.press('t')
  await expect.poll(second.received).toContain('+ten')

  await enter(app, 'shop-1')
  await page.keyboard.press('Control+Shift+D')
  const evidence = page.getByRole('region', { name: 'Checks' })
  await evidence.getByRole('button', { name: 'Choose checks…' }).click()
  await page.getByRole('textbox', { name: 'Checks' }).fill('price: cat price.txt && grep -q eleven price.txt')
  await app.button('Add make test').waitFor()
  await expectAccessible(page)
  await app.button('Save').click()
  await evidence.getByRole('button', { name: 'Run checks' }).click()
  await evidence.filter({ hasText: /price failed.*ten/s }).waitFor()
  writeFileSync(join(first.worktree, 'price.txt'), 'eleven\n')
  writeFileSync(join(first.worktree, 'price.test.js'), "test.skip('adds up', () => {})\n")
  await evidence.getByText('changed since').waitFor()
  await evidence.getByRole('button', { name: 'Run checks', disabled: false }).click()
  await evidence.filter({ hasText: /verified.*price\.test\.js/s }).waitFor()
  await expectAccessible(page)
  await enter(app, 'shop-1')
  await app.pane('shop-1').getByRole('button', { name: 'verified' }).waitFor()
})

test('queued agents say why, and can be moved, started anyway or let in by a higher cap', async ({ sandbox }) => {
  sandbox.configure({ capacity: { maxAgents: 1 } })
  await addShop(sandbox)
  for (let count = 0; count < 3; count++) await spawnScript(sandbox, 'echo ready')
  const app = await launchApp(sandbox)
  const { page } = app
  await app.row('shop-3').click()
  const pane = app.pane('shop-3')
  await pane.getByText('2 of 2').waitFor()
  await pane.getByRole('button', { name: 'Move to the front' }).click()
  await pane.getByText('1 of 2').waitFor()

  await page.keyboard.press('Control+Shift+O')
  const card = (name: string) => page.locator(`.card:has([data-card="${name}"])`)
  await card('shop-1')
    .getByText(/B · \d+% CPU/)
    .waitFor()
  await card('shop-3')
    .getByText(/Waits, since/)
    .waitFor()
  await expectAccessible(page)
  await card('shop-2').getByRole('button', { name: 'Start anyway' }).click()
  await expect.poll(() => stateOf(app, 'shop-2')).not.toBe('queued')
  expect(await stateOf(app, 'shop-3')).toBe('queued')

  await page.keyboard.press('Control+Shift+,')
  await page.getByRole('tab', { name: 'Capacity' }).click()
  await page.getByLabel('Most agents at once').fill('3')
  await page.keyboard.press('Enter')
  await expect.poll(async () => (await statusOf(sandbox, 'shop-3')).state).not.toBe('queued')
})

test('one key nudges an agent that goes in circles, and failing checks bring their evidence [long]', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  await sandbox.json('config', 'set', 'projects.shop.checks', '{ test: "echo Out of stock; false" }')
  const tries = Array.from({ length: 6 }, () => bash('cat lost'))
  const { worktree } = await spawnOne(sandbox, '--prompt', script(hold('start'), ...tries, hold()))
  writeFileSync(join(worktree, 'price.txt'), 'ten\n')
  const app = await launchApp(sandbox)
  const { page } = app
  // What happens in a terminal that is on screen counts as seen.
  await enter(app, 'shop-1', '❯')
  await page.keyboard.press('Control+Shift+I')
  await page.getByRole('region', { name: 'Inbox' }).waitFor()
  sandbox.model.release('start')
  await showEntry(app, 'Going in circles')
  await page.keyboard.press('n')
  await expect.poll(() => promptsReceived(sandbox).at(-1)).toContain('going in circles')

  await showEntry(app, 'Checks fail')
  await page.locator('.inbox-row .proof').filter({ hasText: 'failed' }).waitFor()
  await page.getByRole('region', { name: 'Checks' }).getByText('Out of stock', { exact: true }).waitFor()
  await expectAccessible(page)
})
