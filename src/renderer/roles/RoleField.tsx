import type { ReactNode } from 'react'
import { Field } from '../ui/Field'
import { useQuery } from '../ui/use-query'

export function RoleField({ project, onChange }: { project: string; onChange: (role: string) => void }): ReactNode {
  const roles = useQuery('role list', { project })?.value ?? []
  return (
    <Field label="Role">
      <select name="role" onChange={({ target }) => onChange(target.value)}>
        <option value="">None</option>
        {roles.map(({ name, description }) => (
          <option key={name} title={description}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  )
}
