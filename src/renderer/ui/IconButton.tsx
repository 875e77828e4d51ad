import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

type Props = { icon: LucideIcon; label: string; shortcut?: string } & ComponentProps<'button'>

export function IconButton({ icon: Icon, label, shortcut, ...button }: Props): ReactNode {
  return (
    <button
      type="button"
      className="icon-button"
      aria-label={label}
      title={shortcut ? `${label} (${shortcut})` : label}
      // A click on the frame leaves the keyboard in the terminal.
      onMouseDown={(event) => event.preventDefault()}
      {...button}
    >
      <Icon size={14} />
    </button>
  )
}
