import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { expectAccessible } from '../support/axe'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnOne, spawnScript, tell, waitFor } from '../support/fleet'
import { shopOnGitHub } from '../support/hub'
import { writeFiles } from '../support/sandbox'
import { ask, script } from '../support/scripted-model'
import { expectKeyboardIn } from './desktop'
import { fromPalette } from './page'

// By their names in the palette. Other tests check the views, the settings, the search and the timeline.
const DIALOGS = [
  'Answer its dialog',
  'Send a prompt',
  'Held prompts',
  'New agent',
  'Start from issues',
  'Adopt a branch',
  'Push and create a PR',
  'Land with no PR',
  'Clean up merged',
  'Prompt templates',
  'Connect to GitHub',
  'Archive…',
  'Doctor…',
  'Settings of the orchestrator',
]

test('every dialog passes axe, and gives the keyboard back [long]', async ({ sandbox }) => {
  const { repo, path, agentWithPull, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  repo.issue({ title: 'Slow checkout', labels: ['bug'] })
  await spawnOne(sandbox, '--prompt', script(ask('Which colour?', ['Red', 'Blue'])))
  const [red, green] = [await agentWithPull(), await agentWithPull()]
  red.pr.check('lint', 'failure')
  red.pr.comment({ author: 'visitor', association: 'NONE', body: 'Why?' })
  green.pr.check('lint', 'success')
  await sandbox.json('kill', (await spawnScript(sandbox)).name)
  await prs()
  await waitFor(sandbox, 'blocked')
  await tell(sandbox, 'Then add a test')
  writeFiles(path, { 'muster.yaml': 'setup: npm install\n' })
  const app = await launchApp(sandbox)
  const { page } = app
  const click = (name: string) => page.getByRole('button', { name }).first().click()
  const check = async (opening: Promise<unknown>, overlay = '.dialog') => {
    await opening
    await page.locator(overlay).filter({ hasNotText: 'Checking…' }).waitFor()
    await expectAccessible(page, overlay)
    await page.keyboard.press('Escape')
    await expectKeyboardIn(app, 'shop-1')
  }
  await expectKeyboardIn(app, 'shop-1')
  await page.getByRole('listitem', { name: /^PR/ }).first().waitFor()
  await expectAccessible(page)
  for (const name of DIALOGS) await check(fromPalette(app, name))
  await check(fromPalette(app, 'Show its details'), '.agent-details:popover-open')
  for (const name of ['Settings of shop', 'muster.yaml waits']) await check(click(name))
  await check(
    page
      .locator('.pulls')
      .getByRole('button', { name: /^(1 held|Read comments)/ })
      .click(),
  )
  await click(`More for PR ${green.pr.number}`)
  await check(page.getByRole('menuitem', { name: 'Merge with options…' }).click())
}, 480_000)

test('both sidebars change their width from the keyboard', async ({ sandbox }) => {
  await shopOnGitHub(sandbox)
  await spawnScript(sandbox)
  const app = await launchApp(sandbox)
  const { page } = app
  for (const [key, selector, wider] of [
    ['E', '.sidebar', 'ArrowRight'],
    ['Period', '.pulls', 'ArrowLeft'],
  ] as const) {
    const panel = page.locator(selector)
    const width = () => panel.evaluate(({ clientWidth }) => clientWidth)
    await expectKeyboardIn(app, 'shop-1')
    const before = await width()
    await page.keyboard.press(`Control+Shift+${key}`)
    await panel.locator(':focus').waitFor()
    await page.keyboard.press('Control+Shift+Equal')
    await panel.locator('[role="separator"]:focus').waitFor()
    await page.keyboard.press(wider)
    await expect.poll(width).toBe(before + 16)
    await page.keyboard.press('Escape')
  }
})

test('a shortcut works at once after the Esc that closes a dialog', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const app = await launchApp(sandbox)
  const { page } = app
  for (const key of ['P', 'Comma']) {
    await expectKeyboardIn(app, 'shop-1')
    await page.keyboard.press(`Control+Shift+${key}`)
    await page.locator('dialog:focus-within').waitFor()
    // The browser reports the close a frame later, and a quick key comes before that.
    await page.evaluate(() => addEventListener('close', (event) => event.stopPropagation(), { capture: true }))
    await page.keyboard.press('Escape')
    await page.keyboard.press('Control+Shift+O')
    await page.getByRole('region', { name: 'Overview' }).waitFor()
    await page.keyboard.press('Control+Shift+O')
  }
})
