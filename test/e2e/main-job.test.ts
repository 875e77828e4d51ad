import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnOne, waitFor } from '../support/fleet'
import { bash, hold, say, title } from '../support/script'
import { enter, stateOf } from './agents'
import { clickNotification, expectKeyboardIn, notificationCount, recordNotifications, xdotool } from './desktop'
import { click } from './page'

test('a click on the notification leads to the agent that asks, and all outlive kill -9', async ({ sandbox }) => {
  const { model } = sandbox
  const repo = await addShop(sandbox)
  const notifications = await recordNotifications()
  const app = await launchApp(sandbox)
  const agents = [
    await spawnOne(
      sandbox,
      '--prompt',
      model.on('Read the cart', say('Reading the cart'), hold('cart'), say('Cart read')),
    ),
    await spawnOne(
      sandbox,
      '--prompt',
      model.on('Add a file', title('New file'), hold('ask'), bash('touch approved.txt'), say('File added')),
    ),
    await spawnOne(sandbox, '--prompt', model.on('Read the orders', say('Reading the orders'), hold('orders'))),
  ]
  await Promise.all(['cart', 'ask', 'orders'].map((gate) => model.held(gate)))
  await enter(app, 'shop-1', 'Reading the cart')

  model.release('ask')
  await expect.poll(() => stateOf(app, 'shop-2')).toBe('blocked')
  await expect.poll(() => app.row('shop-2').textContent()).toMatch(/New file.*Needs permission.*touch approved\.txt/)
  await clickNotification()
  await expectKeyboardIn(app, 'shop-2')
  await expect.poll(notifications).toEqual([['shop-2', expect.stringContaining('touch approved.txt')]])

  await expect.poll(() => app.screen('shop-2')).toContain('Do you want to proceed?')
  // Claude Code ignores keys for a moment after it draws a dialog. The arrow shows when it listens.
  await expect
    .poll(
      async () => {
        await xdotool('key', 'Down')
        return app.screen('shop-2')
      },
      { interval: 300 },
    )
    .not.toContain('❯ 1. Yes')
  await xdotool('key', '1')
  await expect.poll(() => stateOf(app, 'shop-2')).toBe('idle')
  const folders = [repo, ...agents.map(({ worktree }) => worktree)]
  expect(folders.map((folder) => existsSync(join(folder, 'approved.txt')))).toEqual([false, false, true, false])
  await expect.poll(notificationCount).toBe(0)

  await click(app, '4')
  const preferences = join(sandbox.musterHome, 'window', 'preferences.json')
  await expect.poll(() => JSON.parse(readFileSync(preferences, 'utf8')).layout.grid).toBe(4)
  await app.kill()
  model.release('cart')
  await waitFor(sandbox, 'idle', 'shop-1')

  const again = await launchApp(sandbox)
  await expectKeyboardIn(again, 'shop-2')
  await expect.poll(() => again.screen('shop-1')).toContain('Cart read')
  await expect.poll(() => again.screen('shop-2')).toContain('File added')
  await expect.poll(() => again.screen('shop-3')).toContain('Reading the orders')
  await expect
    .poll(() => Promise.all(agents.map(({ name }) => stateOf(again, name))))
    .toEqual(['idle', 'idle', 'working'])
  await expect.poll(() => again.row('shop-1').textContent()).toContain('Finished')
  const now = await sandbox.json('status', 'shop-1', 'shop-2', 'shop-3')
  expect(now.map(({ pid }) => pid)).toEqual(agents.map(({ pid }) => pid))
  await expect.poll(() => again.row('shop-3').textContent()).toContain(now[2]?.conversationId?.slice(0, 8))
})
