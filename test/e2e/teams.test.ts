import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnScript, statusOf } from '../support/fleet'
import { mcp } from '../support/script'
import { dialogText } from './agents'
import { clickNotification, expectKeyboardIn, recordNotifications } from './desktop'
import { armedEntry, dialogClosed, fromPalette } from './page'

const handoff = (text: string, outcome?: string) => mcp('muster', 'handoff', { text, outcome })

test('a team opens as a grid, its board shows the task, and the inbox takes the decisions [long]', async ({
  sandbox,
}) => {
  const { model } = sandbox
  await addShop(sandbox)
  await spawnScript(sandbox)
  model.on('stage plan.', handoff('Which <b>cart</b>?', 'question'))
  model.on('The user answers:\nThe big one', handoff('1. Add the cart'))
  model.on('stage write.', handoff('Written'))
  const app = await launchApp(sandbox)
  const { page } = app
  const { keyboard } = page
  await expectKeyboardIn(app, 'shop-1')
  await sandbox.json('team', 'start', 'shop', 'planner-writer')
  await expectKeyboardIn(app, 'planner-writer-plan-1')
  expect(await app.pane('shop-1').count()).toBe(0)

  await page.getByRole('button', { name: 'Teams' }).click()
  await page.getByRole('button', { name: 'Add a task…' }).click()
  await page.getByRole('textbox', { name: 'Task', exact: true }).fill('Add a cart')
  await expectAccessible(page)
  await app.button('Add task').click()
  await dialogClosed(app)
  const column = (name: string) => page.getByRole('region', { name, exact: true }).locator('[data-task]')
  await column('plan').filter({ hasText: 'Which <b>cart</b>?' }).waitFor()
  await expectAccessible(page)
  await column('plan').click()
  await page.getByRole('region', { name: 'The task' }).waitFor()
  await expectAccessible(page)
  await page.getByLabel('Your answer').fill('The big one')
  await app.button('Answer').click()
  await column('plan').filter({ hasText: 'Needs approval' }).waitFor()
  await dialogClosed(app)

  await keyboard.press('Control+Shift+I')
  await armedEntry(app).filter({ hasText: '1. Add the cart' }).waitFor()
  await keyboard.press('a')
  await page.getByRole('button', { name: 'Teams' }).click()
  await column('Done').waitFor()

  await recordNotifications()
  await sandbox.json('kill', 'planner-writer-plan-1', 'planner-writer-write-1')
  await keyboard.press('Escape')
  await sandbox.json('task', 'add', 'shop', 'Add a basket')
  await page.locator('.status-bar').getByText('1 needs you').waitFor()
  await clickNotification()
  await armedEntry(app).filter({ hasText: 'where no planner is running' }).waitFor()
  await keyboard.press('o')
  await column('plan').filter({ hasText: 'Add a basket' }).waitFor()
})

test('roles are listed, created and edited in the window, and an agent shows what it was given', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  const app = await launchApp(sandbox)
  const { page } = app
  await fromPalette(app, 'Roles…')
  await page.getByRole('button', { name: /^tester/ }).click()
  await expect.poll(() => page.getByLabel('File').inputValue()).toContain('You are the tester.')
  await app.button('New role').click()
  await page.getByLabel('File').fill('---\nname: poet\nmaxTurns: many\n---\nRhyme.')
  await app.button('Save').click()
  await expect.poll(() => dialogText(app)).toContain('line 3: maxTurns')
  await expectAccessible(page)
  await page.getByLabel('File').fill('---\nname: poet\n---\nRhyme.')
  await app.button('Save').click()
  await page.locator('.library-list [aria-current="true"]', { hasText: 'poet' }).waitFor()
  await page.getByLabel('File').fill('---\nname: poet\n---\nRhyme well.')
  await app.button('Save').click()
  await expect.poll(() => readFileSync(join(sandbox.musterHome, 'roles/poet.md'), 'utf8')).toContain('Rhyme well.')
  await app.button('Close').click()

  await page.getByRole('button', { name: 'More options…' }).click()
  await page.getByRole('combobox', { name: 'Role' }).selectOption('poet')
  await app.button('Start agent').click()
  await expectKeyboardIn(app, 'shop-1')
  expect(await statusOf(sandbox)).toMatchObject({ role: 'poet' })
  await fromPalette(app, 'Show what it was given…')
  await expect.poll(() => dialogText(app)).toMatch(/house rules.*Rhyme well\./s)
  await expectAccessible(page)
})
