import './dialog.css'
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { hasModifier } from '../key-meaning'
import { IS_MAC } from '../shortcuts'
import { closeDialog } from '../state/store'
import { Button } from './Button'

export interface DialogProps {
  title: string
  subtitle?: string
  wide?: boolean
  onSubmit?: (form: FormData) => void
  footer: ReactNode
  /** Under the buttons, so that they stay in place as it grows. */
  after?: ReactNode
  children: ReactNode
}

/** The keyboard starts at the element marked `data-first`, or else on no control, where Enter does nothing. */
export function Dialog({ title, subtitle, wide, onSubmit, footer, after, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => {
    dialog.current?.showModal()
    ;(dialog.current?.querySelector<HTMLElement>('[data-first]') ?? dialog.current)?.focus()
  }, [])
  return (
    <dialog
      ref={dialog}
      className="dialog overlay"
      data-wide={wide}
      aria-label={title}
      tabIndex={-1}
      onClose={closeDialog}
      onKeyDownCapture={ignoreHeldEnter}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault()
          onSubmit?.(new FormData(event.currentTarget))
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !hasModifier(event, IS_MAC)) return
          event.preventDefault()
          if (!event.repeat) event.currentTarget.requestSubmit()
        }}
      >
        <header>
          <h2>{title}</h2>
          {subtitle && <p className="mono cut">{subtitle}</p>}
        </header>
        <div className="dialog-body">{children}</div>
        <footer>{footer}</footer>
        {after && <div className="dialog-after">{after}</div>}
      </form>
    </dialog>
  )
}

/** The Enter that opened a dialog may still be down, and must not submit it. */
export function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault()
}

export function CloseButton({ label = 'Close' }: { label?: string }): ReactNode {
  return <Button onClick={closeDialog}>{label}</Button>
}
