import type { ReactNode } from 'react'
import { useStore } from '../state/store'
import { Field } from '../ui/Field'

export function ProgramOptions({ including }: { including: string }): ReactNode {
  const programs = useStore((state) => state.board.programs)
  return [...new Set([...programs, including])].map((name) => <option key={name}>{name}</option>)
}

export function ProgramField({ program }: { program: string }): ReactNode {
  return (
    <Field label="Program">
      <select name="program" defaultValue={program}>
        <ProgramOptions including={program} />
      </select>
    </Field>
  )
}

/** `usual` applies if the field is left blank. */
export function ModelField({ model, usual }: { model?: string | null; usual?: string | null }): ReactNode {
  return (
    <Field label="Model">
      <input name="model" placeholder={usual ?? 'The program’s own'} defaultValue={model ?? ''} />
    </Field>
  )
}
