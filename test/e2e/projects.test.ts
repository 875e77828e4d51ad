import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { ProjectView } from '../../src/shared/board'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { statusOf } from '../support/fleet'
import { say } from '../support/script'
import { stateOf } from './agents'
import { dropOn, expectKeyboardIn } from './desktop'

test('a picked folder becomes a project whose agents start with no dialog', async ({ sandbox }) => {
  const repo = sandbox.repo('shop')
  sandbox.git(repo, 'branch', 'develop')
  const app = await launchApp(sandbox)
  const { page } = app
  await app.electron.evaluate(({ dialog }, path) => {
    dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [path] })
  }, repo)
  await page.getByRole('button', { name: 'Add a project' }).click()
  expect(await page.getByLabel('Base branch').inputValue()).toBe('main')
  await page.getByLabel('Base branch').selectOption('develop')
  await page.getByLabel('Trust it').check()
  await page.getByLabel('Permissions').selectOption('manual')
  await page.getByLabel('Set-up command').fill('touch set-up')
  await page.getByRole('button', { name: 'Save' }).click()

  await page.getByRole('button', { name: 'More options…' }).click()
  await page.getByRole('textbox', { name: 'Prompt' }).fill(sandbox.model.on('Greet', say('Hello there')))
  expect(await page.getByLabel('Trust it').count()).toBe(0)
  await page.getByLabel('How many').fill('2')
  await page.getByRole('button', { name: 'Start 2 agents' }).click()
  await expectKeyboardIn(app, 'shop-1')
  await expect.poll(() => app.screen('shop-1')).toContain('Hello there')
  await expect.poll(() => stateOf(app, 'shop-2')).toBe('idle')

  const { worktree, start, ports } = await statusOf(sandbox)
  expect(existsSync(join(worktree, 'set-up'))).toBe(true)
  const status = await page.locator('.status-bar').textContent()
  expect(status).toContain(`develop ${start?.commit.slice(0, 7)}`)
  expect(status).toContain(`${ports.first}–${ports.last}`)
  expect(await page.getByText('Skips permissions').count()).toBe(0)
})

test('a dropped plain folder becomes a project, and a failure shows in its dialog', async ({ sandbox }) => {
  const app = await launchApp(sandbox)
  const { page } = app
  await dropOn(app, [700, 400], sandbox.folder('notes'))
  await page.getByText('its agents run in place').waitFor()
  await page.getByLabel('Let each program ask').check()
  await page.getByRole('button', { name: 'Save' }).click()

  await page.getByRole('button', { name: 'More options…' }).click()
  await page.getByRole('combobox', { name: 'Program' }).selectOption({ label: 'A command…' })
  await page.getByRole('textbox', { name: 'Command' }).fill('echo "in $(basename "$PWD")"; exit 3')
  await page.getByLabel('Name').fill('not a name')
  await page.getByRole('button', { name: 'Start agent' }).click()
  expect(await page.getByRole('dialog').getByRole('alert').textContent()).toMatch(/name/)

  await page.getByLabel('Name').fill('scribe')
  await page.keyboard.press('Control+Enter')
  await expect.poll(() => app.screen('scribe')).toContain('in notes')
  await app.pane('scribe').getByRole('button', { name: 'Restart' }).waitFor()
})

test('a project from the CLI is asked about before its first spawn, and muster.yaml needs approval', async ({
  sandbox,
}) => {
  const repo = sandbox.repo('shop', { files: { 'muster.yaml': 'setup: touch approved\n' } })
  await sandbox.json('project', 'add', repo)
  const app = await launchApp(sandbox)
  const { page } = app
  await page.getByRole('button', { name: 'muster.yaml waits' }).click()
  await page.getByText('setup: touch approved').waitFor()
  await page.getByRole('button', { name: 'Approve', exact: true }).click()
  await page.getByRole('button', { name: 'muster.yaml waits' }).waitFor({ state: 'detached' })

  await page.getByRole('button', { name: 'More options…' }).click()
  expect(await page.getByLabel('Permissions').inputValue()).toBe('')
  await page.getByRole('button', { name: 'Start agent' }).click()
  await page.locator('[name="trust"]:focus').waitFor()
  await page.getByLabel('Trust it').check()
  await page.getByLabel('Permissions').selectOption({ label: 'Skip permissions' })
  await page.getByRole('button', { name: 'Start agent' }).click()
  await app.pane('shop-1').getByText('Skips permissions').waitFor()
  expect(await sandbox.json<ProjectView[]>('project', 'list')).toMatchObject([
    { trust: true, permissionMode: 'bypassPermissions' },
  ])
  const { worktree } = await statusOf(sandbox)
  await expect.poll(() => existsSync(join(worktree, 'approved'))).toBe(true)
})
