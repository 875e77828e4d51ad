import { once } from 'node:events'
import { expect } from 'vitest'
import { BURST_MS } from '../../src/main/notifier'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, isRunning, processesOf, spawnScript, statusOf } from '../support/fleet'
import type { Sandbox } from '../support/sandbox'
import { enter, notify, spawnRecorder, stateOf } from './agents'
import {
  clickNotification,
  clickTrayRow,
  expectKeyboardIn,
  notificationCount,
  putWindowAway,
  recordNotifications,
  windowState,
  xdotool,
} from './desktop'
import { click } from './page'

/** The app with three agents, and the user looking at the first. */
async function threeAgents(sandbox: Sandbox) {
  await addShop(sandbox)
  const agents = [await spawnRecorder(sandbox), await spawnRecorder(sandbox), await spawnRecorder(sandbox)] as const
  const notifications = await recordNotifications()
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await expectKeyboardIn(app, 'shop-1')
  return { app, agents, notifications }
}

const attentionOf = async (sandbox: Sandbox, name: string) => (await statusOf(sandbox, name)).attention

test.for(['closed', 'minimised'] as const)(
  'only a click raises a %s window, on that agent',
  async (how, { sandbox }) => {
    const { app, agents } = await threeAgents(sandbox)
    await putWindowAway(app, how)
    await spawnScript(sandbox)
    await notify(sandbox, 'shop-3', 'Look here')
    await expect.poll(notificationCount).toBe(1)
    expect(await windowState(app)).toBe(how)

    await clickNotification()
    await expectKeyboardIn(app, 'shop-3')
    await xdotool('type', 'hi')
    await expect.poll(agents[2].received).toBe('hi')
    expect(agents[0].received()).toBe('')
    await expect.poll(() => attentionOf(sandbox, 'shop-3')).toEqual([])
  },
)

test('the watched pane gets no notification, and the one beside it exactly one, until it is seen', async ({
  sandbox,
}) => {
  const { app, notifications } = await threeAgents(sandbox)
  const sounds = await app.electron.evaluateHandle(({ shell }) => {
    const heard = { count: 0 }
    shell.beep = () => {
      heard.count++
    }
    return heard
  })
  await click(app, '2')
  await notify(sandbox, 'shop-1', 'In plain sight')
  await expect.poll(() => attentionOf(sandbox, 'shop-1')).toEqual([])
  await notify(sandbox, 'shop-2', '<b>a</b> & <a href="x">b</a>')
  await expect.poll(notificationCount).toBe(1)
  await expect.poll(() => app.row('shop-2').textContent()).toContain('Says: <b>a</b> & <a href="x">b</a>')
  expect(await app.focused()).toBe('shop-1')
  const branch = app.row('shop-2').locator('.mono', { hasText: 'shop-2' })
  expect(await branch.isVisible()).toBe(false)
  await app.row('shop-2').hover()
  await branch.waitFor()

  await app.page.locator('.status-bar').getByText('shop-2').click()
  await expectKeyboardIn(app, 'shop-2')
  await expect.poll(notificationCount).toBe(0)
  await expect
    .poll(notifications)
    .toEqual([['shop-2', 'Says: &lt;b&gt;a&lt;/b&gt; &amp; &lt;a href="x"&gt;b&lt;/a&gt;']])
  expect(await sounds.jsonValue()).toEqual({ count: 1 })
})

test('a burst becomes one notification', async ({ sandbox }) => {
  const { app, notifications } = await threeAgents(sandbox)
  // The burst lasts until the test ends it, however slow the machine is.
  const burst = await app.electron.evaluateHandle((_, burstMs) => {
    const { setTimeout } = globalThis
    const ends: (() => void)[] = []
    const holding = (run: () => void, ms: number, ...rest: []) =>
      ms === burstMs ? void ends.push(run) : setTimeout(run, ms, ...rest)
    Object.assign(globalThis, { setTimeout: holding })
    return ends
  }, BURST_MS)
  await notify(sandbox, 'shop-2', 'First')
  await spawnScript(sandbox, `printf '\\033]9;Built\\007'`, '--count', '6')
  await app.page.locator('.status-bar').getByText('7 need you').waitFor()
  await burst.evaluate((ends) => ends.splice(0).forEach((end) => end()))
  await expect.poll(notifications).toEqual([['shop-2', 'Says: First']])

  await clickNotification()
  await expect.poll(async () => (await notifications()).at(-1)?.[0]).toBe('7 agents need you')
  await expect.poll(notifications).toHaveLength(2)
  await expectKeyboardIn(app, 'shop-2')
})

