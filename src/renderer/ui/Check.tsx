import type { ComponentProps, ReactNode } from 'react'

export function Check({ label, ...input }: { label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      {label}
    </label>
  )
}
