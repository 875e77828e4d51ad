import { ACTIONS, type Action } from '../shared/actions'

type Key = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'shiftKey' | 'altKey' | 'metaKey'>

const KEY_AT: Record<string, string> = { BracketLeft: '[', BracketRight: ']', Backslash: '\\', Enter: 'Enter' }

/** Cmd on macOS, Ctrl elsewhere. */
export function hasModifier(event: Pick<Key, 'ctrlKey' | 'metaKey'>, mac: boolean): boolean {
  return mac ? event.metaKey && !event.ctrlKey : event.ctrlKey && !event.metaKey
}

/** An action, the index of a tab, or null for a key that is the terminal's. */
export function meaningOf(event: Key, mac: boolean): Action | number | null {
  if (!hasModifier(event, mac) || event.altKey) return null
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1]
  if (digit) return event.shiftKey ? null : Number(digit) - 1
  if (event.shiftKey === mac) return null
  // Ctrl+_ is undo in a shell, wherever the layout puts it. Layouts in other scripts go by the key's place.
  const isLatin = /^[a-z_]$/i.test(event.key)
  const key = isLatin ? event.key.toUpperCase() : (KEY_AT[event.code] ?? /^Key(.)$/.exec(event.code)?.[1])
  return (Object.keys(ACTIONS) as Action[]).find((action) => ACTIONS[action].key === key) ?? null
}
