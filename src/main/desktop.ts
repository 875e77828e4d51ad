import { app, dialog, Menu } from 'electron'
import { agentsNeedingAttention } from '../shared/agent'
import { applyUpdate, EMPTY_BOARD, type Board } from '../shared/board'
import type { MenuName } from '../shared/bridge'
import type { Reply } from '../shared/core-protocol'
import { CoreClient } from '../shared/node/core-client'
import { messageOf } from '../shared/text'
import type { CoreWorker } from './core-worker'
import { MainWindow } from './main-window'
import { appMenu, contextMenu, type MenuActions } from './menus'
import { postNotification } from './native-notification'
import { attentionKeys, Notifier } from './notifier'
import { Preferences } from './preferences'
import { AttentionTray } from './tray'

interface DesktopOptions {
  home: string
  worker: CoreWorker
  fail: (error: unknown) => void
}

/** Joins the core to the window, the tray and the notifications, which all show the same board. */
export async function runDesktop({ home, worker, fail }: DesktopOptions): Promise<void> {
  const preferences = new Preferences()
  let board: Board | null = null
  let reportedSeen = ''

  const actions: MenuActions = {
    perform: (action) => window.perform(action),
    goTo: (agent) => window.goTo(agent),
    showWindow: () => window.raise(),
    toggleMute: () => {
      preferences.set({ muted: !preferences.values.muted })
      if (process.platform === 'darwin') Menu.setApplicationMenu(menu('app'))
      showAttention()
    },
    quit: () => app.quit(),
    stopEverything: () => void stopEverything(),
  }

  function menu(name: MenuName): Menu {
    return Menu.buildFromTemplate(
      name === 'app' ? appMenu(preferences.values.muted, actions) : contextMenu(name, actions),
    )
  }

  function call(command: string, input: unknown): Promise<Reply> {
    return core
      .call({ command, input, agent: null, shell: null })
      .catch((error: unknown) => ({ value: null, notes: [], failure: { kind: 'failed', message: messageOf(error) } }))
  }

  function showAttention(): void {
    if (!board) return
    const { watched } = window
    const { muted } = preferences.values
    notifier.update(board.agents, { watched, muted })
    tray.update(agentsNeedingAttention(board.agents), muted)

    const agent = board.agents.find(({ name }) => name === watched)
    // A dialog's attention outlasts being seen, and must not be reported with every board.
    const seen = agent ? attentionKeys(agent).join() : ''
    if (seen && seen !== reportedSeen) void call('seen', { agents: [watched] })
    reportedSeen = seen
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
  await app.whenReady()
  if (process.platform === 'darwin') Menu.setApplicationMenu(menu('app'))
  if (process.platform === 'win32') app.setAppUserModelId(app.name)

  const window = new MainWindow({ home, preferences, call, board: () => board, menu, onWatchedChange: showAttention })
  const notifier = new Notifier({ post: postNotification, goTo: actions.goTo })
  const tray = new AttentionTray(actions)
  const core = new CoreClient({
    home,
    startCore: () => worker.start(),
    subscribe: {
      window: true,
      onLost: fail,
      events: {
        board: (update) => {
          board = applyUpdate(board ?? EMPTY_BOARD, update)
          window.send('board', update)
          showAttention()
        },
        focus: actions.goTo,
        // The core still has to end the pty host and answer its caller, and quitting would cut it short.
        stopped: () => void worker.ended().then(actions.quit),
      },
    },
  })

  app.on('second-instance', actions.showWindow)
  app.on('activate', actions.showWindow)
  app.on('before-quit', () => {
    core.close()
    notifier.withdrawAll()
    preferences.save()
  })
}
