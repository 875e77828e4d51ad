import { once } from 'node:events'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { hold, say, title } from '../support/script'
import { appWithClaude, dialogText, enter, stateOf } from './agents'
import { click, dialogClosed, tabs } from './page'

test('a kill closes the tab and can be undone, and the archive restores and empties', async ({ sandbox }) => {
  const prompt = sandbox.model.on('Fix the totals', title('Fix rounding of totals'), say('Totals fixed'))
  const { app, agent } = await appWithClaude(sandbox, 'idle', '--prompt', prompt)
  const { keyboard } = app.page
  const { conversationId } = await statusOf(sandbox)
  await spawnScript(sandbox, 'echo ready', '--count', '2')
  const notes = join(agent.worktree, 'notes.txt')
  writeFileSync(notes, 'unsaved')
  await expect.poll(() => tabs(app)).toHaveLength(3)

  for (const key of ['Control', 'Shift', 'W', 'W']) await keyboard.down(key)
  for (const key of ['Control', 'Shift', 'W']) await keyboard.up(key)
  await app.page.getByText('Archived shop-1.').waitFor()
  await expect.poll(() => tabs(app)).toEqual(['shop-2', 'shop-3'])
  await expect.poll(app.focused).toBe('shop-2')
  expect(existsSync(notes)).toBe(false)
  await click(app, 'Undo')
  await expect.poll(app.focused).toBe('shop-1')
  await expect.poll(() => app.screen('shop-1')).toContain('Totals fixed')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ conversationId })
  expect(readFileSync(notes, 'utf8')).toBe('unsaved')

  await app.row('shop-3').click({ modifiers: ['Shift'] })
  await click(app, 'Kill')
  await app.page.getByRole('button', { name: 'Undo' }).waitFor()
  await expect.poll(() => tabs(app)).toEqual([])
  await click(app, 'Archive')
  await expect.poll(() => app.button('Restore').count()).toBe(3)
  await app.button(/^Empty the archive \(\d.*B\)…$/).click()
  await expect.poll(() => dialogText(app)).toContain('Lost for good')
  await keyboard.press('Enter')
  await app.page.getByRole('listitem', { name: 'shop-2' }).getByRole('button', { name: 'Restore' }).click()
  await expect.poll(app.focused).toBe('shop-2')

  await click(app, 'Archive')
  await app.button('Empty shop-3…').click()
  await app.button(/^Empty and free/).click()
  await expect.poll(() => app.button('Restore').count()).toBe(1)
  await app.button(/^Empty the archive/).click()
  await app.button(/^Empty and free/).click()
  await expect.poll(() => dialogText(app)).toContain('The archive is empty')
  expect(await sandbox.json('archive', 'list')).toEqual([])
})

test('an agent that was cut off says so over its last screen, and resumes its conversation [long]', async ({
  sandbox,
}) => {
  const { app } = await appWithClaude(sandbox, 'working', '--prompt', sandbox.model.on('Work', say('Halfway'), hold()))
  await expect.poll(() => app.screen('shop-1')).toContain('Halfway')
  const { conversationId } = await statusOf(sandbox)
  await Promise.all([once(app.electron.process(), 'exit'), sandbox.muster('stop')])

  const again = await launchApp(sandbox)
  await again.pane('shop-1').getByText('It was cut off in a turn').waitFor()
  await enter(again, 'shop-1', 'Halfway')
  await again.page.keyboard.press('Control+Shift+R')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ conversationId })
})

test('a crashed program shows its status and last lines, and restarts in one click', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, '[ -e ran ] || { touch ran; seq 200; echo "Error: port in use"; exit 3; }; echo Serving')
  const app = await launchApp(sandbox)
  await expect
    .poll(() => app.page.locator('.resume-banner').textContent())
    .toMatch(/status 3.*200\nError: port in use/s)
  await click(app, 'Restart')
  await expect.poll(() => app.screen('shop-1')).toContain('Serving')

  await sandbox.json('project', 'set', 'shop', '--setup', 'exit 4')
  await spawnScript(sandbox)
  await app.row('shop-2').click()
  await app.page.locator('.resume-banner').getByText('Its set-up command failed. Exited with status 4').waitFor()
})

