import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { launchApp, type App } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop, spawnOne, spawnScript, waitFor } from '../support/fleet'
import { APP_ROOT } from '../support/paths'
import type { Sandbox } from '../support/sandbox'
import { enter, notify, spawnRecorder } from './agents'
import { dropOn, expectKeyboardIn, xdotool } from './desktop'
import { click } from './page'

const IMAGE = join(APP_ROOT, 'resources', 'icon.png')

async function oneRecorder(sandbox: Sandbox, output = '') {
  await addShop(sandbox)
  const agent = await spawnRecorder(sandbox, output)
  const app = await launchApp(sandbox)
  await enter(app, agent.name)
  await expectKeyboardIn(app, agent.name)
  return { app, ...agent }
}

const clipboardText = ({ electron }: App) => electron.evaluate(({ clipboard }) => clipboard.readText())

/** The middle of the first row's third cell. */
async function firstWord(app: App, terminal: string) {
  const box = await app.pane(terminal).locator('.xterm-screen').boundingBox()
  return [(box?.x ?? 0) + 18, (box?.y ?? 0) + 8] as const
}

test('a terminal keeps its keys, and Shift+Enter is one line feed', async ({ sandbox }) => {
  const { received } = await oneRecorder(sandbox)
  await xdotool('key', 'shift+Return', 'Return', 'ctrl+c', 'ctrl+w', 'ctrl+r', 'ctrl+q', 'alt+f', 'shift+Tab', 'Escape')
  await expect.poll(received).toBe('\n\r\x03\x17\x12\x11\x1bf\x1b[Z\x1b')
})

test('a pane that has no room for a moment does not cut its terminal short', async ({ sandbox }) => {
  const { app, received } = await oneRecorder(sandbox)
  const setWidth = (width: string) => app.page.locator('.app').evaluate((all, to) => (all.style.width = to), width)
  await setWidth('0')
  await app.page.waitForTimeout(500)
  await setWidth('')
  // A key reaches the host after any size that was sent before it.
  await app.page.keyboard.type('.')
  await expect.poll(received).toBe('.')
  expect((await sandbox.muster('peek', 'shop-1')).stdout).toContain('ready')
})

test('composed text shows at the cursor and is sent once, without the Enter that confirms it', async ({ sandbox }) => {
  const { app, received } = await oneRecorder(sandbox)
  const devtools = await app.page.context().newCDPSession(app.page)
  for (const text of ['に', 'にほ', '日本']) {
    await devtools.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length })
    await app.page.locator('.composition-view.active', { hasText: text }).waitFor()
  }
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
  await devtools.send('Input.insertText', { text: '日本' })
  await expect.poll(received).toBe('日本')
  await app.page.keyboard.type('!')
  await expect.poll(received).toBe('日本!')
})

test('only the focused pane sends mouse reports, and the click that focuses is not one', async ({ sandbox }) => {
  const { app } = await oneRecorder(sandbox)
  const { received } = await spawnRecorder(sandbox, '\\033[?1003;1006h')
  await click(app, '2')
  await expect.poll(() => app.screen('shop-2')).toContain('ready')
  const { mouse, keyboard } = app.page
  await mouse.move(...(await firstWord(app, 'shop-2')), { steps: 20 })
  await mouse.wheel(0, 200)
  await mouse.down()
  await mouse.up()
  await expectKeyboardIn(app, 'shop-2')
  await keyboard.type('.')
  await mouse.down()
  await mouse.up()
  await expect.poll(received).toBe('.\x1b[<0;3;1M\x1b[<0;3;1m')
})

