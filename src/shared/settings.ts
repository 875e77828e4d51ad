import type { Action } from './actions'
import type { AttentionReason } from './agent'

export const THEMES = ['system', 'light', 'dark'] as const

/** The part of config.yaml that shapes the window. */
export interface Settings {
  theme: (typeof THEMES)[number]
  /** Of terminals. With no family, Muster's own. */
  font: { family?: string; size: number }
  notifications: {
    /** The reasons that post none. */
    off: AttentionReason[]
    sound: boolean
    /** As 22:00-08:00, in local time. */
    quietHours?: string
  }
  /** Keys in place of the usual ones. "none" leaves an action without one. */
  shortcuts: Partial<Record<Action, string>>
  /** Jumps to the next agent that needs the user, from any app. An Electron accelerator, or "none". */
  globalShortcut: string
}

export const DEFAULT_SETTINGS: Settings = {
  theme: 'system',
  font: { size: 12 },
  notifications: { off: [], sound: true },
  shortcuts: {},
  // No terminal sees Super (Cmd on macOS). With one modifier fewer, browsers, editors or window managers have the key.
  globalShortcut: 'Ctrl+Shift+Super+J',
}
