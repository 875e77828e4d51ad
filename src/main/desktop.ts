import { app, dialog, Menu, nativeTheme } from 'electron'
import { writeFile } from 'node:fs/promises'
import { appId } from '../../package.json'
import { agentsNeedingAttention } from '../shared/agent'
import { applyUpdate, EMPTY_BOARD, type Board, type BoardUpdate } from '../shared/board'
import type { MenuName } from '../shared/bridge'
import type { Reply } from '../shared/core-protocol'
import { CoreClient } from '../shared/node/core-client'
import { appPidFile } from '../shared/node/home'
import { installedBuild } from '../shared/node/processes'
import type { Settings } from '../shared/settings'
import { callersOf } from '../shared/teams'
import { messageOf } from '../shared/text'
import type { CoreWorker } from './core-worker'
import { firstTheme } from './first-theme'
import { handleLinks } from './link-handler'
import { agentOfLink, findLink } from './links'
import { appMenu, contextMenu, type MenuActions } from './menus'
import { postNotification } from './native-notification'
import { attentionKeys, Notifier } from './notifier'
import { declarePageScheme, servePageFiles } from './page-files'
import { Preferences } from './preferences'
import { Presence } from './presence'
import { isQuiet } from './quiet-hours'
import { giveWayTo } from './successor'
import { SystemKey } from './system-key'
import { AttentionTray } from './tray'
import { Windows } from './windows'

interface DesktopOptions {
  home: string
  worker: CoreWorker
  fail: (error: unknown) => void
}

// The tray and the app's own core wait this long after the page has loaded, and leave the processor to its first paint.
const SETTLED_MS = 300

