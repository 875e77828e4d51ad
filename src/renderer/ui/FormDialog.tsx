import type { ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { closeDialog } from '../state/store'
import { Button } from './Button'
import { CloseButton, Dialog, type DialogProps } from './Dialog'
import { Outcome } from './Outcome'
import { useCommands } from './use-commands'

interface Props extends Omit<DialogProps, 'onSubmit' | 'footer'> {
  submitLabel: string
  /** A reply with nothing but a failure shows in the dialog. Any other closes it. */
  onSubmit: (form: FormData) => Promise<Reply>
  /** A second, destructive action. */
  danger?: { label: string; run: () => Promise<Reply> }
  /** At the start of the footer. */
  aside?: ReactNode
  disabled?: boolean
}

export function FormDialog({ submitLabel, onSubmit, danger, aside, disabled, children, ...dialog }: Props): ReactNode {
  const { busy, failed, run } = useCommands()
  const finish = (command: () => Promise<Reply>): void => void run(command).then((done) => done && closeDialog())
  return (
    <Dialog
      {...dialog}
      onSubmit={(form) => disabled || finish(() => onSubmit(form))}
      footer={
        <>
          {aside}
          {danger && (
            <Button look="danger" onClick={() => finish(danger.run)}>
              {danger.label}
            </Button>
          )}
          {/* A command that is under way goes on. */}
          <CloseButton label={busy ? 'Hide' : 'Cancel'} />
          <button className="button primary" disabled={disabled} aria-disabled={busy}>
            {submitLabel}
          </button>
        </>
      }
    >
      {children}
      <Outcome reply={failed} />
    </Dialog>
  )
}

/** A field's text, or undefined if it is blank. */
export function textOf(form: FormData, name: string): string | undefined {
  const value = form.get(name)
  return (typeof value === 'string' && value.trim()) || undefined
}
