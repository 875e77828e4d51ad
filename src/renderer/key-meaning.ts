import { ACTIONS, KEY_AT, keyOf, type Action } from '../shared/actions'
import type { Settings } from '../shared/settings'

type Key = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'shiftKey' | 'altKey' | 'metaKey'>

/** Cmd on macOS, Ctrl elsewhere. */
export function hasModifier(event: Pick<Key, 'ctrlKey' | 'metaKey'>, mac: boolean): boolean {
  return mac ? event.metaKey && !event.ctrlKey : event.ctrlKey && !event.metaKey
}

/** The key as a shortcut names it. */
export function nameOfKey(event: Pick<Key, 'key' | 'code'>): string | undefined {
  // Ctrl+_ is undo in a shell, wherever the layout puts it. Layouts in other scripts go by the key's place.
  const isLatin = /^[a-z_]$/i.test(event.key)
  return isLatin ? event.key.toUpperCase() : (KEY_AT[event.code] ?? /^Key(.)$/.exec(event.code)?.[1])
}

/** An action, the index of a tab, or null for a key that is the terminal's. */
export function meaningOf(event: Key, mac: boolean, chosen: Settings['shortcuts'] = {}): Action | number | null {
  if (!hasModifier(event, mac) || event.altKey) return null
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1]
  if (digit) return event.shiftKey ? null : Number(digit) - 1
  const key = nameOfKey(event)
  const action = (Object.keys(ACTIONS) as Action[]).find((each) => keyOf(each, chosen) === key) ?? null
  if (mac && (event.shiftKey ? key === 'P' : key === 'K' && !action)) return 'palette'
  return event.shiftKey === mac ? null : action
}
