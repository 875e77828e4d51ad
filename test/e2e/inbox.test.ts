import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { AgentView } from '../../src/shared/agent'
import type { InboxEntry } from '../../src/shared/inbox'
import { launchApp, type App } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import {
  addShop,
  expectOnScreen,
  promptsReceived,
  spawnOne,
  spawnScript,
  statusOf,
  tell,
  waitFor,
} from '../support/fleet'
import { reactionsOf, shopOnGitHub } from '../support/hub'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ask, askToRun, mcp, say, script, title, write, type Step } from '../support/scripted-model'
import { notify } from './agents'
import { armedEntry, click } from './page'

const inbox = (sandbox: Sandbox) => sandbox.json<InboxEntry[]>('inbox')
const card = ({ page }: App) => page.getByRole('article', { name: 'Entry' })
const rows = ({ page }: App) => page.getByRole('listbox', { name: 'What needs you' }).getByRole('option')
const armed = (app: App) => armedEntry(app).innerText()
const made = (file: string) => (agent: AgentView) => existsSync(join(agent.worktree, file))

async function expectAsking(sandbox: Sandbox, count: number) {
  const known = async () => (await inbox(sandbox)).flatMap(({ request, agents }) => (request?.id ? agents : []))
  await expect.poll(known, { timeout: 60_000 }).toHaveLength(count)
}

test('twenty mixed entries are cleared with no mouse, and one key each beside a reply [long]', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox, {
    config: { github: { pollEvery: 1 } },
    flags: ['--no-reactions'],
  })
  writeFiles(sandbox.home, { '.claude/settings.json': '{}' })
  const spawn = (...steps: Step[]) => spawnOne(sandbox, '--prompt', script(title('Round the totals'), ...steps))
  const group = [await spawn(askToRun('touch tested')), await spawn(askToRun('touch tested'))]
  const editor = await spawn(write('total.ts', 'export const total = (cents: number) =>\n  Math.round(cents) / 100\n'))
  await spawn(ask('When should a coupon expire?', ['After a month', 'After a year']))
  await spawn(say('The totals are rounded.\n\n<b>Shall I go on?</b>'))
  const denied = await spawnOne(sandbox, '--program', 'codex', '--prompt', script(askToRun('touch published')))
  const [ready, red] = [await agentWithPull(), await agentWithPull()]
  ready.pr.check('tests', 'success')
  red.pr.check('lint', 'failure')
  await sandbox.json('spawn', 'shop', '--count', '4', '--', 'sh', '-c', 'echo No space left; exit 3')
  await sandbox.json('spawn', 'shop', '--count', '4', '--', 'echo', 'Built')
  const callers = String.raw`printf '\033]9;The preview is up\007'; exec sleep 600`
  await sandbox.json('spawn', 'shop', '--count', '5', '--', 'sh', '-c', callers)
  const app = await launchApp(sandbox)
  const { keyboard } = app.page
  // The selected pane counts as seen, so it is that of an agent whose dialog stays.
  await expectAsking(sandbox, 5)
  await expect.poll(() => inbox(sandbox)).toHaveLength(20)
  await app.page.locator('.status-bar').getByText('21 need you').waitFor()
  await keyboard.press('Control+Shift+I')
  expect(await armed(app)).toMatch(/2 agents want touch tested/)
  await expectAccessible(app.page, '.view')

  const keys = Object.entries({
    'touch tested': 'a',
    '+  Math.round(cents) / 100': 'a',
    'touch published': 'd',
    'After a year': '2',
    '<b>Shall I go on?</b>': 'r',
    'Ready to merge': 'm',
    lint: 's',
    'No space left': 'e',
    'The preview is up': 'e',
    Built: 'e',
  })
  // Those that were answered finish their turns, and come up again.
  const AGAIN = 4
  for (let left = 20 + AGAIN; left > 0; left--) {
    const text = await armed(app)
    const [, key] = keys.find(([words]) => text.includes(words)) ?? []
    if (text.includes('Done.')) await keyboard.press('e')
    else await keyboard.press(key ?? `no key for ${text}`)
    if (key !== 'r' || text.includes('Done.')) continue
    await keyboard.type('Yes, and add a test')
    await keyboard.press('Enter')
    left++
  }
  await app.page.locator('.view').getByText('Nothing needs you.').waitFor()
  await expectAccessible(app.page, '.view')
  await expect.poll(() => inbox(sandbox)).toEqual([])
  expect([...group.map(made('tested')), made('total.ts')(editor), made('published')(denied)]).toEqual([
    true,
    true,
    true,
    false,
  ])
  expect((await sandbox.muster('log', 'shop-4', '--full')).stdout).toContain('="After a year"')
  expect(promptsReceived(sandbox)).toContain('Yes, and add a test')
  await expect.poll(prs).toContainEqual(expect.objectContaining({ agent: ready.agent.name, state: 'merged' }))
  expect((await statusOf(sandbox, red.agent.name)).snoozed).toMatchObject({ attention: [{ reason: 'pr' }] })
}, 180_000)

