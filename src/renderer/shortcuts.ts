import { keyOf, type Action } from '../shared/actions'
import { store } from './state/store'

export const IS_MAC = navigator.userAgent.includes('Macintosh')

export const SUBMIT_KEY = IS_MAC ? '⌘↩' : 'Ctrl+Enter'

export function shortcutOf(action: Action): string {
  const key = keyOf(action, store.getState().board.settings.shortcuts)
  if (!key) return ''
  return IS_MAC ? `⌘${key.replace('Enter', '↩')}` : `Ctrl+Shift+${key}`
}
