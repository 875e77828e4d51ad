import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator } from 'playwright-core'
import { expect } from 'vitest'
import { parse } from 'yaml'
import { electronArgs, findElectron } from '../../src/cli/electron-runtime'
import { launchApp, windowOf, type App } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnOne } from '../support/fleet'
import { APP_ROOT } from '../support/paths'
import type { Sandbox } from '../support/sandbox'
import { notify } from './agents'
import {
  clickNotification,
  expectKeyboardIn,
  notificationCount,
  putWindowAway,
  recordNotifications,
  windowState,
  xdotool,
} from './desktop'
import { click, onScreen, tabs } from './page'

const PRINTS_SIZES = `trap 'echo "size $(stty size)"' WINCH; echo ready; while :; do read -rt 0.2; done`

/** shop-1 to shop-3, and before them api-1 and api-2. */
async function twoProjects(sandbox: Sandbox) {
  await sandbox.json('project', 'add', sandbox.repo('api'))
  await addShop(sandbox)
  await sandbox.json('spawn', 'api', '--count', '2', '--', 'bash', '-c', PRINTS_SIZES)
  await spawnOne(sandbox, '--count', '3', '--', 'bash', '-c', PRINTS_SIZES)
}

const boxOf = async (element: Locator) => (await element.boundingBox()) ?? expect.unreachable()

async function restart({ electron }: App, sandbox: Sandbox) {
  await Promise.all([once(electron.process(), 'exit'), electron.close()])
  return launchApp(sandbox)
}

function editConfig(sandbox: Sandbox, settings: object) {
  sandbox.configure({
    ...(parse(readFileSync(join(sandbox.musterHome, 'config.yaml'), 'utf8')) as object),
    ...settings,
  })
}

test('tabs and dividers move by pointer and by key, and stay so after a restart [long]', async ({ sandbox }) => {
  await twoProjects(sandbox)
  let app = await launchApp(sandbox)
  const { page } = app
  await expectKeyboardIn(app, 'api-1')
  const tab = (name: string) => page.getByRole('tab', { name })
  await tab('shop-3').dragTo(tab('api-2'), { targetPosition: { x: 4, y: 10 } })
  await expect.poll(() => tabs(app)).toEqual(['api-1', 'shop-3', 'api-2', 'shop-1', 'shop-2'])
  await expectKeyboardIn(app, 'api-1')
  await tab('api-1').press('Shift+ArrowRight')
  await spawnOne(sandbox, '--', 'cat')
  const order = ['shop-3', 'api-1', 'api-2', 'shop-1', 'shop-2', 'shop-4']
  await expect.poll(() => tabs(app)).toEqual(order)

  await click(app, '2')
  await expect.poll(() => onScreen(app)).toEqual(['shop-3', 'api-1'])
  // Half the width. It may have been told of the whole before.
  const HALF = /size \d+ \d\d\b/g
  await expect.poll(() => app.screen('shop-3')).toMatch(HALF)
  const sizesTold = async () => (await app.screen('shop-3')).match(HALF)?.length
  const divider = page.getByRole('separator', { name: 'Between columns 1 and 2' })
  const { x, y } = await boxOf(divider)
  await page.mouse.move(x + 3, y + 200)
  await page.mouse.down()
  // However long the hand rests on the way.
  for (const step of [50, 100, 150]) {
    await page.mouse.move(x - step, y + 200)
    await page.waitForTimeout(120)
  }
  expect(await sizesTold()).toBe(1)
  await page.mouse.up()
  await expect.poll(sizesTold).toBe(2)
  const dragged = Number(await divider.getAttribute('aria-valuenow'))
  expect(dragged).toBeLessThan(40)

  await page.keyboard.press('Control+Shift+Equal')
  await page.locator('.divider:focus').waitFor()
  await page.keyboard.press('ArrowLeft')
  await expect.poll(() => divider.getAttribute('aria-valuenow')).toBe(String(dragged - 2))
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await expectKeyboardIn(app, 'api-1')
  const { width } = await boxOf(app.pane('shop-3'))

  app = await restart(app, sandbox)
  await expect.poll(() => tabs(app)).toEqual(order)
  await expect.poll(async () => (await boxOf(app.pane('shop-3'))).width).toBeCloseTo(width, 0)
})

test("a project's grid holds its agents alone, and nothing moves when states change", async ({ sandbox }) => {
  await twoProjects(sandbox)
  const app = await launchApp(sandbox)
  await click(app, 'Show shop as a grid')
  await click(app, 'Show shop as a grid')
  await expect.poll(() => onScreen(app)).toEqual(['shop-1', 'shop-2', 'shop-3'])
  await app.row('api-2').click()
  await expect.poll(() => onScreen(app)).toEqual(['api-2'])

  const places = () =>
    app.page
      .locator('[data-row], .tab')
      .evaluateAll((all) => all.map((each) => JSON.stringify(each.getBoundingClientRect())))
  const before = await places()
  await notify(sandbox, 'api-1', 'A message that is far too long for its row, and then some more')
  await notify(sandbox, 'shop-2', 'Look')
  await app.page.getByRole('button', { name: 'Inbox 2' }).waitFor()
  expect(await places()).toEqual(before)
})

