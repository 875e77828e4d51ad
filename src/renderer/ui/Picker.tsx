import './picker.css'
import { Command } from 'cmdk'
import { useEffect, useRef, type ReactNode } from 'react'
import { closeDialog } from '../state/store'

interface Props {
  label: string
  typed: string
  onType: (text: string) => void
  /** Under the list. */
  status?: ReactNode
  /** `Command.Item`s, already filtered and in order. */
  children: ReactNode
}

/** A box to type in, over a list that arrows and Enter pick from. */
export function Picker({ label, typed, onType, status, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog
      ref={dialog}
      className="picker overlay"
      aria-label={label}
      onClose={closeDialog}
      onClick={({ target, currentTarget }) => target === currentTarget && closeDialog()}
    >
      <Command label={label} shouldFilter={false} loop>
        <Command.Input placeholder={label} value={typed} onValueChange={onType} />
        <Command.List label="Results">{children}</Command.List>
      </Command>
      <div className="picker-status" role="status">
        {status}
      </div>
    </dialog>
  )
}
