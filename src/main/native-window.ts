import { app, BrowserWindow, nativeTheme, screen, type Rectangle } from 'electron'
import { join } from 'node:path'
import { BACKGROUND } from '../shared/bridge'
import { PAGE_URL } from './page-files'
import type { Preferences } from './preferences'
import { resourcePath } from './resources'

const FIRST_SIZE = { width: 1520, height: 940 }
const CASCADE = 48

let quitting = false
app.on('before-quit', () => (quitting = true))

/** Opens a project's window, or the main one, where it last was and with a page that can go nowhere else. */
export function openNativeWindow(project: string | null, preferences: Preferences): BrowserWindow {
  const { bounds, maximized } = preferences.of(project)
  const window = new BrowserWindow({
    ...fitOnScreen(bounds),
    show: project === null,
    minWidth: 640,
    minHeight: 400,
    title: project ? `${project} – Muster` : 'Muster',
    icon: resourcePath('icon.png'),
    backgroundColor: background(),
    webPreferences: {
      preload: join(__dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
      v8CacheOptions: 'bypassHeatCheck',
    },
  })
  if (project !== null) window.showInactive()
  if (maximized) window.maximize()
  const paint = (): void => window.setBackgroundColor(background())
  nativeTheme.on('updated', paint)

  const remember = (): void =>
    preferences.setWindow(project, { bounds: window.getNormalBounds(), maximized: window.isMaximized() })
  window.on('resize', remember).on('move', remember)
  window.on('page-title-updated', (event) => event.preventDefault())
  window.on('close', (event) => {
    if (quitting || project !== null) return
    event.preventDefault()
    // Hiding a full-screen window would leave its space black on macOS.
    if (process.platform === 'darwin' && window.isFullScreen()) {
      window.once('leave-full-screen', () => window.hide()).setFullScreen(false)
    } else window.hide()
  })
  window.on('closed', () => {
    nativeTheme.off('updated', paint)
    if (project !== null && !quitting) preferences.forgetWindow(project)
  })

  const page = window.webContents
  page.on('will-navigate', (event) => event.preventDefault())
  page.setWindowOpenHandler(() => ({ action: 'deny' }))
  page.session.setPermissionRequestHandler((_page, _permission, grant) => grant(false))
  page.session.setPermissionCheckHandler(() => false)
  page.on('render-process-gone', (_event, { reason }) => {
    // A reload from within this event crashes the whole app.
    if (reason !== 'launch-failed') setTimeout(() => quitting || window.isDestroyed() || page.reload())
  })
  window.loadURL(project ? `${PAGE_URL}?project=${encodeURIComponent(project)}` : PAGE_URL).catch(console.error)
  return window
}

/** Where a new window goes: on another monitor if there is one, or else a little off this window. */
export function boundsBeside(window: BrowserWindow): Rectangle {
  const bounds = window.getNormalBounds()
  const { id } = screen.getDisplayMatching(bounds)
  const other = screen.getAllDisplays().find((display) => display.id !== id)
  const { x, y, width, height } = other?.workArea ?? bounds
  return { x: x + CASCADE, y: y + CASCADE, width: width - 2 * CASCADE, height: height - 2 * CASCADE }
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