/** Joins the core to the windows, the tray and the notifications, which all show the same board. */
export async function runDesktop({ home, worker, fail }: DesktopOptions): Promise<void> {
  const preferences = new Preferences()
  const build = installedBuild()
  let board: Board | null = null
  /** As the windows get it: with this process's own problems. */
  let shown: Board | null = null
  let reportedSeen = ''
  /** Which window has an agent is known only from the board, so a request waits for the first. */
  let early: (() => void) | null = null
  const withBoard = (request: () => void): void => (board ? request() : void (early = request))
  const settings = (): Settings => (board ?? EMPTY_BOARD).settings

  const actions: MenuActions = {
    perform: (action) => windows.front.perform(action),
    goTo: (agent) => withBoard(() => windows.goTo(agent)),
    showWindow: () => windows.main.raise(),
    toggleMute: () => {
      preferences.set({ muted: !preferences.values.muted })
      showMenuBar()
      showAttention()
    },
    quit: () => app.quit(),
    stopEverything: () => void stopEverything(),
  }

  function menu(name: MenuName, perform = actions.perform): Menu {
    const context = { ...actions, perform, shortcuts: settings().shortcuts }
    return Menu.buildFromTemplate(
      name === 'app' ? appMenu(preferences.values.muted, context) : contextMenu(name, context),
    )
  }

  function showMenuBar(): void {
    if (process.platform === 'darwin') Menu.setApplicationMenu(menu('app'))
  }

  function call(command: string, input: unknown): Promise<Reply> {
    return core
      .call({ command, input, agent: null, shell: null })
      .catch((error: unknown) => ({ value: null, notes: [], failure: { kind: 'failed', message: messageOf(error) } }))
  }

  function showAttention(): void {
    if (!board) return
    // What nobody looks at must not count as seen, or it would never reach the phone.
    const watched = presence.isAway ? null : windows.watched
    const { muted } = preferences.values
    const { off, quietHours } = board.settings.notifications
    const callers = callersOf(board)
    notifier.update(callers, { watched, off, muted: muted || isQuiet(quietHours, new Date()) })
    tray?.update(agentsNeedingAttention(callers), muted)

    const agent = board.agents.find(({ name }) => name === watched)
    // A dialog's attention outlasts being seen, and must not be reported with every board.
    const seen = agent ? attentionKeys(agent).join() : ''
    if (seen && seen !== reportedSeen) void call('seen', { agents: [watched] })
    reportedSeen = seen
  }

  function receiveBoard(update: BoardUpdate): void {
    const isFirst = !board
    board = applyUpdate(board ?? EMPTY_BOARD, update)
    if (update.settings) {
      nativeTheme.themeSource = update.settings.theme
      systemKey.set(update.settings.globalShortcut)
      showMenuBar()
    }
    if (update.phone) presence.follow(update.phone)
    const problems = [...board.problems, ...(systemKey.problem ? [systemKey.problem] : [])]
    shown = { ...board, problems }
    windows.showBoard(board, update.settings || update.problems ? { ...update, problems } : update)
    if (isFirst) {
      early?.()
      handleLinks(home).catch((error: unknown) => console.error(`muster:// links may not open: ${messageOf(error)}`))
    }
    showAttention()
  }

  function openLink(link: string): void {
    const agent = agentOfLink(link)
    withBoard(() => {
      if (!agent) windows.main.note('A Muster link can only open an agent, as muster://agent/shop-7 does.')
      else if (board?.agents.some(({ name }) => name === agent)) windows.goTo(agent)
      else windows.main.note(`There is no agent named ${agent}. If it was killed, the archive can restore it.`)
    })
  }

  function jumpToAttention(): void {
    const [first] = agentsNeedingAttention(callersOf(board ?? EMPTY_BOARD))
    if (!first) windows.front.note('Nothing needs you.')
    // From another app, the most urgent agent is news even if it is the selected one.
    else if (windows.watched) actions.perform('nextAttention')
    else actions.goTo(first.name)
  }

  async function stopEverything(): Promise<void> {
    const busy = board?.agents.filter(({ state }) => state === 'working' || state === 'blocked').length ?? 0
    if (busy > 0) {
      const { response } = await dialog.showMessageBox({
        type: 'question',
        title: 'Muster',
        message: `Stop ${busy === 1 ? '1 agent' : `${busy} agents`} in the middle of a turn?`,
        detail: 'Worktrees and conversations are kept, and every agent can be resumed.',
        buttons: ['Keep running', 'Stop everything'],
        defaultId: 0,
        cancelId: 0,
      })
      if (response === 0) return
    }
    const { failure } = await call('stop', {})
    if (failure) dialog.showErrorBox('Muster did not stop', failure.message)
  }

  // A menu bar in the window would take Alt from the terminals, so off macOS the page has a button for the menu.
  Menu.setApplicationMenu(null)
  // macOS sends the link that starts the app before that is ready.
  app.on('open-url', (event, link) => {
    event.preventDefault()
    openLink(link)
  })
  const firstLink = findLink(process.argv)
  if (firstLink) openLink(firstLink)
  declarePageScheme()
  await app.whenReady()
  writeFile(appPidFile(home), String(process.pid)).catch(console.error)
  servePageFiles()
  nativeTheme.themeSource = firstTheme(home)
  showMenuBar()
  if (process.platform === 'win32') app.setAppUserModelId(appId)

  const windows = new Windows({ home, preferences, call, board: () => shown, menu, onWatchedChange: showAttention })
  const notifier = new Notifier({
    post: (notice) => postNotification(notice, settings().notifications.sound),
    goTo: actions.goTo,
  })
  let tray: AttentionTray | undefined
  let isEnding = false
  const settle = (): void => {
    if (isEnding) return
    // A background core yields to it.
    worker.start()
    tray = new AttentionTray(actions, windows.main.native)
    showAttention()
  }
  windows.main.native.webContents.once('did-stop-loading', () => setTimeout(settle, SETTLED_MS))
  const systemKey = new SystemKey(jumpToAttention)
  const presence = new Presence((isAway) => {
    core.reportPresence(isAway)
    showAttention()
  })
  const core = new CoreClient({
    home,
    startCore: () => worker.start(),
    subscribe: {
      window: true,
      onLost: fail,
      events: {
        board: receiveBoard,
        focus: actions.goTo,
        team: (agent) => windows.goTo(agent, 'team'),
        // The core still has to end the pty host and answer its caller, and quitting would cut it short.
        stopped: () => {
          isEnding = true
          void worker.ended().then(actions.quit)
        },
      },
    },
  })

  app.on('second-instance', (_event, argv, _folder, command) => {
    const link = findLink(argv)
    if (installedBuild() !== build && giveWayTo(command, home, link)) return
    if (link) openLink(link)
    else actions.showWindow()
  })
  app.on('activate', actions.showWindow)
  app.on('before-quit', () => {
    isEnding = true
    core.close()
    notifier.withdrawAll()
    preferences.save()
  })
}