test('a query is answered once, with a window or without, and history sends nothing', async ({ sandbox }) => {
  const queries =
    '\\033[c\\033[>c\\033[5n\\033[6n\\033[?2004$p\\033P$qm\\033\\\\\\033]11;?\\007\\033]4;1;?\\007\\033[18t\\033[?1004h'
  await addShop(sandbox)
  // It asks once before there is a window, again for a pane on screen, and again for a hidden one.
  const ask = (round: number) => `until [ -e go${round} ]; do sleep 0.05; done; printf '\\033[H${queries}asked${round}'`
  const { worktree } = await spawnScript(sandbox, `stty raw -echo; (${[1, 2, 3].map(ask).join('; ')}) & cat >got`)
  await spawnRecorder(sandbox)
  const go = (round: number) => writeFileSync(join(worktree, `go${round}`), '')
  const received = () => readFileSync(join(worktree, 'got'), 'utf8')
  // The host cannot know of a theme or a size before there is a window, so only the kinds of answers are compared.
  const answers = () =>
    received()
      .replace(/\x1b\[[IO]/g, '')
      .replace(/rgb:[\da-f/]+|8;\d+;\d+t/g, '')
  go(1)
  await expect.poll(async () => (await sandbox.muster('peek', 'shop-1')).stdout).toContain('asked1')
  await expect.poll(answers).toContain('\x1b[1;1R')

  const app = await launchApp(sandbox)
  await enter(app, 'shop-1', 'asked1')
  await app.page.keyboard.type('#')
  await expect.poll(answers).toMatch(/#$/)
  const round = answers()
  expect(round.split('\x1b[0n')).toHaveLength(2)

  const before = received().length
  go(2)
  await expect.poll(() => app.screen('shop-1')).toContain('asked2')
  await app.page.keyboard.type('#')
  await expect.poll(answers).toBe(round.repeat(2))
  expect(received().slice(before)).not.toContain('\x1b[I')

  await enter(app, 'shop-2')
  go(3)
  await expect.poll(() => answers().length).toBeGreaterThan(2 * round.length)
  await enter(app, 'shop-1', 'asked3')
  await app.page.keyboard.type('#')
  await expect.poll(answers).toBe(round.repeat(3))
})

test('search finds old output, and the reading position holds through output and tab switches', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(
    sandbox,
    'seq -f "line %g." 500; until [ -e go ]; do sleep 0.05; done; seq -f "more %g." 100',
  )
  await spawnRecorder(sandbox)
  const app = await launchApp(sandbox)
  const { keyboard } = app.page
  await enter(app, 'shop-1', 'line 500.')
  await keyboard.press('Control+Shift+F')
  await keyboard.type('line 42.')
  await app.page.getByText('1 of 1').waitFor()
  await expect.poll(() => app.screen('shop-1')).toContain('line 42.')
  await keyboard.press('Escape')
  await expect.poll(app.focused).toBe('shop-1')
  const reading = await app.screen('shop-1')

  // A search box that is left open must not take the keyboard when the user comes back.
  await keyboard.press('Control+Shift+F')
  await enter(app, 'shop-2')
  writeFileSync(join(worktree, 'go'), '')
  await expect.poll(async () => (await sandbox.muster('peek', 'shop-1')).stdout).toContain('more 100.')
  await enter(app, 'shop-1', 'line 42.')
  await keyboard.press('Control+Shift+C')
  await expect.poll(() => clipboardText(app)).toBe('line 42.')
  expect(await app.screen('shop-1')).toBe(reading)
  await keyboard.type('x')
  await expect.poll(() => app.screen('shop-1')).toContain('more 100.')
})

test('the wheel and Shift+PageUp reach lines from before the window opened', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, 'seq -f "line %g." 500', '--count', '2')
  await expect
    .poll(async () => (await sandbox.json('status')).map(({ lastLine }) => lastLine))
    .toEqual(['line 500.', 'line 500.'])
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1', 'line 500.')
  await app.page.keyboard.press('Shift+PageUp')
  await expect.poll(() => app.screen('shop-1')).toMatch(/^(?!.*line 500)line \d/s)

  await enter(app, 'shop-2', 'line 500.')
  await app.pane('shop-2').locator('.xterm-screen').dispatchEvent('wheel', { deltaY: -300 })
  await expect.poll(() => app.screen('shop-2')).toMatch(/^(?!.*line 500)line \d/s)
})

test('the next tab is drawn ahead of its visit, and then catches up', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnRecorder(sandbox)
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  const rehearsals = await app.page.locator('.terminal-wings').evaluateHandle((wings) => {
    const ended = { count: 0 }
    const count = (changes: MutationRecord[]) => (ended.count += changes.filter((each) => each.removedNodes[0]).length)
    new MutationObserver(count).observe(wings, { childList: true })
    return ended
  })
  const { worktree } = await spawnScript(sandbox, 'echo ready; until [ -e go ]; do sleep 0.05; done; stty size')
  await spawnRecorder(sandbox)
  await enter(app, 'shop-3')
  await expect.poll(() => rehearsals.evaluate(({ count }) => count)).toBeGreaterThan(0)
  writeFileSync(join(worktree, 'go'), '')
  await expect.poll(async () => (await sandbox.muster('peek', 'shop-2')).stdout).toContain('36 120')
  await enter(app, 'shop-2', '36 120')
})

