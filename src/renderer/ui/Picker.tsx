import './picker.css'
import { Command } from 'cmdk'
import { useState, type ReactNode } from 'react'
import { closeDialog } from '../state/store'
import { Modal } from './Modal'

interface Props {
  label: string
  typed: string
  onType: (text: string) => void
  /** The values of the items. The first is selected whenever they change. */
  values: string[]
  /** Under the list. */
  status?: ReactNode
  /** `Command.Item`s, already filtered and in order. */
  children: ReactNode
}

/** A box to type in, over a list that arrows and Enter pick from. */
export function Picker({ label, typed, onType, values, status, children }: Props): ReactNode {
  const [moved, setMoved] = useState('')
  return (
    <Modal
      className="picker overlay"
      aria-label={label}
      onClick={({ target, currentTarget }) => target === currentTarget && closeDialog()}
    >
      <Command
        label={label}
        shouldFilter={false}
        loop
        value={values.includes(moved) ? moved : (values[0] ?? '')}
        onValueChange={setMoved}
      >
        <Command.Input data-first placeholder={label} value={typed} onValueChange={onType} />
        <Command.List label="Results">{children}</Command.List>
      </Command>
      <div className="picker-status" role="status">
        {status}
      </div>
    </Modal>
  )
}
