import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { Action } from '../../src/shared/actions'
import { launchApp, type App } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { spawnScript, statusOf } from '../support/fleet'
import { startGitHub } from '../support/github'
import { startLinear } from '../support/linear'
import type { Sandbox } from '../support/sandbox'
import { say } from '../support/scripted-model'
import { dialogText, spawnRecorder } from './agents'
import { dialogClosed } from './page'

const HOSTILE = '<img src=x><b>bold</b> $(id) \u001b[31mred'

async function shopOnGitHub(sandbox: Sandbox) {
  const github = await startGitHub()
  onTestFinished(github.close)
  Object.assign(sandbox.env, github.env)
  // A new head counts as unsettled for one interval.
  sandbox.configure({ github: { pollEvery: 1 } })
  const folder = sandbox.repo('shop', { remote: true })
  const repo = github.repo('example/shop', `${folder}.git`)
  const add = () => sandbox.json('project', 'add', folder, '--trust', '--github', 'example/shop')
  const push = (worktree: string, file: string) => {
    sandbox.commit(worktree, { [file]: 'new\n' })
    sandbox.git(worktree, 'push', 'origin', 'HEAD')
  }
  const openPull = ({ name, worktree }: { name: string; worktree: string }, title = name) => {
    push(worktree, name)
    return repo.pull({ head: sandbox.git(worktree, 'branch', '--show-current'), title })
  }
  return { github, repo, folder, add, push, openPull }
}

const panel = ({ page }: App) => page.getByRole('complementary', { name: 'Pull requests' })
const row = (app: App, number: number) => panel(app).getByRole('listitem', { name: `PR ${number}`, exact: true })
const groups = (app: App) => panel(app).locator('section h3').allTextContents()
const choose = ({ electron }: App, action: Action) =>
  electron.evaluate(
    ({ BrowserWindow }, name) => BrowserWindow.getAllWindows()[0]?.webContents.send('action', name),
    action,
  )
const refresh = (sandbox: Sandbox) => sandbox.json('prs', '--refresh')

test('PRs are grouped by what to do next, their text stays text, and a click goes to the agent', async ({
  sandbox,
}) => {
  const { repo, folder, add, push, openPull } = await shopOnGitHub(sandbox)
  await add()
  openPull(await spawnScript(sandbox)).check('tests', 'success')
  const waiting = openPull(await spawnScript(sandbox), HOSTILE)
  waiting.check('tests', 'pending')
  sandbox.git(folder, 'switch', '--create', 'by-hand')
  push(folder, 'by-hand')
  repo.pull({ head: 'by-hand' }).check('<i>lint</i>', 'failure')
  await refresh(sandbox)
  const app = await launchApp(sandbox)
  const { keyboard, mouse } = app.page
  await mouse.move(400, 400)
  await expect.poll(() => groups(app)).toEqual(['Ready to merge', 'Waiting for CI or review', 'Your other PRs'])
  expect(await row(app, 3).innerText()).toContain('<i>lint</i>')
  const title = row(app, 2).getByRole('button').first()
  expect(await title.textContent()).toMatch(/^<img src=x><b>bold<\/b> \$\(id\) .*red$/)
  expect(await title.textContent()).not.toContain('\u001b')
  expect(await panel(app).locator('img, i').count()).toBe(0)

  await title.click()
  await expect.poll(app.focused).toBe('shop-2')
  waiting.check('tests', 'success')
  await refresh(sandbox)
  await row(app, 2).getByRole('img', { name: '1/1 checks passed' }).waitFor()
  expect(await groups(app)).toHaveLength(3)
  await mouse.move(400, 400)
  await expect.poll(() => groups(app)).toEqual(['Ready to merge', 'Your other PRs'])

  await keyboard.press('Control+Shift+Period')
  await row(app, 2).locator(':focus').waitFor()
  await keyboard.press('Escape')
  await expect.poll(app.focused).toBe('shop-2')
  await keyboard.press('Control+Shift+Backslash')
  await panel(app).waitFor({ state: 'detached' })

  await app.page.reload()
  await app.page.getByRole('button', { name: 'Show or hide the pull requests' }).waitFor()
  await keyboard.press('Control+Shift+Period')
  await row(app, 3).waitFor()
})

test('a merge is for the commit that was seen, and then the agent can be archived', async ({ sandbox }) => {
  const { add, push, openPull } = await shopOnGitHub(sandbox)
  await add()
  const agent = await spawnScript(sandbox)
  const pull = openPull(agent)
  pull.check('tests', 'success')
  await refresh(sandbox)
  const app = await launchApp(sandbox)
  const button = (name: string) => row(app, 1).getByRole('button', { name, exact: true })
  const pushAgain = async (file: string) => {
    push(agent.worktree, file)
    pull.check('tests', 'success')
    await refresh(sandbox)
  }

  await button('More for PR 1').click()
  await app.page.getByRole('menuitem', { name: 'Merge with options…' }).click()
  await app.button('Merge').waitFor()
  await pushAgain('second')
  await app.button('Merge').click()
  await app.page.getByRole('dialog').getByRole('alert').waitFor()
  await app.button('Cancel').click()

  await button('More for PR 1').hover()
  await pushAgain('third')
  await button('New commits')
    .and(app.page.getByTitle(pull.head.slice(0, 7)))
    .click()
  expect(pull.state).toBe('OPEN')
  await button('Merge').click()
  await expect.poll(() => pull.state).toBe('MERGED')
  await button('Archive').click()
  await app.row('shop-1').waitFor({ state: 'detached' })
})

