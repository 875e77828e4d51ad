import { app, Menu, Tray } from 'electron'
import type { AgentView } from '../shared/agent'
import { trayMenu, type MenuActions } from './menus'
import { resourcePath } from './resources'
import { describeNeed } from './wording'

/** Shows how many agents need the user, and lists them. */
export class AttentionTray {
  private readonly tray = new Tray(icon(0))
  private shown = ''

  constructor(private readonly actions: MenuActions) {
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.tray.on('click', actions.showWindow)
  }

  update(waiting: AgentView[], muted: boolean): void {
    const menu = trayMenu(waiting, muted, this.actions)
    // Setting a menu closes the one that is open, and most boards change nothing in it.
    const content = JSON.stringify(menu)
    if (content === this.shown) return
    this.shown = content
    this.tray.setImage(icon(waiting.length))
    this.tray.setToolTip(`Muster: ${describeNeed(waiting.length)}`)
    this.tray.setContextMenu(Menu.buildFromTemplate(menu))
    if (process.platform === 'darwin') this.tray.setTitle(waiting.length > 0 ? String(waiting.length) : '')
    app.setBadgeCount(waiting.length)
  }
}

/** Only macOS can put text beside the icon, so elsewhere the count is the icon. */
function icon(count: number): string {
  if (process.platform === 'darwin') return resourcePath('tray/macTemplate.png')
  return resourcePath(`tray/${count === 0 ? 'calm' : count > 9 ? 'many' : count}.png`)
}
