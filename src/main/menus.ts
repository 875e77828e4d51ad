import type { MenuItemConstructorOptions as Item } from 'electron'
import { ACTIONS, keyOf, type Action } from '../shared/actions'
import type { Caller } from '../shared/agent'
import type { Settings } from '../shared/settings'
import { agentLine, describeNeed } from './wording'

/** What a menu item can do. */
export interface MenuActions {
  perform: (action: Action) => void
  goTo: (agent: string) => void
  showWindow: () => void
  toggleMute: () => void
  quit: () => void
  stopEverything: () => void
}

interface MenuContext extends MenuActions {
  shortcuts: Settings['shortcuts']
}

const SEPARATOR: Item = { type: 'separator' }
const TRAY_AGENTS = 15

/** Each inner list is a group between separators. */
const GROUPS = {
  file: [['newAgent', 'issues', 'startTeam', 'adopt', 'addProject']],
  edit: [['copy', 'paste']],
  find: [['find', 'searchAll']],
  view: [
    ['palette', 'inbox', 'overview', 'teams', 'costs', 'radar'],
    ['toggleSidebar', 'togglePulls'],
    ['nextGrid', 'projectGrid', 'zoom', 'resizePanes'],
  ],
  go: [
    ['nextAttention', 'orchestrator'],
    ['nextTab', 'previousTab'],
    ['focusSidebar', 'focusPulls'],
  ],
  agent: [
    ['tell', 'heldPrompts', 'answer', 'log', 'details', 'instructions'],
    ['diff', 'editor', 'devServer', 'openShell'],
    ['createPull', 'land', 'review', 'toggleReactions'],
    ['queueFirst', 'queueLast'],
    ['sleep', 'resume', 'kill'],
  ],
  fleet: [
    ['broadcast', 'resumeAll'],
    ['cleanup', 'archive'],
    ['orchestratorSettings', 'roles', 'templates', 'connect', 'hosts'],
  ],
  window: [['moveTabLeft', 'moveTabRight', 'projectWindow']],
  settings: [['settings']],
  help: [['doctor', 'installCommand']],
  terminal: [
    ['copy', 'paste', 'find'],
    ['zoom', 'openShell'],
  ],
} satisfies Record<string, Action[][]>

/** `waiting` holds the agents that need the user, most urgent first. */
export function dockMenu(waiting: Caller[], actions: MenuActions): Item[] {
  const agents = waiting.slice(0, TRAY_AGENTS).map((agent): Item => ({
    // A single & marks a mnemonic, and is not shown.
    label: agentLine(agent).replaceAll('&', '&&'),
    click: () => actions.goTo(agent.name),
  }))
  const unlisted = waiting.length - agents.length
  return [
    { label: describeNeed(waiting.length), enabled: false },
    ...agents,
    ...(unlisted > 0 ? [{ label: `and ${unlisted} more`, click: actions.showWindow }] : []),
    SEPARATOR,
    { label: ACTIONS.newAgent.label, click: () => actions.perform('newAgent') },
    { label: ACTIONS.nextAttention.label, enabled: waiting.length > 0, click: () => actions.perform('nextAttention') },
  ]
}

export function trayMenu(waiting: Caller[], muted: boolean, actions: MenuActions): Item[] {
  return [
    ...dockMenu(waiting, actions),
    { label: 'Show window', click: actions.showWindow },
    muteItem(muted, actions),
    SEPARATOR,
    ...quitItems(actions),
  ]
}

/** The menu bar on macOS. Elsewhere it drops from a button and has no roles, whose keys (Ctrl+W, Ctrl+Z) are the terminal's. */
export function appMenu(muted: boolean, context: MenuContext, mac = process.platform === 'darwin'): Item[] {
  const items = (name: keyof typeof GROUPS): Item[] => contextMenu(name, context, mac)
  const settings = [...items('settings'), muteItem(muted, context)]
  const steer = [
    { label: 'Go', submenu: items('go') },
    { label: 'Agent', submenu: items('agent') },
    { label: 'Fleet', submenu: items('fleet') },
  ]
  if (!mac) {
    return separated(
      items('file'),
      [
        { label: 'Edit', submenu: separated(items('edit'), items('find')) },
        { label: 'View', submenu: items('view') },
        ...steer,
        { label: 'Window', submenu: items('window') },
      ],
      [...settings, ...items('help')],
      quitItems(context),
    )
  }
  return [
    {
      label: 'Muster',
      submenu: separated(
        roles('about'),
        settings,
        roles('services'),
        roles('hide', 'hideOthers', 'unhide'),
        quitItems(context, 'Cmd+Q'),
      ),
    },
    { label: 'File', submenu: separated(items('file'), [{ role: 'close', accelerator: 'Shift+Cmd+W' }]) },
    // Text fields get their editing keys from these roles.
    {
      label: 'Edit',
      submenu: separated(roles('undo', 'redo'), roles('cut', 'copy', 'paste', 'selectAll'), items('find')),
    },
    { label: 'View', submenu: separated(items('view'), roles('togglefullscreen')) },
    ...steer,
    { role: 'window', label: 'Window', submenu: separated(roles('minimize', 'zoom'), items('window'), roles('front')) },
    { role: 'help', label: 'Help', submenu: items('help') },
  ]
}

export function contextMenu(
  menu: keyof typeof GROUPS,
  { perform, shortcuts }: MenuContext,
  mac = process.platform === 'darwin',
): Item[] {
  const item = (action: Action): Item => {
    const key = keyOf(action, shortcuts)
    // Cmd+Shift+P is where editors have their palette.
    const modifiers = !mac ? 'Ctrl+Shift' : action === 'palette' && key === 'P' ? 'Shift+Cmd' : 'Cmd'
    const accelerator = key ? `${modifiers}+${key}` : undefined
    // The page handles the key, since it knows where the focus is. The menu only shows it.
    return { label: ACTIONS[action].label, accelerator, registerAccelerator: false, click: () => perform(action) }
  }
  return separated(...GROUPS[menu].map((group) => group.map(item)))
}

function separated(...groups: Item[][]): Item[] {
  return groups.flatMap((group) => [SEPARATOR, ...group]).slice(1)
}

function roles(...names: Item['role'][]): Item[] {
  return names.map((role) => ({ role }))
}

function muteItem(muted: boolean, { toggleMute }: MenuActions): Item {
  return { label: 'Mute notifications', type: 'checkbox', checked: muted, click: toggleMute }
}

function quitItems({ quit, stopEverything }: MenuActions, accelerator?: string): Item[] {
  return [
    { label: 'Quit and leave agents running', accelerator, click: quit },
    { label: 'Stop everything', click: stopEverything },
  ]
}
