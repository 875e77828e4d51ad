import { use, type KeyboardEvent, type ReactNode } from 'react'
import { ACTIONS, keyOf, type Action } from '../../shared/actions'
import { nameOfKey } from '../key-meaning'
import { IS_MAC } from '../shortcuts'
import { SaveSetting, TextSetting } from './controls'
import type { Config } from './sections'

export function Shortcuts({ shortcuts, globalShortcut }: Config): ReactNode {
  const save = use(SaveSetting)
  const rebind = (action: Action, event: KeyboardEvent): void => {
    const key = event.key === 'Backspace' ? 'none' : event.key === 'Delete' ? null : nameOfKey(event.nativeEvent)
    if (key === undefined) return
    event.preventDefault()
    // The key goes from whichever action the user gave it to before.
    const others = Object.entries(shortcuts).filter(([each, own]) => each !== action && (own === 'none' || own !== key))
    save('shortcuts', Object.fromEntries(key && key !== ACTIONS[action].key ? [...others, [action, key]] : others))
  }
  return (
    <>
      <TextSetting
        label="From any app, go to the next agent that needs me"
        hint="Two modifiers and a key, or “none”."
        path="globalShortcut"
        value={globalShortcut}
      />
      <p className="muted">
        Press a key in a box to bind it with {IS_MAC ? '⌘' : 'Ctrl+Shift'}, which terminals do not need. Backspace
        leaves none, and Delete restores the usual one.
      </p>
      <div className="shortcuts">
        {(Object.keys(ACTIONS) as Action[]).map((action) => (
          <label key={action} className="settings-row">
            <span className="cut grow">{ACTIONS[action].label.replace('…', '')}</span>
            <input readOnly value={keyOf(action, shortcuts) ?? ''} onKeyDown={(event) => rebind(action, event)} />
          </label>
        ))}
      </div>
    </>
  )
}
