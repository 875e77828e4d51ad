import type { ReactNode } from 'react'
import { openDialog, useStore } from '../state/store'
import { Field } from '../ui/Field'

/** Moves a dialog to another project. */
export function ProjectField({
  kind,
  project,
}: {
  kind: 'spawn' | 'adopt' | 'issues' | 'startTeam'
  project: string
}): ReactNode {
  const projects = useStore((state) => state.board.projects)
  return (
    <Field label="Project">
      <select value={project} onChange={({ target }) => openDialog({ kind, project: target.value })}>
        {projects.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  )
}
