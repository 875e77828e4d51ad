import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp, type App } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, losePrompt, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { ask, bash, hold, say } from '../support/script'
import { appWithClaude, dialogText, enter, spawnRecorder, stateOf } from './agents'
import { click } from './page'

const box = ({ page }: App) => page.getByRole('dialog').getByRole('textbox')

const receipts = ({ page }: App) =>
  page.getByRole('region', { name: 'Receipts' }).first().getByRole('listitem').allTextContents()

async function send(app: App, text: string) {
  await box(app).fill(text)
  await box(app).press('Control+Enter')
}

test('the prompt box keeps its text, interrupts, and has a form for slash commands [long]', async ({ sandbox }) => {
  const { model } = sandbox
  const { app } = await appWithClaude(sandbox, 'working', '--prompt', model.on('Work', say('On it'), hold()))
  const { keyboard } = app.page
  const size = () => app.pane('shop-1').locator('.terminal-view').boundingBox()
  const before = await size()
  await keyboard.press('Control+Shift+S')
  await keyboard.type('/tmp is full\nof "logs"')
  expect(await size()).toEqual(before)
  await keyboard.press('Escape')
  await expect.poll(app.focused).toBe('shop-1')
  await app.page.reload()
  await expect.poll(app.focused).toBe('shop-1')
  await keyboard.press('Control+Shift+S')
  expect(await box(app).inputValue()).toBe('/tmp is full\nof "logs"')

  await app.page.getByLabel('Slash command').check()
  await app.button('Send command').click()
  await expect.poll(() => dialogText(app)).toContain('A slash command is one line')
  expect(await box(app).inputValue()).toBe('/tmp is full\nof "logs"')

  await app.page.getByLabel('Slash command').uncheck()
  await app.page.getByLabel('Interrupt the turn').check()
  await app.button('Send').click()
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['Work', '/tmp is full\nof "logs"'])
  // The model can have the prompt before the window has its receipt.
  await expect.poll(() => box(app).inputValue()).toBe('')

  const { conversationId } = await waitFor(sandbox, 'idle')
  await app.page.getByLabel('Slash command').check()
  await send(app, '/clear')
  await expect.poll(async () => (await statusOf(sandbox)).conversationId).not.toBe(conversationId)
})

test('a prompt goes to marked agents, a project, a state or all, with receipts and replies [long]', async ({
  sandbox,
}) => {
  const { app } = await appWithClaude(sandbox, 'idle')
  await spawnOne(sandbox)
  await spawnOne(sandbox, '--', 'true')
  await sandbox.json('project', 'add', sandbox.repo('blog'))
  await sandbox.json('spawn', 'blog', '--', 'sh', '-c', 'echo ready; cat')
  await waitFor(sandbox, 'idle', 'shop-2')
  await waitFor(sandbox, 'exited', 'shop-3')

  await app.row('shop-3').click({ modifiers: ['Shift'] })
  await app.row('shop-2').click({ modifiers: ['Control'] })
  await app.page.getByRole('button', { name: 'Prompt…' }).click()
  await send(app, 'Rebase on main')
  await expect.poll(() => receipts(app)).toEqual(['shop-1delivered', expect.stringMatching(/^shop-3failed.*exited/)])
  await app.button('Send again to shop-3').waitFor()

  const to = app.page.getByLabel('To', { exact: true })
  await to.selectOption('All running in shop')
  await app.page.getByLabel('Wait for replies').check()
  await send(app, sandbox.model.on('How far are you?', hold(), say('Tests pass. <b>One</b> file is left.')))
  await sandbox.model.held()
  await app.page.keyboard.press('Escape')
  await expect.poll(app.focused).toBe('shop-1')
  sandbox.model.release()
  await click(app, 'Show')
  await expect
    .poll(() => receipts(app))
    .toEqual(['shop-1', 'shop-2'].map((name) => `${name}deliveredTests pass. <b>One</b> file is left.`))
  expect(await dialogText(app)).toContain('Skipped shop-3')
  expect(await to.inputValue()).toBe('All running in shop')

  await to.selectOption('All that are unknown')
  await send(app, 'By state')
  await expect.poll(() => receipts(app)).toEqual([expect.stringMatching(/^blog-1unconfirmed/)])
  await to.selectOption('All running agents')
  await send(app, 'To all')
  await expect.poll(() => receipts(app)).toHaveLength(3)
})

test('held prompts are edited and withdrawn, and a change that comes too late is kept [long]', async ({ sandbox }) => {
  const { model } = sandbox
  const { app } = await appWithClaude(sandbox, 'working', '--prompt', model.on('Work', hold()))
  for (const text of ['Run the tests', 'Delete the tests', 'Open a PR']) await tell(sandbox, text)
  await app.pane('shop-1').getByRole('button', { name: '3 held' }).click()
  await app.button('Edit').first().click()
  await box(app).fill('Run the linter')
  await app.button('Save').click()
  await box(app).waitFor({ state: 'detached' })
  await app.button('Withdraw').nth(1).click()
  await expect.poll(() => dialogText(app)).not.toContain('Delete the tests')
  await app.button('Edit').last().click()
  await box(app).fill('Open a draft PR')

  model.release()
  await app.button('Send as a new prompt').click()
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['Work', 'Run the linter', 'Open a PR', 'Open a draft PR'])
  await expect.poll(() => dialogText(app)).toContain('No prompt is waiting')
})