test('a missing login is a line in the panel, and once connected a PR can be created [long]', async ({ sandbox }) => {
  const { github, repo, add } = await shopOnGitHub(sandbox)
  delete sandbox.env.GH_TOKEN
  await add()
  const { worktree } = await spawnScript(sandbox)
  sandbox.commit(worktree, { 'cart.js': '' }, 'Add the cart')
  const app = await launchApp(sandbox)
  const { page } = app
  await panel(app).getByRole('button', { name: 'Connect…' }).click()
  expect(await dialogText(app)).toContain('secrets.json')
  await page.getByLabel('Token', { exact: true }).fill('wrong')
  await app.button('Connect').click()
  await page.getByRole('dialog').getByRole('alert').waitFor()
  await page.getByLabel('Token', { exact: true }).fill(github.token)
  await app.button('Connect').click()
  await dialogClosed(app)
  await panel(app).getByText('No pull requests yet').waitFor()
  expect(readFileSync(join(sandbox.musterHome, 'secrets.json'), 'utf8')).toContain(github.token)

  await panel(app).getByRole('button', { name: 'Create PR…' }).click()
  expect(await page.getByLabel('Title').inputValue()).toBe('Add the cart')
  await page.getByLabel('Title').fill('A cart')
  await app.button('Push and create PR').click()
  await row(app, 1).getByRole('button', { name: 'A cart' }).waitFor()
  expect(repo.pulls).toMatchObject([{ title: 'A cart', state: 'OPEN' }])
  await app.row('shop-1').getByRole('img', { name: 'open PR' }).waitFor()
})

test('the picker starts an agent for each chosen issue, and marks it as taken [long]', async ({ sandbox }) => {
  const { repo, add } = await shopOnGitHub(sandbox)
  const linear = await startLinear()
  onTestFinished(linear.close)
  Object.assign(sandbox.env, linear.env)
  repo.issue({ title: HOSTILE })
  repo.issue({ title: 'Empty cart', labels: ['bug'] })
  linear.issue({ identifier: 'INT-7', title: 'Send receipts', assignee: 'me' })
  await add()
  const app = await launchApp(sandbox)
  const { page } = app
  const options = page.getByRole('listbox').getByRole('option')
  await page.keyboard.press('Control+Shift+N')
  await app.button('From issues…').click()
  await expect.poll(() => options.count()).toBe(3)
  expect(await dialogText(app)).toContain('<img src=x><b>bold</b>')
  for (const search of ['bug cart', 'int-7']) {
    await page.keyboard.type(search)
    await page.keyboard.press('ArrowDown')
    await page.keyboard.press('Space')
  }
  await app.button('Start 2 agents').waitFor()
  await page.keyboard.press('Enter')
  await dialogClosed(app)
  expect((await sandbox.json('status')).map(({ issue }) => issue)).toEqual(
    expect.arrayContaining([expect.stringContaining('2'), expect.stringContaining('INT-7')]),
  )

  await page.keyboard.press('Control+Shift+Semicolon')
  await expect.poll(() => options.filter({ hasText: 'taken by' }).count()).toBe(2)
})

test("a stranger's comment is shown as text, and reaches the agent only when forwarded", async ({ sandbox }) => {
  const { add, openPull } = await shopOnGitHub(sandbox)
  await add()
  const agent = await spawnRecorder(sandbox)
  const pull = openPull(agent)
  pull.comment({ author: 'visitor', association: 'NONE', body: HOSTILE })
  pull.comment({ author: 'spammer', association: 'NONE', body: 'Buy now' })
  await refresh(sandbox)
  const app = await launchApp(sandbox)
  await row(app, 1)
    .getByRole('button', { name: /^(2 held|Read comments)/ })
    .click()
  const comment = (author: string) => app.page.getByRole('region', { name: `Comment by ${author}` })
  expect(await comment('visitor').innerText()).toContain('<img src=x><b>bold</b> $(id)')
  expect((await statusOf(sandbox)).prompts).toEqual([])
  expect(agent.received()).toBe('')
  await comment('spammer').getByRole('button', { name: 'Dismiss' }).click()
  await comment('spammer').getByText('Dismissed').waitFor()
  await comment('visitor').getByRole('button', { name: 'Forward' }).click()
  await expect.poll(agent.received).toContain('<b>bold</b>')
  expect(agent.received()).not.toContain('Buy now')
  expect(agent.received()).not.toContain('\u001b[31m')
})

