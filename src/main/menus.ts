import type { MenuItemConstructorOptions as Item } from 'electron'
import { ACTIONS, type Action } from '../shared/actions'
import type { AgentView } from '../shared/agent'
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

const IS_MAC = process.platform === 'darwin'
const SEPARATOR: Item = { type: 'separator' }
const TRAY_AGENTS = 15

const CONTEXT_MENUS = {
  agent: [
    'tell',
    'heldPrompts',
    'answer',
    'log',
    'openShell',
    null,
    'createPull',
    'land',
    'review',
    'toggleReactions',
    null,
    'resume',
    'kill',
  ],
  terminal: ['copy', 'paste', 'find', 'zoom', 'openShell'],
} as const

/** `waiting` holds the agents that need the user, most urgent first. */
export function trayMenu(waiting: AgentView[], muted: boolean, actions: MenuActions): Item[] {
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
    { label: 'Show window', click: actions.showWindow },
    ...appItems(muted, actions),
  ]
}

/** Off macOS it has no roles, whose keys (Ctrl+W, Ctrl+R, Ctrl+Z) belong to the terminal. */
export function appMenu(muted: boolean, actions: MenuActions): Item[] {
  const items = (...names: Action[]): Item[] => names.map((name) => actionItem(name, actions))
  const start = items('newAgent', 'issues', 'adopt', 'addProject')
  const agent = contextMenu('agent', actions)
  const fleet = items(
    'broadcast',
    'resumeAll',
    'orchestrator',
    'orchestratorSettings',
    'cleanup',
    'archive',
    'templates',
    'connect',
    'doctor',
  )
  const view = items('toggleSidebar', 'togglePulls', 'nextGrid', 'zoom', 'find')
  const go = items('nextAttention', 'nextTab', 'previousTab', 'focusSidebar', 'focusPulls')
  const steer = [
    { label: 'Agent', submenu: agent },
    { label: 'Fleet', submenu: fleet },
    { label: 'Go', submenu: go },
  ]
  if (!IS_MAC)
    return [...start, SEPARATOR, ...steer, { label: 'View', submenu: view }, SEPARATOR, ...appItems(muted, actions)]
  return [
    { label: 'Muster', submenu: [{ role: 'about' }, { role: 'hide' }, SEPARATOR, ...appItems(muted, actions)] },
    { label: 'File', submenu: [...start, SEPARATOR, { role: 'close', accelerator: 'Shift+Cmd+W' }] },
    { role: 'editMenu' },
    { label: 'View', submenu: [...view, SEPARATOR, { role: 'togglefullscreen' }] },
    ...steer,
    { role: 'windowMenu' },
  ]
}

export function contextMenu(menu: keyof typeof CONTEXT_MENUS, actions: MenuActions): Item[] {
  return CONTEXT_MENUS[menu].map((name) => (name ? actionItem(name, actions) : SEPARATOR))
}

function actionItem(action: Action, { perform }: MenuActions): Item {
  const { label, key } = ACTIONS[action]
  const accelerator = key ? `${IS_MAC ? 'Cmd' : 'Ctrl+Shift'}+${key}` : undefined
  // The page handles the key, since it knows where the focus is. The menu only shows it.
  return { label, accelerator, registerAccelerator: false, click: () => perform(action) }
}

function appItems(muted: boolean, actions: MenuActions): Item[] {
  return [
    { label: 'Mute notifications', type: 'checkbox', checked: muted, click: actions.toggleMute },
    SEPARATOR,
    { label: 'Quit and leave agents running', accelerator: IS_MAC ? 'Cmd+Q' : undefined, click: actions.quit },
    { label: 'Stop everything', click: actions.stopEverything },
  ]
}
