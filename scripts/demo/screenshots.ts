import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { launchApp } from '../../test/support/app'
import { cleaningUp } from '../../test/support/cleaning-up'
import { createSandbox } from '../../test/support/sandbox'
import { addDemoProject, spawnDemoAgents } from './fleet'

const FOLDER = 'test-results/screenshots'
const SIZES = [
  { width: 1280, height: 800 },
  { width: 2560, height: 1440 },
]
// By their names in the palette.
const FLEET_SCREENS = ['Inbox', 'Overview', 'Costs', 'Conflict radar', 'Teams', 'Roles', 'Settings…', 'New agent']
const AGENT_SCREENS = ['Review its changes', 'Show its timeline', 'Send a prompt…', 'Search all conversations']
// Programs redraw after a change of size, and views fetch what they show.
const SETTLE_MS = 700
const MANUAL_SIZE = { width: 1680, height: 1000 }
const WORK_MS = 20_000

async function shoot(page: Page, name: string): Promise<void> {
  for (const size of SIZES) {
    await page.setViewportSize(size)
    await page.waitForTimeout(SETTLE_MS)
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme })
      const file = `${name.toLowerCase().replaceAll(/\W+/g, ' ').trim()} ${size.width} ${colorScheme}.png`
      await page.screenshot({ path: join(FOLDER, file.replaceAll(' ', '-')), animations: 'disabled' })
    }
  }
}

async function shootAll(page: Page, agents: number): Promise<void> {
  await shoot(page, `${agents} terminals`)
  for (const name of agents > 0 ? [...AGENT_SCREENS, ...FLEET_SCREENS] : FLEET_SCREENS) {
    await page.keyboard.press('Control+Shift+P')
    await page.locator('.picker input:focus').fill(name)
    await page.getByRole('option', { selected: true, name }).waitFor()
    if (name === 'Inbox') await shoot(page, `${agents} palette`)
    await page.keyboard.press('Enter')
    await shoot(page, `${agents} ${name}`)
    await page.keyboard.press('Escape')
  }
}

const sandbox = await createSandbox({ desktop: true })
const services = new AbortController()
await cleaningUp(
  () => {
    services.abort()
    return sandbox.dispose()
  },
  async () => {
    const welcome = await launchApp(sandbox)
    await shoot(welcome.page, '0 first run')
    await sandbox.muster('stop')
    await addDemoProject(sandbox, services.signal)
    const { page } = await launchApp(sandbox)
    await shootAll(page, 0)
    for (const [from, to] of [
      [0, 3],
      [3, 20],
    ] as const) {
      await spawnDemoAgents(sandbox, from, to)
      await page.waitForTimeout(WORK_MS)
      await shootAll(page, to)
    }
    await page.keyboard.press('Control+Shift+G')
    await page.keyboard.press('Control+Shift+G')
    await shoot(page, '20 grid')
    await page.setViewportSize(MANUAL_SIZE)
    await page.emulateMedia({ colorScheme: 'light' })
    await page.waitForTimeout(SETTLE_MS)
    await page.screenshot({ path: 'docs/screenshot.png', animations: 'disabled' })
    console.log(`The screenshots are in ${FOLDER}.`)
  },
)
