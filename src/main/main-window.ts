import { app, clipboard, dialog, shell, type BrowserWindow, type Menu } from 'electron'
import { mkdtemp, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Action } from '../shared/actions'
import type { Board } from '../shared/board'
import type { MenuName, PageEvents, PageRequests } from '../shared/bridge'
import { HostLink } from './host-link'
import { openNativeWindow } from './native-window'
import { servePage } from './page-ipc'
import type { Preferences } from './preferences'

interface MainWindowOptions {
  home: string
  preferences: Preferences
  call: PageRequests['call']
  /** Null until the core has sent one. */
  board: () => Board | null
  menu: (name: MenuName) => Menu
  onWatchedChange: () => void
}

/** The window, and everything that its page may ask for. */
export class MainWindow {
  private readonly window: BrowserWindow
  private host: HostLink | null = null
  private showing: string | null = null
  /** What the user asked for before the page listened. Null once it does. */
  private held: (() => void)[] | null = []

  constructor(private readonly options: MainWindowOptions) {
    const { preferences, onWatchedChange } = options
    const window = (this.window = openNativeWindow(preferences))
    window.on('focus', onWatchedChange).on('restore', onWatchedChange).on('show', onWatchedChange)
    window.webContents.on('render-process-gone', () => {
      this.showing = null
      this.held ??= []
    })
    servePage(window.webContents, {
      call: options.call,
      pickFolder: async (title) => {
        const { filePaths } = await dialog.showOpenDialog(window, {
          title,
          properties: ['openDirectory'],
        })
        return filePaths[0] ?? null
      },
      saveImage,
      ready: () => this.greetPage(),
      saveLayout: (layout) => preferences.set({ layout }),
      showing: (terminal) => {
        this.showing = terminal
        onWatchedChange()
      },
      openLink: (url) => void shell.openExternal(url).catch(console.error),
      copy: (text) => void clipboard.writeText(text),
      paste: () => window.webContents.paste(),
      showMenu: (name) => options.menu(name).popup({ window }),
      watch: (...args) => this.host?.send('watch', ...args),
      unwatch: (...args) => this.host?.send('unwatch', ...args),
      drawn: (...args) => this.host?.send('drawn', ...args),
      input: (...args) => this.host?.send('input', ...args),
      resize: (...args) => this.host?.send('resize', ...args),
      setColors: (...args) => this.host?.send('setColors', ...args),
    })
  }

  /** The terminal that the user is looking at. */
  get watched(): string | null {
    const { window } = this
    // Under X11 a minimised or hidden window can still count as focused.
    const inFront = !window.isDestroyed() && window.isFocused() && window.isVisible() && !window.isMinimized()
    return inFront ? this.showing : null
  }

  raise(): void {
    if (this.window.isMinimized()) this.window.restore()
    this.window.show()
    app.focus({ steal: true })
    this.window.focus()
  }

  goTo(agent: string): void {
    this.raiseWith(() => this.send('goTo', agent))
  }

  perform(action: Action): void {
    this.raiseWith(() => this.send('action', action))
  }

  send<Name extends keyof PageEvents>(name: Name, ...args: Parameters<PageEvents[Name]>): void {
    if (!this.held && !this.window.isDestroyed()) this.window.webContents.send(name, ...args)
  }

  private raiseWith(request: () => void): void {
    if (this.held) this.held.push(request)
    else request()
    // The pane that was left on screen is about to go, and must not count as seen. The page says what comes instead.
    this.showing = null
    this.raise()
  }

  private greetPage(): void {
    const held = this.held ?? []
    this.held = null
    this.host?.close()
    this.host = new HostLink(this.options.home, { frame: (frame) => this.send('frame', frame) }, () =>
      this.send('hostConnected'),
    )
    this.send('layout', this.options.preferences.values.layout)
    const board = this.options.board()
    if (board) this.send('board', { ...board, names: board.agents.map((agent) => agent.name) })
    for (const request of held) request()
  }
}

async function saveImage(bytes: Uint8Array, type: string): Promise<string> {
  const file = join(await mkdtemp(join(app.getPath('temp'), 'muster-')), `pasted.${basename(type)}`)
  await writeFile(file, bytes)
  return file
}
