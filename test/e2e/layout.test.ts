import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, crash, spawnOne, spawnScript, waitFor } from '../support/fleet'
import { enter, notify, spawnRecorder, stateOf } from './agents'
import { expectKeyboardIn, xdotool } from './desktop'
import { click, onScreen, tabs } from './page'

test('the grid pages, zooms and follows the number keys, and programs get their true size', async ({ sandbox }) => {
  await addShop(sandbox)
  await sandbox.json('project', 'add', sandbox.repo('api'))
  const sizes = ['--', 'bash', '-c', 'while sleep 0.1; do printf "\\033[H\\033[K%s." "$(stty size)"; done']
  await spawnOne(sandbox, '--count', '3', ...sizes)
  await sandbox.json('spawn', 'api', '--count', '2', ...sizes)
  const app = await launchApp(sandbox)
  await expect.poll(() => tabs(app)).toHaveLength(5)
  const names = await tabs(app)
  const [first = '', second = '', third = '', , fifth = ''] = names
  /** The program's size is that of the rows drawn, and those fill the pane. */
  const fits = async (name: string) => {
    const rows = (await app.screen(name)).split('\n')
    const [pane, screen] = await Promise.all([
      app.pane(name).boundingBox(),
      app.pane(name).locator('.xterm-screen').boundingBox(),
    ])
    const spare = pane && screen ? [pane.width - screen.width, pane.height - screen.height] : [-1]
    return rows[0]?.startsWith(`${rows.length} `) && spare.every((pixels) => pixels > 0 && pixels < 60)
  }
  await expectKeyboardIn(app, first)
  await expect.poll(() => fits(first)).toBe(true)

  await click(app, '4')
  await expect.poll(() => onScreen(app)).toEqual(names.slice(0, 4))
  await expect.poll(() => fits(third)).toBe(true)
  await xdotool('key', 'ctrl+5')
  await expectKeyboardIn(app, fifth)
  await expect.poll(() => onScreen(app)).toEqual([fifth])

  await xdotool('key', 'ctrl+3', 'ctrl+shift+Return')
  await expect.poll(() => onScreen(app)).toEqual([third])
  await expect.poll(() => fits(third)).toBe(true)
  await xdotool('key', 'ctrl+shift+Return')
  await expect.poll(() => onScreen(app)).toEqual(names.slice(0, 4))
  await expectKeyboardIn(app, third)

  await click(app, 'All')
  await expect.poll(() => onScreen(app)).toEqual(names)
  await notify(sandbox, fifth, 'Here')
  await app.page.locator('.status-bar').getByText('1 needs you').waitFor()
  await xdotool('key', 'ctrl+shift+j')
  await expectKeyboardIn(app, fifth)
  await xdotool('key', 'ctrl+shift+bracketright')
  await expectKeyboardIn(app, first)

  await xdotool('key', 'ctrl+shift+e')
  await expect.poll(app.focused).toBeNull()
  await xdotool('key', 'Down', 'Return')
  await expectKeyboardIn(app, second)
})

test("a shell opens in the agent's worktree, as the user, and its tab goes when it ends", async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox, 'echo ready')
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await app.page.keyboard.press('Control+Shift+T')
  await expect.poll(async () => (await app.focused()) ?? 'shop-1').not.toBe('shop-1')
  const shell = (await app.focused()) ?? ''
  await app.page.keyboard.type('echo "<$PWD|$MUSTER_AGENT>"\n')
  await expect.poll(() => app.screen(shell)).toContain(`<${worktree}|>`)
  await app.page.keyboard.type('exit\n')
  await expectKeyboardIn(app, 'shop-1')
  await expect.poll(() => tabs(app)).toEqual(['shop-1'])
})

test('the Esc that closes the details does not reach the agent', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree, received } = await spawnRecorder(sandbox)
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await app.pane('shop-1').getByRole('button', { name: 'Details' }).click()
  await app.page.getByText(worktree).waitFor()
  await app.page.keyboard.press('Escape')
  await expect.poll(app.focused).toBe('shop-1')
  await app.page.keyboard.type('.')
  await expect.poll(received).toBe('.')
})

test('the window goes on after the pty host is killed', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh', '-c', 'echo "ready $$"; cat')
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await crash(sandbox, 'pty-host')
  await expect.poll(() => stateOf(app, 'shop-1')).toBe('asleep')
  await app.pane('shop-1').getByRole('button', { name: 'Resume' }).click()
  await expect.poll(() => stateOf(app, 'shop-1')).not.toBe('asleep')
  // It is "starting" before its process runs, and keys go nowhere until then.
  const { pid } = await waitFor(sandbox, 'unknown')
  await expect.poll(() => app.screen('shop-1')).toContain(`ready ${pid}`)
  await app.page.keyboard.type('again')
  await expect.poll(() => app.screen('shop-1')).toContain('again')
})
