import type { ReactNode } from 'react'
import { Field } from '../ui/Field'
import { useQuery } from '../ui/use-query'

export function RoleField({ project }: { project: string }): ReactNode {
  const roles = useQuery('role list', { project })?.value ?? []
  return (
    <Field label="Role">
      <select name="role">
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