test('a click in the tray menu reaches the right agent', async ({ sandbox }) => {
  const { app, agents } = await threeAgents(sandbox)
  await putWindowAway(app, 'closed')
  await notify(sandbox, 'shop-1', 'First')
  await notify(sandbox, 'shop-3', 'Q&A')
  await notify(sandbox, 'shop-2', 'Third')
  await expect.poll(() => app.row('shop-2').textContent()).toContain('Third')

  await clickTrayRow(2)
  await expectKeyboardIn(app, 'shop-3')
  await xdotool('type', 'hi')
  await expect.poll(agents[2].received).toBe('hi')
  // The window opened on its way to another agent, so the one that it was left on has not been seen.
  expect(await attentionOf(sandbox, 'shop-1')).toHaveLength(1)
})

test("the tray's menus are reused, and lead to the agents that call now [long]", async ({ sandbox }) => {
  const { app } = await threeAgents(sandbox)
  const countMenus = () => app.electron.evaluate(({ Menu }) => process.getBuiltinModule('node:v8').queryObjects(Menu))
  const calls = async (agent: string, text: string) => {
    await notify(sandbox, agent, text)
    await expect.poll(() => app.row(agent).textContent()).toContain(text)
  }
  await calls('shop-2', 'First')
  const before = await countMenus()
  await sandbox.json('seen', 'shop-2')
  await calls('shop-3', 'Second')
  expect(await countMenus()).toBe(before)
  await clickTrayRow(1)
  await expectKeyboardIn(app, 'shop-3')
})

test('the tray mutes notifications and stops everything', async ({ sandbox }) => {
  const { app, notifications } = await threeAgents(sandbox)
  await notify(sandbox, 'shop-2', 'Loud')
  await expect.poll(notificationCount).toBe(1)
  await clickTrayRow(-3)
  await expect.poll(notificationCount).toBe(0)
  await notify(sandbox, 'shop-3', 'Quiet')
  await app.page.locator('.status-bar').getByText('2 need you').waitFor()

  await clickTrayRow(-1)
  await expect.poll(() => processesOf(sandbox)).toEqual([])
  await expect.poll(notificationCount).toBe(0)
  await expect.poll(notifications).toEqual([['shop-2', 'Says: Loud']])
})

test('`muster` brings the window back, and `muster open` goes to an agent', async ({ sandbox }) => {
  const { app } = await threeAgents(sandbox)
  await putWindowAway(app, 'closed')
  expect(await sandbox.muster()).toMatchObject({ status: 0 })
  await expectKeyboardIn(app, 'shop-1')

  await putWindowAway(app, 'minimised')
  expect(await sandbox.muster('open', 'shop-2')).toMatchObject({ status: 0 })
  await expectKeyboardIn(app, 'shop-2')
})

test('quitting leaves agents running, `stop` ends the app, and a click resumes', async ({ sandbox }) => {
  const { app } = await threeAgents(sandbox)
  const { pid } = await statusOf(sandbox)
  await notify(sandbox, 'shop-2', 'Look here')
  await expect.poll(notificationCount).toBe(1)
  await app.electron.close()
  expect(isRunning(pid)).toBe(true)
  await expect.poll(notificationCount).toBe(0)

  const second = await launchApp(sandbox)
  await Promise.all([once(second.electron.process(), 'exit'), sandbox.muster('stop')])
  await expect.poll(() => processesOf(sandbox)).toEqual([])

  const third = await launchApp(sandbox)
  await expect.poll(() => third.screen('shop-1')).toContain('ready')
  await expect.poll(() => stateOf(third, 'shop-1')).toBe('asleep')
  await third.pane('shop-1').getByRole('button', { name: 'Resume' }).click()
  await expect.poll(() => stateOf(third, 'shop-1')).not.toBe('asleep')
  expect(await stateOf(third, 'shop-2')).toBe('asleep')
  await third.page.getByRole('button', { name: 'Resume all' }).click()
  await expect.poll(() => stateOf(third, 'shop-2')).not.toBe('asleep')
})
