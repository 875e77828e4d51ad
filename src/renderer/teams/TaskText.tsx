import './teams.css'
import type { ReactNode } from 'react'
import type { TaskView } from '../../shared/teams'
import { spellOut } from '../../shared/text'
import { useQuery } from '../ui/use-query'

/** The task's own text, or what its last stage has handed off. */
export function TaskText({
  task: { project, team, id, step },
  part,
}: {
  task: TaskView
  part: 'text' | 'output'
}): ReactNode {
  const text = useQuery('task show', { project, team, task: id }, step)?.value?.[part]
  return (
    text && (
      <pre
        className="mono task-text"
        tabIndex={0}
        role="region"
        aria-label={part === 'text' ? 'The task' : 'Its latest output'}
      >
        {spellOut(text.trim())}
      </pre>
    )
  )
}
