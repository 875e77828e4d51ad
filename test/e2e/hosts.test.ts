import { expect, onTestFinished } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, promptsReceived, spawnScript, waitFor } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { hold, say } from '../support/scripted-model'
import { startSshHost } from '../support/ssh-host'
import { enter } from './agents'
import { clickNotification, clickTrayRow, expectKeyboardIn, notificationCount, putWindowAway } from './desktop'
import { dialogClosed, fromPalette } from './page'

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

test("a host's agent is in the tray, the PR list and the diff, and its project has settings [long]", async ({
  sandbox,
}) => {
  const big = await startSshHost(sandbox, 'big')
  onTestFinished(big.dispose)
  await big.add()
  const { repo, push } = await shopOnGitHub(big.sandbox, { config: { github: { pollEvery: 1 } } })
  await addShop(sandbox)
  await spawnScript(sandbox, 'echo ready')
  const name = 'shop-1@big'
  const agent = await spawnScript(sandbox, 'echo ready', '--host', 'big')
  const app = await launchApp(sandbox)
  const { page } = app
  await putWindowAway(app, 'closed')
  push(agent, { 'cart.js': 'const total = "from afar"\n' })
  repo.pull({ head: name, title: 'Fill the cart' }).check('test', 'success')
  await app.row(name).getByText('Fill the cart').waitFor()
  await clickTrayRow(1)
  await expectKeyboardIn(app, name)

  const pull = page.getByRole('complementary', { name: 'Pull requests' }).getByRole('listitem', { name: 'PR 1' })
  await pull.getByText(name).waitFor()
  await page.keyboard.press('Control+Shift+D')
  await page.locator('.view').getByText('from afar').waitFor()
  await page.keyboard.press('Escape')

  await page.getByRole('button', { name: 'Settings of shop@big' }).click()
  await page.getByRole('dialog', { name: 'Settings of shop@big' }).waitFor()
  await page.getByLabel('Set-up command').fill('make')
  await app.button('Save').click()
  await dialogClosed(app)
  expect(await sandbox.json('project', 'list')).toMatchObject([
    { name: 'shop', setup: null },
    { name: 'shop@big', setup: 'make' },
  ])

  big.cut()
  await pull.getByText(/^Checked /).waitFor()
  await page.keyboard.press('Control+Shift+D')
  await page.locator('.view').getByText('big is unreachable').waitFor()
  big.mend()
  await page.locator('.view').getByText('from afar').waitFor()
})
