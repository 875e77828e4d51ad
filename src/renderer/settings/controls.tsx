import { createContext, use, type ComponentProps, type ReactNode } from 'react'
import { Check } from '../ui/Check'
import { Field } from '../ui/Field'

/** Writes one key of config.yaml. Null restores its default. */
export const SaveSetting = createContext<(key: string, value: unknown) => void>(() => {})

interface Setting<Value> {
  label: string
  hint?: string
  /** In config.yaml. */
  path: string
  value: Value | undefined
}

/** Saves on Enter, and when the keyboard leaves it. */
export function TextSetting(
  props: Setting<string | number> & { toValue?: (text: string) => unknown } & Omit<ComponentProps<'input'>, 'value'>,
): ReactNode {
  const { label, hint, path, value = '', toValue, ...input } = props
  const save = use(SaveSetting)
  const commit = ({ currentTarget: { value: typed } }: { currentTarget: HTMLInputElement }): void => {
    const text = typed.trim()
    if (text !== `${value}`)
      save(path, text ? (toValue?.(text) ?? (input.type === 'number' ? Number(text) : text)) : null)
  }
  return (
    <Field label={label} hint={hint}>
      <input
        {...input}
        // A hand edit shows at once, unless the user is typing here.
        ref={(box) => {
          if (box && box !== document.activeElement) box.value = `${value}`
        }}
        onBlur={commit}
        onKeyDown={(event) => (event.key === 'Enter' || event.key === 'Escape') && commit(event)}
      />
    </Field>
  )
}

export function ChoiceSetting({
  label,
  hint,
  path,
  value,
  children,
}: Setting<string> & { children: ReactNode }): ReactNode {
  const save = use(SaveSetting)
  return (
    <Field label={label} hint={hint}>
      <select value={value} onChange={({ target }) => save(path, target.value)}>
        {children}
      </select>
    </Field>
  )
}

export function SwitchSetting({ label, path, value = false }: Setting<boolean>): ReactNode {
  const save = use(SaveSetting)
  return <Check label={label} checked={value} onChange={() => save(path, !value)} />
}
