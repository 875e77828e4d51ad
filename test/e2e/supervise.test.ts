import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne, spawnScript, waitFor } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { writeFiles } from '../support/sandbox'
import { say } from '../support/script'
import { dialogText, notify } from './agents'
import { expectKeyboardIn } from './desktop'
import { dialogClosed, fromPalette } from './page'

test('the first run finds the programs, and gets to a working agent in three steps', async ({ sandbox }) => {
  rmSync(join(sandbox.bin, 'claude'))
  const app = await launchApp(sandbox)
  const { page } = app
  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [path] })
  }, sandbox.repo('shop'))
  await page.getByRole('radio', { name: 'codex', checked: true }).waitFor()
  expect(await page.getByRole('radiogroup').innerText()).not.toContain('claude')
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Add a project' }).press('Enter')
  await page.getByLabel('Trust it').check()
  await expectAccessible(page)
  await page.keyboard.press('Control+Enter')
  await page.locator('.welcome textarea:focus').waitFor()
  await page.keyboard.type(sandbox.model.on('Greet', say('Hello there')))
  await page.keyboard.press('Control+Enter')
  await expectKeyboardIn(app, 'shop-1')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ program: 'codex', lastMessage: 'Hello there' })
})

test('the palette reaches an agent by any of its names, every action and every command [long]', async ({ sandbox }) => {
  const { repo, agentWithPull, prs } = await shopOnGitHub(sandbox)
  repo.issue({ number: 77, title: 'Slow checkout' })
  await spawnScript(sandbox, '', '--branch', 'feature/dark-mode')
  const { pr } = await agentWithPull()
  await spawnOne(sandbox, '77', '--', 'sh', '-c', 'exec cat >/dev/null')
  await prs()
  const app = await launchApp(sandbox)
  const { page } = app
  // The palette goes by the board as it was at the last key.
  await app.row('shop-2').getByRole('img', { name: 'open PR' }).waitFor()
  for (const [text, agent] of [
    [`${pr.url}/files`, 'shop-2'],
    ['dark-mo', 'shop-1'],
    ['#77', 'shop-3'],
    [`${pr.number}`, 'shop-2'],
    ['https://github.com/acme/shop/issues/77', 'shop-3'],
    ['SHOP-1', 'shop-1'],
  ] as const) {
    await fromPalette(app, text, agent)
    await expectKeyboardIn(app, agent)
  }
  await fromPalette(app, 'put to sleep')
  await waitFor(sandbox, 'asleep')
  await fromPalette(app, 'muster project branches')
  await app.button('Run').click()
  expect(await page.getByRole('region', { name: 'Result' }).innerText()).toContain('feature/dark-mode')
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await dialogClosed(app)
  await page.keyboard.press('Control+Shift+P')
  await page.getByRole('option').first().waitFor()
  await expectAccessible(page)
})

test('search lands on the place in an archived conversation, and can bring its agent back [long]', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', sandbox.model.on('Explain', say('The <b>rounding</b> is off by a cent')))
  await waitFor(sandbox, 'idle')
  await sandbox.json('kill', 'shop-1')
  const app = await launchApp(sandbox)
  const { page } = app
  await page.keyboard.press('Control+Shift+Slash')
  await page.getByRole('combobox', { name: 'Search all conversations' }).pressSequentially('off by a')
  await page.getByRole('option', { selected: true }).locator('mark', { hasText: 'off by a' }).waitFor()
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  expect(await page.locator('.log [aria-current]').innerText()).toBe('The <b>rounding</b> is off by a cent')
  await expectAccessible(page)
  await app.button('Restore').click()
  await expectKeyboardIn(app, 'shop-1')
})

test('the overview filters, groups and acts on several agents, and sums up an absence [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(
    sandbox,
    '--model',
    'claude-opus-4-6',
    '--prompt',
    sandbox.model.on('Add a cart', say('The cart is in')),
  )
  for (const name of ['alpha', 'beta']) await spawnScript(sandbox, `echo ${name} says hello`, '--name', name)
  writeFiles(worktree, { 'cart.js': 'one\ntwo\n' })
  await waitFor(sandbox, 'idle')
  await notify(sandbox, 'beta', 'Out of disk')
  const app = await launchApp(sandbox)
  const { page } = app
  const { keyboard } = page
  await expectKeyboardIn(app, 'shop-1')
  // Before the page's own scripts, since any move of the pointer counts as coming back.
  await page.addInitScript(() => localStorage.setItem('presentAt', `${Date.now() - 3_600_000}`))
  await page.reload()
  await page.locator('.app').waitFor()
  await keyboard.press('Shift')
  await page.getByText('Since you left: 1 finished, 1 stuck.').waitFor()
  await keyboard.press('Control+Shift+O')
  await page.locator('.notice').waitFor({ state: 'detached' })
  expect(await page.getByRole('region', { name: 'Since you left' }).innerText()).toMatch(
    /shop-1 The cart is in.*beta Says: Out of disk/s,
  )
  const card = (name: string) => page.locator(`[data-card="${name}"]`)
  await expect.poll(() => card('shop-1').innerText()).toMatch(/idle.*The cart is in.*\+2 −0.*\$0/s)
  await expect.poll(() => card('alpha').innerText()).toContain('alpha says hello')
  const heights = await page.locator('[data-card]').evaluateAll((cards) => cards.map((each) => each.clientHeight))
  expect(new Set(heights).size).toBe(1)
  await expectAccessible(page)

  await page.getByLabel('Group by').selectOption('state')
  await expect
    .poll(() => page.locator('.overview section:has(.cards) h3').allTextContents())
    .toEqual(['needs you 1', 'idle 1', 'unknown 1'])
  await page.getByLabel('Only one state').selectOption('idle')
  await expect.poll(() => page.locator('[data-card]').count()).toBe(1)
  await card('shop-1').press('d')
  await page.getByRole('region', { name: 'Changes of shop-1' }).press('Escape')
  expect(await page.getByLabel('Only one state').inputValue()).toBe('idle')
  await page.getByLabel('Only one state').selectOption('')
  await page.getByLabel('Filter').fill('CONVERSATION')
  for (const key of ['Enter', 'Space']) await keyboard.press(key)
  await page.locator('.view').getByRole('button', { name: 'Prompt…' }).click()
  await page.getByRole('dialog').getByRole('textbox').fill('Carry on')
  await keyboard.press('Control+Enter')
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['Add a cart', 'Carry on'])
  await keyboard.press('Escape')
  await dialogClosed(app)

  await page.getByLabel('Filter').fill('says')
  for (const key of ['Enter', 'a']) await keyboard.press(key)
  await page.getByRole('button', { name: 'Sleep', exact: true }).click()
  await sandbox.json('wait', 'alpha', 'beta', '--state', 'asleep')
  await card('alpha').press('a')
  await keyboard.press('Control+Shift+W')
  await page.getByRole('button', { name: 'Undo' }).waitFor()
  expect(await sandbox.json('status')).toMatchObject([{ name: 'shop-1' }])
  await page.getByText('No agent fits').waitFor()
})

