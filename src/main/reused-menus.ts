import { Menu, type MenuItemConstructorOptions as Item } from 'electron'

/** One menu of each shape. Electron 41 never frees one that was not opened (electron#50806): 70 MB an hour in the tray. */
export class ReusedMenus {
  private readonly menus = new Map<string, Menu>()

  showing(template: Item[]): Menu {
    const shape = template.map(({ type }) => type).join()
    const menu = this.menus.get(shape) ?? Menu.buildFromTemplate(template)
    this.menus.set(shape, menu)
    for (const [index, { label = '', enabled = true, checked = false, click = () => {} }] of template.entries())
      Object.assign(menu.items[index] ?? {}, { label, enabled, checked, click })
    return menu
  }
}
