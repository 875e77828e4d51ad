import { app, BrowserWindow, nativeTheme, screen, type Rectangle } from 'electron'
import { join } from 'node:path'
import { BACKGROUND } from '../shared/bridge'
import type { Preferences } from './preferences'
import { resourcePath } from './resources'

const FIRST_SIZE = { width: 1520, height: 940 }

/** Opens the window where it last was, with a page that can go nowhere else. Closing only hides it. */
export function openNativeWindow(preferences: Preferences): BrowserWindow {
  const window = new BrowserWindow({
    ...fitOnScreen(preferences.values.bounds),
    minWidth: 640,
    minHeight: 400,
    title: 'Muster',
    icon: resourcePath('icon.png'),
    backgroundColor: background(),
    webPreferences: {
      preload: join(__dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  })
  if (preferences.values.maximized) window.maximize()
  nativeTheme.on('updated', () => window.setBackgroundColor(background()))

  const remember = (): void => preferences.set({ bounds: window.getNormalBounds(), maximized: window.isMaximized() })
  window.on('resize', remember).on('move', remember)

  let quitting = false
  app.on('before-quit', () => (quitting = true))
  window.on('close', (event) => {
    if (quitting) return
    event.preventDefault()
    window.hide()
  })

  const page = window.webContents
  page.on('will-navigate', (event) => event.preventDefault())
  page.setWindowOpenHandler(() => ({ action: 'deny' }))
  page.session.setPermissionRequestHandler((_page, _permission, grant) => grant(false))
  page.session.setPermissionCheckHandler(() => false)
  page.on('render-process-gone', (_event, { reason }) => {
    if (!quitting && reason !== 'launch-failed') page.reload()
  })
  window.loadFile(join(__dirname, '../renderer/index.html')).catch(console.error)
  return window
}

function background(): string {
  return nativeTheme.shouldUseDarkColors ? BACKGROUND.dark : BACKGROUND.light
}

/** The monitor that the window was on may be gone, or smaller. */
function fitOnScreen(saved: Rectangle | null): Partial<Rectangle> {
  const { workArea: area } = saved ? screen.getDisplayMatching(saved) : screen.getPrimaryDisplay()
  const width = Math.min((saved ?? FIRST_SIZE).width, area.width)
  const height = Math.min((saved ?? FIRST_SIZE).height, area.height)
  if (!saved) return { width, height }
  const x = Math.max(area.x, Math.min(saved.x, area.x + area.width - width))
  const y = Math.max(area.y, Math.min(saved.y, area.y + area.height - height))
  return { x, y, width, height }
}