test('a key acts only on what was in front of the user', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const caller = await spawnScript(sandbox)
  const spawn = () => spawnOne(sandbox, '--prompt', script(askToRun('touch a'), askToRun('touch b')))
  const first = await spawn()
  await notify(sandbox, caller.name, 'Look')
  await expectAsking(sandbox, 1)
  const app = await launchApp(sandbox)
  const { keyboard } = app.page
  await click(app, '2 need you')
  expect(await armed(app)).toContain('touch a')

  // One that joins the group is left out.
  const late = await spawn()
  await card(app).getByText(`${late.name} asked the same since`).waitFor()
  await keyboard.down('a')
  await expect.poll(() => made('a')(first)).toBe(true)
  await expectAsking(sandbox, 2)
  await expect
    .poll(() => rows(app).allInnerTexts())
    .toMatchObject([/shop-4.*touch a/s, /Look/, /shop-3.*touch b/s].map((text) => expect.stringMatching(text)))

  // The key is still down, and repeats.
  expect(await armed(app)).toMatch(/shop-4.*touch a/s)
  await keyboard.down('a')
  await keyboard.up('a')

  // The entry changes under the key.
  await sandbox.json('answer', late.name, 'allow', '--dialog', (await statusOf(sandbox, late.name)).dialog ?? '')
  await card(app).getByText('This has changed').waitFor()
  await rows(app).first().getByText('2 agents').waitFor()
  await keyboard.press('a')
  await keyboard.press('Enter')
  expect(await armed(app)).toMatch(/2 agents want touch b/)
  await keyboard.press('d')
  for (const { name } of [first, late]) await waitFor(sandbox, 'idle', name)
  expect([first, late].map(made('b'))).toEqual([false, false])
})

test("keys answer Codex's question, review a PR's work, have it fixed, and read its comments [long]", async ({
  sandbox,
}) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  // Codex asks only in plan mode, and refuses that command until its MCP servers have started.
  await spawnOne(sandbox, '--program', 'codex')
  await tell(sandbox, script(mcp('muster', 'status')), '--wait')
  await tell(sandbox, '/plan', '--command')
  await expectOnScreen(sandbox, 'Plan mode')
  await tell(sandbox, script(ask('Which colour?', ['Red', 'Blue'])))
  const [red, commented] = [await agentWithPull(), await agentWithPull()]
  red.pr.check('lint', 'failure')
  commented.pr.comment({ author: 'visitor', association: 'NONE', body: 'Why not green?' })
  await prs()
  await expectAsking(sandbox, 1)
  await expect.poll(() => inbox(sandbox)).toHaveLength(3)
  const app = await launchApp(sandbox)
  const { page } = app
  const pressOn = async (text: string, key: string) => {
    await rows(app).filter({ hasText: text }).click()
    await expect.poll(() => armed(app)).toContain(text)
    await page.keyboard.press(key)
  }
  await page.keyboard.press('Control+Shift+I')

  // The key stays down, and marks no file as viewed.
  await rows(app).filter({ hasText: red.agent.name }).click()
  await expect.poll(() => armed(app)).toContain('lint')
  await page.keyboard.down('v')
  await page.locator('.review-code:focus [data-file="shop-2.txt"]').waitFor()
  await page.keyboard.down('v')
  await page.keyboard.up('v')
  expect(await page.locator('.review-summary').innerText()).toContain('0 viewed')
  await page.keyboard.press('Escape')
  expect(await armed(app)).toContain('lint')
  await page.keyboard.press('f')
  await expect.poll(() => reactionsOf(sandbox, red.agent.name)).toEqual([expect.stringContaining('lint')])

  await pressOn(commented.agent.name, 'c')
  await page.getByRole('dialog').getByText('Why not green?').waitFor()
  await app.button('Dismiss').click()
  await pressOn('Which colour?', '2')
  await waitFor(sandbox, 'idle')
  expect((await sandbox.muster('log', 'shop-1', '--full')).stdout).toMatch(/answers.*Blue/s)
})

test('a reply that fails comes back on its entry, and a snooze can be taken back [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  await spawnOne(sandbox, '--', 'sh', '-c', 'exit 3')
  await waitFor(sandbox, 'exited', 'shop-2')
  const app = await launchApp(sandbox)
  const { keyboard } = app.page
  await keyboard.press('Control+Shift+I')
  await armed(app)
  await keyboard.press('r')
  await keyboard.type('Try again')
  await keyboard.press('Enter')
  await card(app).getByRole('alert').getByText('it has exited').waitFor()
  expect(await card(app).getByRole('textbox').inputValue()).toBe('Try again')

  await armed(app)
  await keyboard.press('s')
  await app.page.getByRole('button', { name: 'Bring back shop-2' }).click()
  await armed(app)
  await keyboard.press('o')
  await app.pane('shop-2').waitFor()
})
