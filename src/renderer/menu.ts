import type { MenuName } from '../shared/bridge'
import { bridge } from './bridge'
import { store, type State } from './state/store'

let underMenu: State | undefined

export function showMenu(name: MenuName): void {
  underMenu = store.getState()
  bridge.showMenu(name)
}

/** Gives, once, the state in which a menu was opened. The page is not told when one closes without a choice. */
export function leaveMenu(): State | undefined {
  const state = underMenu
  underMenu = undefined
  return state
}