test('text is copied and pasted, and a paste cannot break out of its brackets', async ({ sandbox }) => {
  const { app, received } = await oneRecorder(sandbox, '\\033[?2004h')
  await app.page.mouse.dblclick(...(await firstWord(app, 'shop-1')))
  await xdotool('key', 'ctrl+shift+c')
  await expect.poll(() => clipboardText(app)).toBe('ready')
  await app.electron.evaluate(({ clipboard }) => clipboard.writeText('a\n\x1b[201~b'))
  await xdotool('key', 'ctrl+shift+v')
  await expect.poll(received).toBe('\x1b[200~a\r[201~b\x1b[201~')
})

test('a program can copy only in answer to the user', async ({ sandbox }) => {
  await addShop(sandbox)
  const copy = (text: string) => `printf '\\033]52;c;${btoa(text)}\\007'`
  const { worktree } = await spawnScript(
    sandbox,
    `echo ready; until [ -e go ]; do sleep 0.05; done; ${copy('unasked')}; echo tried; read _; ${copy('asked')}`,
  )
  const app = await launchApp(sandbox)
  await enter(app, 'shop-1')
  await app.electron.evaluate(({ clipboard }) => clipboard.writeText('mine'))
  writeFileSync(join(worktree, 'go'), '')
  await expect.poll(() => app.screen('shop-1')).toContain('tried')
  expect(await clipboardText(app)).toBe('mine')
  await app.page.keyboard.press('Enter')
  await expect.poll(() => clipboardText(app)).toBe('asked')
})

test('Ctrl-click opens a web link, and nothing else leaves the page', async ({ sandbox }) => {
  const opened = join(sandbox.root, 'opened')
  writeFileSync(join(sandbox.bin, 'xdg-open'), `#!/bin/sh\necho "$1" >>${opened}\n`, { mode: 0o755 })
  const { app } = await oneRecorder(sandbox, 'https://example.com/a ')
  await app.page.evaluate(`muster.openLink('file:///etc/hostname'); open('https://example.com/popup'); undefined`)
  await app.page.mouse.move(...(await firstWord(app, 'shop-1')))
  await app.pane('shop-1').getByTitle('https://example.com/a').waitFor()
  await app.page.keyboard.down('Control')
  await app.page.mouse.down()
  await app.page.mouse.up()
  await expect.poll(() => readFileSync(opened, 'utf8')).toBe('https://example.com/a\n')
  expect(app.electron.windows()).toHaveLength(1)
})

test('Claude Code takes a dropped file, a pasted image and Shift+Enter', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox)
  const app = await launchApp(sandbox)
  await waitFor(sandbox, 'idle')
  await enter(app, 'shop-1', '❯')

  const file = join(sandbox.folder('my pictures'), 'a shot.png')
  writeFileSync(file, readFileSync(IMAGE))
  await dropOn(app, await firstWord(app, 'shop-1'), file)
  await expect.poll(() => app.screen('shop-1')).toContain('[Image #1]')

  await app.electron.evaluate(
    async (electron, bytes) => {
      // Electron 45 replaced writeImage with the web's clipboard API.
      const { clipboard, nativeImage, ClipboardItem } = electron
      const png = Buffer.from(bytes, 'base64')
      const older = clipboard as { writeImage?: (image: unknown) => void }
      if (older.writeImage) older.writeImage(nativeImage.createFromBuffer(png))
      else await clipboard.write([new ClipboardItem({ 'image/png': new Blob([png], { type: 'image/png' }) })])
    },
    readFileSync(IMAGE, 'base64'),
  )
  await app.page.keyboard.press('Control+Shift+V')
  await expect.poll(() => app.screen('shop-1')).toContain('[Image #2]')

  await app.page.keyboard.type('one')
  await app.page.keyboard.press('Shift+Enter')
  await app.page.keyboard.type('two')
  await expect.poll(() => app.screen('shop-1')).toMatch(/one *\n *two/)
  await app.page.keyboard.press('Enter')
  await expect.poll(() => sandbox.model.prompts[0]?.text).toBe('[Image #1] [Image #2] one\ntwo')
})

test('a call shows while the user goes on typing', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, '', '--count', '2')
  const app = await launchApp(sandbox)
  await expectKeyboardIn(app, 'shop-1')
  await app.page.keyboard.press('x')
  const calling = notify(sandbox, 'shop-2', 'Look')
  const afterKey = () => app.page.keyboard.press('x').then(() => app.row('shop-2').textContent())
  await expect.poll(afterKey).toContain('Says: Look')
  await calling
})
