import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnScript, waitFor } from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { enter, notify, spawnRecorder } from './agents'
import { click } from './page'

// It is the same on every run, since noise may hold any sequence.
const NOISE = `node -e "process.stdout.write(crypto.createHash('shake256', { outputLength: 2e5 }).digest())"`
const FLOODS = [
  'while seq 1000; do sleep 0.01; done',
  String.raw`head -c 3000000 /dev/zero | tr '\0' x; printf over`,
  String.raw`stty -echo; ${NOISE}; printf '\033cover'`,
  String.raw`while printf '\033]9;Call %s\a\r\033]8;;https://example.com\alink' $(seq 100); do sleep 0.1; done`,
]

test('floods in the panes beside it keep no key or call from an agent, and Ctrl+C ends one', async ({ sandbox }) => {
  await addShop(sandbox)
  const { received } = await spawnRecorder(sandbox)
  for (const flood of FLOODS) await spawnScript(sandbox, `until [ -e ~/go ]; do sleep 0.1; done; ${flood}`)
  const app = await launchApp(sandbox)
  await click(app, '6')
  await enter(app, 'shop-1')
  writeFiles(sandbox.home, { go: '' })
  await expect.poll(() => app.screen('shop-3')).toContain('xxxx')
  await expect.poll(() => app.row('shop-5').textContent()).toContain('Says: Call')

  await app.page.keyboard.type('still here')
  await expect.poll(received).toBe('still here')
  await enter(app, 'shop-2', '\n')
  await notify(sandbox, 'shop-1', 'Look')
  await expect.poll(() => app.row('shop-1').textContent()).toContain('Says: Look')
  await app.page.keyboard.press('Control+c')
  await waitFor(sandbox, 'exited', 'shop-2')
  for (const name of ['shop-3', 'shop-4'])
    await expect.poll(async () => (await app.screen(name)).replaceAll('\n', '')).toContain('over')
  await enter(app, 'shop-1')
  await app.page.keyboard.type('.')
  await expect.poll(received).toBe('still here.')
})

test('the arcs stand still while more than 24 agents work [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, 'while echo on; do sleep 0.3; done', '--count', '25')
  const { page } = await launchApp(sandbox)
  const turning = () =>
    page.evaluate(() => document.getAnimations().filter((each) => each instanceof CSSAnimation).length)
  await expect.poll(() => page.locator('[data-agent] [data-state="working"]').count()).toBe(25)
  await expect.poll(turning).toBe(0)
  await sandbox.json('kill', 'shop-25')
  await expect.poll(turning).toBeGreaterThan(0)
})

test('each of twenty terminals shows its own screen when its turn comes [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const agents = await sandbox.json(
    'spawn',
    'shop',
    '--count',
    '20',
    '--',
    'sh',
    '-c',
    'echo "I am $MUSTER_AGENT."; cat',
  )
  const app = await launchApp(sandbox)
  for (const { name } of [...agents, ...agents.slice(0, 1)]) await enter(app, name, `I am ${name}.`)
})
