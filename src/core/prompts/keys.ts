import { UsageError } from '../errors'

const NAMED: Record<string, string> = {
  enter: '\r',
  esc: '\x1b',
  escape: '\x1b',
  tab: '\t',
  'shift-tab': '\x1b[Z',
  space: ' ',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
}

export const KEY_NAMES = `${Object.keys(NAMED).join(', ')}, ctrl-<letter>, or one character`

/** A mistyped name is refused, since as letters it could pick an option in a dialog. */
export function bytesOfKey(key: string): string {
  const name = key.toLowerCase().replace(/(?<=\w)\+/, '-')
  const control = /^c(?:trl)?-([a-z])$/.exec(name)?.[1]
  if (control) return String.fromCharCode(control.charCodeAt(0) & 0x1f)
  const bytes = Object.hasOwn(NAMED, name) ? NAMED[name] : Array.from(key).length === 1 && key
  if (!bytes) throw new UsageError(`"${key}" is not a key. Keys are ${KEY_NAMES}.`)
  return bytes
}