test('in a view, keys act on the agent that it shows, and not on the pane behind it', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, '', '--count', '3')
  const app = await launchApp(sandbox)
  const { page } = app
  const press = (key: string) => page.keyboard.press(key)
  const onCard = (name: string) => page.locator(`[data-card="${name}"]:focus`).waitFor()
  const names = async () => (await sandbox.json('status')).map(({ name }) => name).sort()
  await expectKeyboardIn(app, 'shop-1')
  await press('Control+Shift+O')
  await onCard('shop-1')
  await press('ArrowRight')
  await press('Control+Shift+D')
  await page.getByRole('region', { name: 'Changes of shop-2' }).getByText('No changes').waitFor()
  await press('Escape')
  await onCard('shop-2')
  await press('Control+Shift+W')
  await page.getByText('Archived shop-2.').waitFor()
  await page.locator('.view:focus').waitFor()
  await press('Control+Shift+W')

  await press('Control+Shift+P')
  await page.locator('.picker input:focus').waitFor()
  expect(await page.getByRole('option', { name: 'Kill and archive' }).count()).toBe(0)
  await page.keyboard.type('undo')
  await page.getByRole('option', { selected: true, name: 'Undo Archived shop-2.' }).waitFor()
  await press('Enter')
  await expect.poll(names).toEqual(['shop-1', 'shop-2', 'shop-3'])
})

test('the Enter that opens a dialog from the palette does not submit it while it is held', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const head = sandbox.commit((await spawnScript(sandbox)).worktree, { 'cart.js': '' })
  const app = await launchApp(sandbox)
  const { page } = app
  await expectKeyboardIn(app, 'shop-1')
  await page.keyboard.press('Control+Shift+P')
  await page.getByRole('combobox').fill('land with')
  await page.getByRole('option', { selected: true, name: 'Land with no PR… shop-1' }).waitFor()
  await page.keyboard.down('Enter')
  await page.getByRole('dialog', { name: 'Land shop-1' }).locator(':focus').waitFor()
  await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')
  expect(await app.button('Land').getAttribute('aria-disabled')).toBe('false')
  expect(sandbox.git(repo, 'rev-parse', 'main')).not.toBe(head)
  await page.keyboard.press('Enter')
  await expect.poll(() => sandbox.git(repo, 'rev-parse', 'main')).toBe(head)
})

test('settings edit config.yaml with its comments, and show hand edits and mistakes [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const path = join(sandbox.musterHome, 'config.yaml')
  const file = () => readFileSync(path, 'utf8')
  const append = (text: string) => writeFiles(sandbox.musterHome, { 'config.yaml': file() + text })
  append('# My own note\nmodel: sonnet\n')
  const app = await launchApp(sandbox)
  const { page } = app
  const { keyboard } = page
  const section = async (name: string) => {
    await page.getByRole('tab', { name }).click()
    await expectAccessible(page)
  }
  await expectKeyboardIn(app, 'shop-1')
  await keyboard.press('Control+Shift+Comma')
  await page.getByLabel('Its model').fill('opus')
  for (const name of ['Programs', 'Projects', 'Reactions', 'Notifications']) await section(name)
  await page.getByLabel('Finished').click()
  await page.getByLabel('Quiet hours').fill('late')
  await keyboard.press('Enter')
  await expect.poll(() => dialogText(app)).toContain('Must be two times')
  await page.getByLabel('Quiet hours').fill('22:00-08:00')
  await section('Shortcuts')
  await page.getByLabel('Overview', { exact: true }).last().press('z')
  await expect
    .poll(file)
    .toMatch(
      /# My own note\nmodel: opus\nnotifications:\n +off:\n +- finished\n +quietHours: 22:00-08:00\nshortcuts:\n +overview: Z\n/,
    )

  await section('Appearance')
  append('font: { size: 17 }\n')
  await expect.poll(() => page.getByLabel('Font size').inputValue()).toBe('17')
  append('theme: blue\n')
  await expect.poll(() => dialogText(app)).toContain(`line ${file().split('\n').length - 1}: theme`)
  expect(await page.getByLabel('Font size').inputValue()).toBe('17')
  await keyboard.press('Escape')
  await expectKeyboardIn(app, 'shop-1')
  await keyboard.press('Control+Shift+Z')
  await page.getByRole('region', { name: 'Overview' }).waitFor()
})
