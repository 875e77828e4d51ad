import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { THEMES, type Settings } from '../shared/settings'

/** The window opens before the core has read config.yaml, and must not flash in the other theme until then. */
export function firstTheme(home: string): Settings['theme'] {
  try {
    const written = /^theme: *["']?(\w+)/m.exec(readFileSync(join(home, 'config.yaml'), 'utf8'))?.[1]
    return THEMES.find((theme) => theme === written) ?? 'system'
  } catch {
    return 'system'
  }
}