test('the steps of a row reach the core: fix, auto-merge on and off, push, and start an agent [long]', async ({
  sandbox,
}) => {
  const { repo, folder, add, push, openPull } = await shopOnGitHub(sandbox)
  await add()
  await sandbox.json('project', 'set', 'shop', '--no-reactions')
  const agent = await spawnRecorder(sandbox)
  const pull = openPull(agent)
  pull.check('tests', 'failure')
  sandbox.git(folder, 'switch', '--create', 'by-hand')
  push(folder, 'by-hand')
  sandbox.git(folder, 'switch', 'main')
  repo.pull({ head: 'by-hand' })
  await refresh(sandbox)
  const app = await launchApp(sandbox)
  const button = (name: string, number = 1) => row(app, number).getByRole('button', { name, exact: true })

  await button('Ask the agent to fix').click()
  await expect.poll(agent.received).toContain('Failed: tests')
  pull.check('tests', 'pending')
  await button('Enable auto-merge').click()
  const autoMerge = row(app, 1).getByRole('img', { name: 'auto-merge is on' })
  await autoMerge.waitFor()
  // A row takes no step until its last one has had its reply.
  await app.page.getByRole('progressbar').waitFor({ state: 'detached' })
  await button('More for PR 1').click()
  await app.page.getByRole('menuitem', { name: 'Cancel auto-merge' }).click()
  await autoMerge.waitFor({ state: 'detached' })

  const head = sandbox.commit(agent.worktree, { more: '' })
  await panel(app).getByRole('button', { name: 'Push…' }).click()
  await app.button('Push').click()
  await dialogClosed(app)
  expect(pull.head).toBe(head)

  await button('Start an agent on this', 2).click()
  await row(app, 2).getByText('shop-2', { exact: true }).waitFor()
  expect(await statusOf(sandbox, 'shop-2')).toMatchObject({ branch: 'by-hand', pr: { number: 2 } })
})

test('Linear is connected by a command and forgotten, and work off GitHub is reviewed but gets no PR [long]', async ({
  sandbox,
}) => {
  const { add } = await shopOnGitHub(sandbox)
  const linear = await startLinear()
  onTestFinished(linear.close)
  const { LINEAR_API_KEY: key, ...address } = linear.env
  Object.assign(sandbox.env, address)
  await add()
  await sandbox.json('project', 'add', sandbox.repo('notes'), '--trust', '--reviewer', 'claude')
  const [agent] = await sandbox.json('spawn', 'notes', '--', 'cat')
  sandbox.commit(agent?.worktree ?? '', { todo: 'milk\n' })
  sandbox.model.on('> +milk', say('VERDICT: PASS'))
  await refresh(sandbox)
  const app = await launchApp(sandbox)
  const { page } = app
  const work = panel(app).getByRole('group', { name: 'Work of notes-1' })
  await expect.poll(() => work.getByRole('button').allTextContents()).toEqual(['Land…', 'Changes', 'Get a review'])
  await work.getByRole('button', { name: 'Get a review' }).click()
  await page.getByText('The review of notes-1 passed.').waitFor()

  const config = () => readFileSync(join(sandbox.musterHome, 'config.yaml'), 'utf8')
  const openLinear = async () => {
    await choose(app, 'connect')
    await page.getByLabel('Service').selectOption('linear')
  }
  await openLinear()
  await page.getByLabel('Run a command').check()
  await page.getByRole('dialog').getByRole('textbox').fill(`echo ${key}`)
  await app.button('Connect').click()
  await page.getByText('Connected to linear as').waitFor()
  expect(config()).toContain('tokenCommand')
  await openLinear()
  await app.button('Forget the saved login').click()
  await expect.poll(config).not.toContain('tokenCommand')
})

test('settings, reactions, templates, landing and cleanup reach the core [long]', async ({ sandbox }) => {
  const { folder, add } = await shopOnGitHub(sandbox)
  await add()
  const { worktree } = await spawnScript(sandbox)
  const head = sandbox.commit(worktree, { 'cart.js': '' })
  const app = await launchApp(sandbox)
  const { page } = app
  const config = () => readFileSync(join(sandbox.musterHome, 'config.yaml'), 'utf8')
  const finish = async (button: string) => {
    await app.button(button).click()
    await dialogClosed(app)
  }

  await page.getByRole('button', { name: 'Settings of shop' }).click()
  await page.getByLabel('Merge a PR once').check()
  await finish('Save')
  expect(config()).toContain('autoMerge: true')
  expect(config()).not.toContain('autoCleanup')

  await panel(app).getByLabel('Reactions').click()
  await expect.poll(async () => (await statusOf(sandbox)).reactions).toBe(false)

  await choose(app, 'templates')
  await page.getByRole('dialog').getByRole('textbox').fill('Please do {issue}')
  await app.button('Save').click()
  await page.getByRole('option', { name: '(edited)' }).waitFor({ state: 'attached' })
  expect(config()).toContain('Please do {issue}')
  await finish('Close')

  await panel(app).getByRole('button', { name: 'Land…' }).click()
  await finish('Land')
  expect(sandbox.git(folder, 'rev-parse', 'main')).toBe(head)
  await choose(app, 'cleanup')
  await finish('Archive 1 agent')
  await app.row('shop-1').waitFor({ state: 'detached' })
})
