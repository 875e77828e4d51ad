import { app, clipboard, dialog, shell, type BrowserWindow, type Menu } from 'electron'
import { mkdtemp, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Action } from '../shared/actions'
import type { Board, BoardUpdate } from '../shared/board'
import type { MenuName, PageEvents, PageMessages, PageRequests } from '../shared/bridge'
import { typedAt } from '../shared/node/typing'
import { openNativeWindow } from './native-window'
import { servePage } from './page-ipc'
import type { Preferences } from './preferences'
import { TerminalLinks } from './terminal-links'

export interface WindowServices extends Pick<PageRequests & PageMessages, 'call' | 'goTo' | 'openProject'> {
  home: string
  preferences: Preferences
  /** Null until the core has sent one. */
  board: () => Board | null
  away: () => string[]
  menu: (name: MenuName, perform: (action: Action) => void) => Menu
  onWatchedChange: () => void
}

/** One window, and everything that its page may ask for. */
export class AppWindow {
  readonly native: BrowserWindow
  private terminals: TerminalLinks | null = null
  private showing: string | null = null
  /** What the user asked for before the page listened. Null once it does. */
  private held: (() => void)[] | null = []

  /** `project` is null for the main window. */
  constructor(
    private readonly project: string | null,
    private readonly options: WindowServices,
  ) {
    const { preferences, onWatchedChange } = options
    const window = (this.native = openNativeWindow(project, preferences))
    window.on('closed', () => this.terminals?.close())
    window.on('focus', onWatchedChange).on('restore', onWatchedChange).on('show', onWatchedChange)
    window.webContents.on('render-process-gone', () => {
      this.showing = null
      this.held ??= []
    })
    servePage(window.webContents, {
      call: options.call,
      goTo: options.goTo,
      openProject: options.openProject,
      pickFolder: async (title) => {
        const { filePaths } = await dialog.showOpenDialog(window, {
          title,
          properties: ['openDirectory'],
        })
        return filePaths[0] ?? null
      },
      saveImage,
      ready: () => this.greetPage(),
      saveLayout: (layout) => preferences.setWindow(project, { layout }),
      showing: (terminal) => {
        this.showing = terminal
        onWatchedChange()
      },
      openLink: (url) => void shell.openExternal(url).catch(console.error),
      copy: (text) => void clipboard.writeText(text),
      paste: () => window.webContents.paste(),
      showMenu: (name) => options.menu(name, (action) => this.perform(action)).popup({ window }),
      watch: (...args) => this.terminals?.send('watch', ...args),
      unwatch: (...args) => this.terminals?.send('unwatch', ...args),
      drawn: (...args) => this.terminals?.send('drawn', ...args),
      input: (...args) => {
        this.terminals?.send('input', ...args)
        typedAt[0] = Date.now()
      },
      resize: (...args) => this.terminals?.send('resize', ...args),
      setColors: (...args) => this.terminals?.setColors(...args),
    })
  }

  /** The terminal that the user is looking at. */
  get watched(): string | null {
    const window = this.native
    // Under X11 a minimised or hidden window can still count as focused.
    const inFront = !window.isDestroyed() && window.isFocused() && window.isVisible() && !window.isMinimized()
    return inFront ? this.showing : null
  }

  raise(): void {
    if (this.native.isMinimized()) this.native.restore()
    this.native.show()
    // Elsewhere this would raise the app's first window, whichever is meant.
    if (process.platform === 'darwin') app.focus({ steal: true })
    this.native.focus()
  }

  goTo(terminal: string, how: 'goTo' | 'team'): void {
    this.raiseWith(() => this.send(how, terminal))
  }

  note(text: string): void {
    this.raiseWith(() => this.send('note', text))
  }

  perform(action: Action): void {
    this.raiseWith(() => this.send('action', action))
  }

  showBoard(update: BoardUpdate): void {
    this.send('board', update)
    if (update.remotes) this.terminals?.follow(update.remotes)
  }

  send<Name extends keyof PageEvents>(name: Name, ...args: Parameters<PageEvents[Name]>): void {
    if (!this.held && !this.native.isDestroyed()) this.native.webContents.send(name, ...args)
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
    this.terminals?.close()
    this.terminals = new TerminalLinks(
      this.options.home,
      (frame) => this.send('frame', frame),
      () => this.send('hostConnected'),
    )
    this.send('layout', this.options.preferences.of(this.project).layout)
    this.send('away', this.options.away())
    const board = this.options.board()
    if (board) this.showBoard({ ...board, names: board.agents.map((agent) => agent.name) })
    for (const request of held) request()
  }
}

async function saveImage(bytes: Uint8Array, type: string): Promise<string> {
  const file = join(await mkdtemp(join(app.getPath('temp'), 'muster-')), `pasted.${basename(type)}`)
  await writeFile(file, bytes)
  return file
}