test('a branch is adopted with progress shown, and its status, issue, PR and warnings show [long]', async ({
  sandbox,
}) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'branch', 'gift-cards')
  const app = await launchApp(sandbox)
  await click(app, 'Adopt a branch, PR or worktree')
  const target = app.page.getByLabel('Branch, PR or worktree', { exact: true })
  await target.fill('no-such-branch')
  await app.page.getByRole('textbox', { name: 'Prompt' }).fill('Carry on')
  await app.button('Adopt').click()
  await expect.poll(() => app.page.getByRole('alert').textContent()).toContain('no-such-branch')
  await target.fill('gift-cards')
  await app.page.getByLabel('Name', { exact: true }).fill('cards')
  const gate = join(repo, '.git', 'gate')
  writeFileSync(gate, '')
  const slowCheckout = `#!/bin/sh\nwhile [ -e '${gate}' ]; do sleep 0.05; done\n`
  writeFileSync(join(repo, '.git', 'hooks', 'post-checkout'), slowCheckout, { mode: 0o755 })
  await app.button('Adopt').click()
  const progress = app.page.locator('.status-bar [role="progressbar"]', { hasText: 'Adopting…' })
  await progress.waitFor()
  await app.row('cards').getByText('Preparing its worktree').waitFor()
  rmSync(gate)
  await progress.waitFor({ state: 'detached' })
  await expect.poll(app.focused).toBe('cards')
  expect(await waitFor(sandbox, 'idle', 'cards')).toMatchObject({ branch: 'gift-cards' })
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['Carry on'])

  await sandbox.json(
    'update',
    '--agent',
    'cards',
    '--status',
    'In review',
    '--issue',
    '87',
    '--pr',
    '1121',
    '--branch',
    'other',
  )
  await expect.poll(() => app.pane('cards').locator('header').textContent()).toMatch(/In review.*87.*1121/)
  await click(app, 'Details and warnings')
  await app.page.getByText('It says that its branch is other').waitFor()
})

test('the doctor names a fault with its remedy, and checks again', async ({ sandbox }) => {
  await addShop(sandbox)
  const app = await launchApp(sandbox)
  await click(app, 'Doctor')
  const claude = app.page.getByRole('listitem', { name: 'claude' }).first()
  await claude.getByRole('img', { name: 'passed' }).waitFor()
  for (const name of ['notifications', 'focus'])
    await app.page.getByRole('listitem', { name }).getByRole('img', { name: 'passed' }).waitFor()
  rmSync(join(sandbox.bin, 'claude'))
  await app.button('Check again').click()
  await claude.getByRole('img', { name: 'failed' }).waitFor()
  expect(await claude.textContent()).toMatch(/install/i)
})

test('the orchestrator is pinned, and it and the fleet each have a model [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const folder = sandbox.folder('office')
  const app = await launchApp(sandbox)
  const model = app.page.getByLabel('Model')
  await click(app, 'Settings of shop')
  await model.fill('haiku')
  await app.button('Save').click()
  await model.waitFor({ state: 'detached' })
  expect(await spawnOne(sandbox)).toMatchObject({ model: 'haiku' })

  await app.page.keyboard.press('Control+Shift+Quote')
  await app.page.getByLabel('Folder', { exact: true }).fill(folder)
  await model.fill('opus')
  await app.page.getByLabel('Trust it').check()
  await app.button('Start orchestrator').click()
  await expect.poll(app.focused).toBe('orchestrator')
  await expect.poll(() => stateOf(app, 'orchestrator')).toBe('idle')
  expect(await statusOf(sandbox, 'orchestrator')).toMatchObject({ model: 'opus', worktree: folder })
  await expect.poll(() => tabs(app)).toEqual(['orchestrator', 'shop-1'])

  await click(app, 'Settings of the orchestrator')
  await expect.poll(() => model.inputValue()).toBe('opus')
  await model.clear()
  await app.button('Archive it and start anew').click()
  await expect.poll(app.focused).toBe('orchestrator-1')
  expect(await statusOf(sandbox, 'orchestrator-1')).toMatchObject({ model: null, worktree: folder })
})

test('when its agent or project goes, a menu does nothing, a dialog closes and the keys work', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, 'echo ready', '--count', '2')
  const app = await launchApp(sandbox)
  const opened = await app.electron.evaluateHandle(({ Menu }) => ({
    menu: new Promise<Electron.Menu>((resolve) => {
      Menu.prototype.popup = function () {
        resolve(this)
      }
    }),
  }))
  await app.row('shop-2').click({ button: 'right' })
  await sandbox.json('kill', 'shop-2')
  await app.row('shop-2').waitFor({ state: 'detached' })
  await opened.evaluate(
    async ({ menu }) => void (await menu).items.find(({ label }) => label.startsWith('Kill'))?.click(),
  )
  await app.page.getByText('Nothing was done').waitFor()

  await enter(app, 'shop-1')
  const opens = async (key: string, name: string) => {
    await dialogClosed(app)
    await app.page.keyboard.press(`Control+Shift+${key}`)
    await app.page.getByRole('dialog', { name }).waitFor()
  }
  await opens('P', 'Find an agent or a command')
  await app.page.getByRole('option', { name: 'Held prompts' }).click()
  await app.page.getByRole('dialog', { name: 'Held prompts of shop-1' }).waitFor()
  await sandbox.json('kill', 'shop-1')
  await opens('N', 'New agent')
  await sandbox.json('project', 'remove', 'shop')
  await opens('Quote', 'Start the orchestrator')
})
