import './dialog.css'
import type { ReactNode } from 'react'
import { hasModifier } from '../key-meaning'
import { IS_MAC } from '../shortcuts'
import { closeDialog } from '../state/store'
import { Button } from './Button'
import { Modal } from './Modal'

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

export function Dialog({ title, subtitle, wide, onSubmit, footer, after, children }: DialogProps): ReactNode {
  return (
    <Modal className="dialog overlay" data-wide={wide} aria-label={title} tabIndex={-1}>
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
    </Modal>
  )
}

export function CloseButton({ label = 'Close' }: { label?: string }): ReactNode {
  return <Button onClick={closeDialog}>{label}</Button>
}