test.for([
  ['Send again', ['Lost']],
  ['Dismiss', []],
] as const)('an unconfirmed prompt waits for "%s"', async ([choice, received], { sandbox }) => {
  const { app, agent } = await appWithClaude(sandbox, 'idle')
  await losePrompt(sandbox, agent.pid, 'Lost')
  await app.pane('shop-1').getByText('Ended by signal 9', { exact: true }).waitFor()
  await app.pane('shop-1').getByRole('button', { name: 'Restart' }).click()
  await waitFor(sandbox, 'idle')

  await app.pane('shop-1').getByRole('button', { name: '1 unconfirmed' }).click()
  await app.button(choice).click()
  await expect.poll(() => dialogText(app)).toContain('No prompt is waiting')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox)).toEqual(received)
})

test('an answer goes to the dialog that is on show, and to no other', async ({ sandbox }) => {
  const steps = [bash('touch a'), bash('touch b'), bash('touch c'), bash('touch d')]
  const { app, agent } = await appWithClaude(sandbox, 'blocked', '--prompt', sandbox.model.on('Add files', ...steps))
  const made = () => ['a', 'b', 'c', 'd'].filter((file) => existsSync(join(agent.worktree, file)))
  const allow = app.button('Allow once')
  await app.pane('shop-1').getByRole('button', { name: 'Answer…' }).click()
  await expect.poll(() => dialogText(app)).toMatch(/tool\s+Bash\s+touch a/)
  await expect.poll(() => allow.isEnabled()).toBe(true)
  for (const key of ['Enter', 'Control+Enter', 'Space']) await app.page.keyboard.press(key)
  const place = await allow.boundingBox()

  await sandbox.json('answer', 'shop-1', 'allow', '--dialog', (await statusOf(sandbox)).dialog ?? '')
  await expect.poll(() => app.row('shop-1').textContent()).toContain('touch b')
  await app.button('Show the new one').waitFor()
  expect(await allow.isEnabled()).toBe(false)
  expect(await allow.boundingBox()).toEqual(place)
  expect(await dialogText(app)).not.toContain('touch b')
  await app.button('Show the new one').click()
  await expect.poll(() => dialogText(app)).toContain('touch b')
  expect(made()).toEqual(['a'])
  await allow.click()
  await expect.poll(app.focused).toBe('shop-1')

  // Its row can name the command as a step, before there is a dialog to answer.
  await expect.poll(() => app.row('shop-1').textContent()).toMatch(/Needs permission.*touch c/)
  await app.pane('shop-1').getByRole('button', { name: 'Answer…' }).waitFor()
  await app.page.keyboard.press('Control+Shift+Y')
  await app.button('Deny').click()
  await expect.poll(() => stateOf(app, 'shop-1')).toBe('idle')
  expect(made()).toEqual(['a', 'b'])
})

test('a question is answered in words, and the log shows the conversation [long]', async ({ sandbox }) => {
  const steps = [
    say('Let me look.'),
    bash('ls'),
    ask('When should a card expire?', ['Never', 'After a year']),
    say('Cards expire:\n\n  - after <i>two</i> years'),
  ]
  const { app } = await appWithClaude(sandbox, 'blocked', '--prompt', sandbox.model.on('Add gift cards', ...steps))
  await app.pane('shop-1').getByRole('button', { name: 'Answer…' }).click()
  await box(app).fill('After two years')
  await expect.poll(() => app.button('Answer').isEnabled()).toBe(true)
  await app.button('Answer').click()
  await expect.poll(app.focused).toBe('shop-1')

  await app.page.keyboard.press('Control+Shift+L')
  const entries = (kind: string) => app.page.getByRole('log').locator(`[data-kind="${kind}"]`).allTextContents()
  await expect.poll(() => entries('reply')).toEqual(['Let me look.', 'Cards expire:\n\n  - after <i>two</i> years'])
  expect(await entries('prompt')).toEqual([expect.stringMatching(/\d:\d\d.*Add gift cards$/)])
  expect((await entries('tool'))[0]).toBe('Bash ls')
  expect(await entries('result')).toEqual(['README.md', expect.stringContaining('After two years')])
})

test('a key or double click that closes a dialog does not go on into the terminal', async ({ sandbox }) => {
  await addShop(sandbox)
  const { received } = await spawnRecorder(sandbox, String.raw`\033[?1000h\033[?1006h`)
  const app = await launchApp(sandbox)
  const { keyboard, mouse } = app.page
  await enter(app, 'shop-1')
  await keyboard.press('Control+Shift+S')
  await app.button('Close').focus()
  await keyboard.down('Enter')
  await expect.poll(app.focused).toBe('shop-1')
  await keyboard.down('Enter')
  await keyboard.up('Enter')

  await keyboard.press('Control+Shift+S')
  await app.button('Close').click()
  await expect.poll(app.focused).toBe('shop-1')
  await mouse.down({ clickCount: 2 })
  await mouse.up({ clickCount: 2 })
  await keyboard.down('.')
  await keyboard.down('.')
  await expect.poll(received).toBe('..')
})
