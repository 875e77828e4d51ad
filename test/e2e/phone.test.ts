import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnScript } from '../support/fleet'
import { withTelegram } from '../support/phone'
import { BOT_TOKEN } from '../support/telegram'
import { expectKeyboardIn } from './desktop'

test('a phone is paired in Settings, and gets what waits once the screen locks [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  await spawnScript(sandbox)
  const phone = await withTelegram(sandbox)
  const app = await launchApp(sandbox)
  const { page, electron } = app
  const desk = (state: 'active' | 'locked') =>
    electron.evaluate(({ powerMonitor }, now) => void (powerMonitor.getSystemIdleState = () => now), state)
  const notify = (agent: string, text: string) => sandbox.musterWith({ env: { MUSTER_AGENT: agent } }, 'notify', text)
  await desk('active')
  await expectKeyboardIn(app, 'shop-1')
  await page.keyboard.press('Control+Shift+Comma')
  await page.getByRole('tab', { name: 'Phone' }).click()
  await page.getByLabel('Bot token').fill(BOT_TOKEN)
  await app.button('Get a code').click()
  const instruction = await page.getByText('To pair, send').innerText()
  await expectAccessible(page)
  await notify('shop-2', 'Waited at the desk')
  phone.write(/\d{8}/.exec(instruction)?.[0] ?? '')
  await page.getByText('Paired with User 1001').waitFor()
  await app.button('Done').click()
  // The time in which it would have been sent.
  await page.waitForTimeout(2000)
  expect(phone.messages.filter(({ text }) => text.includes('Waited'))).toEqual([])

  await desk('locked')
  await phone.message('Waited at the desk')
  await notify('shop-1', 'On the screen that nobody sees')
  await phone.message('On the screen that nobody sees')
  await desk('active')
  await phone.message(/^✓ Dealt with\nshop-1/)
})
