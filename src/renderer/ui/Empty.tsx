import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

/** Why there is nothing to show, and what to do next. */
export function Empty(props: { icon: LucideIcon; title: string; text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty-stage">
      <props.icon size={28} strokeWidth={1.25} />
      <h3 aria-live="polite">{props.title}</h3>
      <p>{props.text}</p>
      {props.children}
    </div>
  )
}