test('a second window has its project alone, gets its calls, comes back, and gives its agents back [long]', async ({
  sandbox,
}) => {
  await twoProjects(sandbox)
  await recordNotifications()
  let main = await launchApp(sandbox)
  await expectKeyboardIn(main, 'api-1')
  await click(main, 'Move shop to another window')
  let shop = await windowOf(main.electron, 'shop')
  await expectKeyboardIn(shop, 'shop-1')
  await expect.poll(() => onScreen(shop)).toEqual(['shop-1', 'shop-2', 'shop-3'])
  await expect.poll(() => tabs(main)).toEqual(['api-1', 'api-2'])

  await sandbox.json('open', 'api-2')
  await expectKeyboardIn(main, 'api-2')
  await click(main, 'Show shop in its own window')
  await expectKeyboardIn(shop, 'shop-1')
  expect(main.electron.windows()).toHaveLength(2)

  await notify(sandbox, 'api-1', 'Here')
  await shop.page.getByRole('button', { name: 'Inbox 1' }).waitFor()
  await expectAccessible(main.page)
  await clickNotification()
  await expectKeyboardIn(main, 'api-1')
  await main.row('shop-2').click()
  await expectKeyboardIn(shop, 'shop-2')
  await xdotool('type', 'hello')
  await expect.poll(() => shop.screen('shop-2')).toContain('hello')

  main = await restart(main, sandbox)
  shop = await windowOf(main.electron, 'shop')
  await expect.poll(() => tabs(main)).toEqual(['api-1', 'api-2'])
  await expect.poll(() => shop.page.getByRole('tab', { selected: true }).textContent()).toBe('shop-2')
  await sandbox.json('open', 'shop-3')
  await expectKeyboardIn(shop, 'shop-3')
  await xdotool('key', 'alt+F4')
  await expect.poll(() => tabs(main)).toHaveLength(5)
  await main.row('shop-2').click()
  await expect.poll(() => main.screen('shop-2')).toContain('hello')
})

test('a link opens an agent, and can do nothing else', async ({ sandbox }) => {
  await twoProjects(sandbox)
  const app = await launchApp(sandbox, '--', 'muster://agent/shop-2')
  await expectKeyboardIn(app, 'shop-2')

  const choices = join(sandbox.home, '.config', 'mimeapps.list')
  await expect.poll(() => existsSync(choices) && readFileSync(choices, 'utf8')).toContain('muster.desktop')
  await putWindowAway(app, 'closed')
  await sandbox.run('xdg-open', ['muster://agent/shop-3'])
  await expectKeyboardIn(app, 'shop-3')

  await sandbox.run(await findElectron(APP_ROOT), [...electronArgs(APP_ROOT), '--', 'muster://agent/api-1/kill'])
  await app.page.getByText('can only open an agent').waitFor()
  // As macOS delivers one.
  await app.electron.evaluate((electron) =>
    electron.app.emit('open-url', new Event('open-url'), 'muster://agent/gone-1'),
  )
  await app.page.getByText('There is no agent named gone-1').waitFor()
  await expectKeyboardIn(app, 'shop-3')
  await expect.poll(() => tabs(app)).toHaveLength(5)
})

test('settings from config.yaml apply as it is edited', async ({ sandbox }) => {
  await twoProjects(sandbox)
  editConfig(sandbox, { theme: 'dark', notifications: { off: ['message'] } })
  await recordNotifications()
  const app = await launchApp(sandbox)
  const { page } = app
  const isDark = () => page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)
  await expect.poll(isDark).toBe(true)
  await expectKeyboardIn(app, 'api-1')
  await notify(sandbox, 'shop-2', 'Look')
  await page.getByRole('button', { name: 'Inbox 1' }).waitFor()
  expect(await notificationCount()).toBe(0)

  await putWindowAway(app, 'closed')
  await xdotool('key', 'ctrl+shift+super+j')
  await expectKeyboardIn(app, 'shop-2')

  const rows = app.pane('shop-2').locator('.xterm-rows')
  const font = () =>
    rows.evaluate((element) => `${getComputedStyle(element).fontSize} ${getComputedStyle(element).fontFamily}`)
  await expect.poll(() => app.screen('shop-2')).toContain('size')
  const rowsBefore = await rows.locator('> div').count()
  editConfig(sandbox, {
    theme: 'light',
    font: { family: 'DejaVu Sans Mono', size: 18 },
    shortcuts: { moveTabLeft: 'H' },
    globalShortcut: 'Super+Shift+Nothing',
  })
  await expect.poll(isDark).toBe(false)
  await expect.poll(font).toMatch(/18px.*"DejaVu Sans Mono"/)
  await expect.poll(() => rows.locator('> div').count()).toBeLessThan(rowsBefore)
  await page.getByText('Super+Shift+Nothing is taken or unknown').waitFor()
  await page.keyboard.press('Control+Shift+H')
  await expect.poll(() => tabs(app)).toEqual(['api-1', 'api-2', 'shop-2', 'shop-1', 'shop-3'])

  editConfig(sandbox, { globalShortcut: 'Super+Shift+U' })
  await page.getByText('is taken or unknown').waitFor({ state: 'detached' })
  await putWindowAway(app, 'closed')
  await xdotool('key', 'super+shift+u')
  await expect.poll(() => windowState(app)).toBe('focused')
  await page.locator('.notice').getByText('Nothing needs you').waitFor()
})
