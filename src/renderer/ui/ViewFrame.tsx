import './view.css'
import { X } from 'lucide-react'
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { leaveView, useStore } from '../state/store'
import { IconButton } from './IconButton'

interface Props {
  title: string
  /** Beside the title. */
  tools?: ReactNode
  /** Also gets Esc, which closes the view unless it is prevented. */
  onKeyDown?: (event: KeyboardEvent) => void
  children: ReactNode
}

/** A view in place of the terminals. The keyboard starts at the element marked `data-first`, or else on the view. */
export function ViewFrame({ title, tools, onKeyDown, children }: Props): ReactNode {
  const view = useRef<HTMLElement>(null)
  const back = useStore((state) => (state.view?.kind === 'review' && state.view.from?.kind) || 'terminals')
  useEffect(() => (view.current?.querySelector<HTMLElement>('[data-first]') ?? view.current)?.focus(), [])
  return (
    <section
      ref={view}
      className="view"
      aria-label={title}
      tabIndex={-1}
      onKeyDown={(event) => {
        onKeyDown?.(event)
        if (event.key === 'Escape' && !event.defaultPrevented && !event.repeat) leaveView()
      }}
    >
      <header>
        <h2>{title}</h2>
        <div className="view-tools">{tools}</div>
        <IconButton icon={X} label={`Back to the ${back}`} shortcut="Esc" onClick={leaveView} />
      </header>
      {children}
    </section>
  )
}
