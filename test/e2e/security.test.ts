import { expect } from 'vitest'
import { launchApp } from '../support/app'
import { desktopTest as test } from '../support/fixtures'
import { addShop } from '../support/fleet'
import { enter, spawnRecorder } from './agents'

// The clipboard, the title that it has just set, and last the device attributes, which are answered.
const QUERIES = String.raw`\033]52;c;?\007\033]0;echo title\007\033[21t\033[c`

test('the page is isolated, loads and goes nowhere, and tells a program nothing', async ({ sandbox }) => {
  await addShop(sandbox)
  const app = await launchApp(sandbox)
  const { page, electron } = app
  const address = page.url()

  expect(await page.evaluate('[typeof require, typeof process, typeof muster]')).toEqual([
    'undefined',
    'undefined',
    'object',
  ])
  const preferences = await electron.evaluate(({ BrowserWindow }) => {
    const contents: object = BrowserWindow.getAllWindows()[0]?.webContents ?? {}
    // Electron's typings leave it out.
    return (contents as { getLastWebPreferences(): object }).getLastWebPreferences()
  })
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  })

  const refused = await page.evaluateHandle((url) => {
    const directives = new Set<string>()
    document.addEventListener('securitypolicyviolation', (event) => directives.add(event.effectiveDirective))
    document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = "ran"' }))
    for (const tag of ['img', 'iframe']) document.body.append(Object.assign(document.createElement(tag), { src: url }))
    fetch(url).catch(() => {})
    return directives
  }, sandbox.model.url)
  await expect
    .poll(() => refused.evaluate((directives) => [...directives].sort()))
    .toEqual(['connect-src', 'frame-src', 'img-src', 'script-src-elem'])

  await expect(page.evaluate(`muster.call('status', 'no object')`)).rejects.toThrow('invalid_type')
  await expect(page.evaluate('navigator.clipboard.readText()')).rejects.toThrow('denied')

  await electron.evaluate(({ clipboard }) => clipboard.writeText('mine'))
  const { name, received } = await spawnRecorder(sandbox, `ready'; head -c 1 >/dev/null; printf '${QUERIES}asked `)
  await enter(app, name)
  await page.keyboard.press('x')
  await expect.poll(() => app.screen(name)).toContain('asked')
  await page.keyboard.press('y')
  await expect.poll(received).toBe('\x1b[?1;2cy')

  const navigation = await electron.evaluateHandle(({ BrowserWindow }) => ({
    prevented: new Promise((resolve) =>
      BrowserWindow.getAllWindows()[0]?.webContents.once('will-navigate', (event) => resolve(event.defaultPrevented)),
    ),
  }))
  await page.evaluate((url) => location.assign(url), sandbox.model.url)
  expect(await navigation.evaluate(({ prevented }) => prevented)).toBe(true)
  expect(page.url()).toBe(address)
})
