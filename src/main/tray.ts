import { app, nativeImage, Tray, type BrowserWindow } from 'electron'
import type { Caller } from '../shared/agent'
import { dockMenu, trayMenu, type MenuActions } from './menus'
import { resourcePath } from './resources'
import { ReusedMenus } from './reused-menus'
import { describeNeed } from './wording'

/** Shows how many agents need the user, and lists them: in the tray, and on the icon in the dock or task bar. */
export class AttentionTray {
  private readonly tray = new Tray(icon(0))
  private readonly trayMenus = new ReusedMenus()
  private readonly dockMenus = new ReusedMenus()
  private shown = ''

  constructor(
    private readonly actions: MenuActions,
    private readonly window: BrowserWindow,
  ) {
    // On macOS a click opens the menu.
    if (process.platform !== 'darwin') this.tray.on('click', actions.showWindow)
  }

  update(waiting: Caller[], muted: boolean): void {
    const menu = trayMenu(waiting, muted, this.actions)
    // Setting a menu closes the one that is open, and most boards change nothing in it.
    const content = JSON.stringify(menu)
    if (content === this.shown) return
    this.shown = content
    this.tray.setImage(icon(waiting.length))
    this.tray.setToolTip(`Muster: ${describeNeed(waiting.length)}`)
    this.tray.setContextMenu(this.trayMenus.showing(menu))
    if (process.platform === 'darwin') this.tray.setTitle(waiting.length > 0 ? String(waiting.length) : '')
    app.dock?.setMenu(this.dockMenus.showing(dockMenu(waiting, this.actions)))
    if (process.platform === 'win32') {
      const badge = waiting.length > 0 ? nativeImage.createFromPath(icon(waiting.length)) : null
      this.window.setOverlayIcon(badge, describeNeed(waiting.length))
    } else app.setBadgeCount(waiting.length)
  }
}

/** Only macOS can put text beside the icon, so elsewhere the count is the icon. */
function icon(count: number): string {
  if (process.platform === 'darwin') return resourcePath('tray/macTemplate.png')
  return resourcePath(`tray/${count === 0 ? 'calm' : count > 9 ? 'many' : count}.png`)
}
