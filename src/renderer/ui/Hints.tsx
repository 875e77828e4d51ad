import type { ReactNode } from 'react'

/** Keys, and what they do. Those that do not fit are left out. */
export function Hints({ keys }: { keys: Record<string, string> }): ReactNode {
  return (
    <div className="hints">
      {Object.entries(keys).map(([key, label]) => (
        <span key={key}>
          <kbd>{key}</kbd> {label}
        </span>
      ))}
    </div>
  )
}
