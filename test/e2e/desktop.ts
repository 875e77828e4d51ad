// The test desktop as a user meets it: its notification server, its tray, its keyboard and its window manager.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, vi } from 'vitest'
import type { App } from '../support/app'

const MENU_ROW_HEIGHT = 25
const MENU_PADDING = 4
// GTK takes a release this soon after a menu opened for the end of the click that opened it.
const MENU_SETTLE_S = 0.6

async function run(file: string, ...args: string[]) {
  return (await promisify(execFile)(file, args)).stdout.trim()
}

export function xdotool(...args: (string | number)[]) {
  return run('xdotool', ...args.map(String))
}

export async function notificationCount() {
  return Number(await run('dunstctl', 'count', 'displayed'))
}

export async function clickNotification() {
  await expect.poll(notificationCount).toBe(1)
  await run('dunstctl', 'action', '0')
}

type Entry = Record<'summary' | 'body', { data: string }> & { id: { data: number } }

async function history() {
  const [entries = []] = (JSON.parse(await run('dunstctl', 'history')) as { data: Entry[][] }).data
  return entries.toSorted((a, b) => a.id.data - b.id.data)
}

/** Clears the screen. The function that it gives lists the notifications that have come and gone since, oldest first. */
export async function recordNotifications() {
  await run('dunstctl', 'close-all')
  const before = (await history()).length
  return async () => (await history()).slice(before).map(({ summary, body }) => [summary.data, body.data])
}

export function windowState({ electron, page }: App) {
  return electron.evaluate(({ BrowserWindow }, url) => {
    const window = BrowserWindow.getAllWindows().find(({ webContents }) => webContents.getURL() === url)
    if (window?.isMinimized()) return 'minimised'
    return !window?.isVisible() ? 'closed' : window.isFocused() ? 'focused' : 'behind'
  }, page.url())
}

export async function putWindowAway(app: App, how: 'closed' | 'minimised') {
  await expect.poll(() => windowState(app)).toBe('focused')
  if (how === 'closed') await xdotool('key', 'alt+F4')
  else await xdotool('getactivewindow', 'windowminimize')
  await expect.poll(() => windowState(app)).toBe(how)
}

export async function expectKeyboardIn(app: App, terminal: string) {
  await expect.poll(() => windowState(app)).toBe('focused')
  await expect.poll(app.focused).toBe(terminal)
  await expect.poll(() => app.page.getByRole('tab', { selected: true }).getAttribute('aria-label')).toBe(terminal)
}

async function geometry(window: string) {
  const [, x = 0, y = 0, width = 0, height = 0] = (await xdotool('getwindowgeometry', '--shell', window))
    .split('\n')
    .map((line) => Number(line.split('=')[1]))
  return { x, y, width, height }
}

/** The top-level windows that are large enough to be a menu. */
async function visibleWindows() {
  const ids = (await xdotool('search', '--onlyvisible', '--maxdepth', 1, '--name', '')).split('\n')
  // A notification may go between the two questions.
  const windows = await Promise.all(ids.map((id) => geometry(id).catch(() => null)))
  return windows.flatMap((window) => (window && window.height > 6 * MENU_ROW_HEIGHT ? [window] : []))
}

/** Right-clicks the tray's icon, and clicks a row of its menu. Row 0 is the heading, and -1 the last. */
export async function clickTrayRow(row: number) {
  const tray = await geometry(await xdotool('search', '--onlyvisible', '--class', 'trayer'))
  const icon = { x: tray.x + tray.width - 14, y: tray.y + tray.height / 2 }
  await xdotool('mousemove', icon.x, icon.y, 'click', 3)
  const menu = await vi.waitUntil(
    async () => (await visibleWindows()).find(({ y, height }) => y > 0 && Math.abs(y + height - tray.y) < 5),
    { timeout: 30_000 },
  )
  const y = (row < 0 ? menu.y + menu.height - MENU_PADDING : menu.y + MENU_PADDING) + (row + 0.5) * MENU_ROW_HEIGHT
  await xdotool('mousemove', menu.x + 60, Math.round(y), 'sleep', MENU_SETTLE_S, 'click', 1)
}

export async function dropOn({ page }: App, [x, y]: readonly [number, number], path: string) {
  const devtools = await page.context().newCDPSession(page)
  const data = { items: [], files: [path], dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await devtools.send('Input.dispatchDragEvent', { type, x, y, data })
  }
}
