import { ACTIONS, type Action } from '../shared/actions'

export const IS_MAC = navigator.userAgent.includes('Macintosh')

export const SUBMIT_KEY = IS_MAC ? '⌘↩' : 'Ctrl+Enter'

export function shortcutOf(action: Action): string {
  const { key } = ACTIONS[action]
  if (!key) return ''
  return IS_MAC ? `⌘${key.replace('Enter', '↩')}` : `Ctrl+Shift+${key}`
}
