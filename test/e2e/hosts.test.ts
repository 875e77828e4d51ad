import { expect, onTestFinished } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnScript, waitFor } from '../support/fleet'
import { hold, say } from '../support/scripted-model'
import { startSshHost } from '../support/ssh-host'
import { enter } from './agents'
import { clickNotification, expectKeyboardIn, notificationCount } from './desktop'
import { fromPalette } from './page'

test('an agent on another machine is typed to, and calls the user after a cut link', async ({ sandbox }) => {
  const big = await startSshHost(sandbox, 'big')
  onTestFinished(big.dispose)
  const { model } = big.sandbox
  const name = 'shop-1@big'
  await addShop(sandbox)
  await spawnScript(sandbox, 'echo ready')
  const app = await launchApp(sandbox)
  const { page } = app
  await fromPalette(app, 'Other machines')
  await page.getByLabel('SSH destination').fill('big')
  await app.button('Check it').click()
  await page.getByText('would be copied to ~/.muster/app').waitFor()
  await app.button('Install Muster and add it').click()
  await page.getByText('Connected').waitFor()
  await expectAccessible(page)
  await app.button('Add a project…').click()
  await page.getByLabel('Its folder there').fill(big.sandbox.repo('shop'))
  await app.button('Add project').click()
  await page.getByRole('dialog', { name: /shop@big/ }).waitFor()
  await page.keyboard.press('Escape')
  await sandbox.json('project', 'set', 'shop@big', '--trust')
  await sandbox.json('spawn', 'shop@big')
  await waitFor(sandbox, 'idle', name)

  await enter(app, name, '❯')
  await page.keyboard.type(model.on('Begin', hold(), say('Begun from afar.')))
  await expect.poll(() => app.screen(name)).toContain('Begin')
  await page.keyboard.press('Enter')
  await model.held()
  big.cut()
  await app.pane(name).getByText('big is unreachable (seen ').waitFor()
  await app.row(name).getByText('unknown').waitFor()
  await page.keyboard.type('too late')
  await enter(app, 'shop-1')
  model.release()
  await waitFor(big.sandbox, 'idle')
  big.mend()

  await expect.poll(notificationCount).toBe(1)
  await clickNotification()
  await expectKeyboardIn(app, name)
  await expect.poll(() => app.screen(name)).toContain('Begun from afar.')
  expect([await app.screen(name), promptsReceived(big.sandbox)]).toEqual([
    expect.not.stringContaining('too late'),
    ['Begin'],
  ])
})
