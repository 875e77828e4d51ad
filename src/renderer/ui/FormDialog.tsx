import './dialog.css'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { hasModifier } from '../key-meaning'
import { IS_MAC } from '../shortcuts'
import { focusSelected, openDialog, report, store } from '../state/store'
import { Outcome } from './Outcome'

interface Props {
  title: string
  subtitle?: string
  submitLabel: string
  /** A reply with nothing but a failure shows in the dialog. Any other closes it. */
  onSubmit: (form: FormData) => Promise<Reply>
  /** A second, destructive action. */
  danger?: { label: string; run: () => Promise<Reply> }
  children: ReactNode
}

export function FormDialog({ title, subtitle, submitLabel, onSubmit, danger, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const [busy, setBusy] = useState(false)
  const [failed, setFailed] = useState<Reply | null>(null)

  useEffect(() => {
    dialog.current?.showModal()
    dialog.current?.querySelector<HTMLElement>('[data-first]')?.focus()
  }, [])

  const run = async (action: () => Promise<Reply>): Promise<void> => {
    if (busy) return
    setBusy(true)
    const reply = await action()
    setBusy(false)
    const didNothing = reply.failure && (reply.value === null || (Array.isArray(reply.value) && !reply.value.length))
    if (dialog.current && didNothing) return setFailed(reply)
    report(reply)
    if (dialog.current) close()
  }

  return (
    <dialog ref={dialog} className="dialog overlay" aria-label={title} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          const form = new FormData(event.currentTarget)
          void run(() => onSubmit(form))
        }}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || !hasModifier(event, IS_MAC)) return
          event.preventDefault()
          event.currentTarget.requestSubmit()
        }}
      >
        <header>
          <h2>{title}</h2>
          {subtitle && <p className="mono cut">{subtitle}</p>}
        </header>
        <div className="dialog-body">{children}</div>
        {failed && <Outcome reply={failed} />}
        <footer>
          {danger && (
            <button type="button" className="button danger" onClick={() => void run(danger.run)}>
              {danger.label}
            </button>
          )}
          <button type="button" className="button" onClick={close}>
            Cancel
          </button>
          <button className="button primary" aria-disabled={busy}>
            {submitLabel}
          </button>
        </footer>
      </form>
    </dialog>
  )
}

function close(): void {
  openDialog(null)
  if (!store.getState().wanted) focusSelected()
}

/** A field's text, or undefined if it is blank. */
export function textOf(form: FormData, name: string): string | undefined {
  const value = form.get(name)
  return (typeof value === 'string' && value.trim()) || undefined
}
