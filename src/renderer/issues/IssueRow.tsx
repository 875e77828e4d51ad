import { Square, SquareCheck, SquareMinus } from 'lucide-react'
import type { ReactNode } from 'react'
import { oneLine } from '../../shared/text'
import { Age } from '../ui/Age'
import { useReveal } from '../ui/use-reveal'
import { labelOf, type Choice } from './choices'

const LABELS_SHOWN = 2

interface Props {
  id: string
  choice: Choice
  chosen: boolean
  active: boolean
  toggle: () => void
}

export function IssueRow({ id, choice, chosen, active, toggle }: Props): ReactNode {
  const { key, title, labels = [], takenBy, updatedAt } = choice
  const row = useReveal<HTMLLIElement>(active)
  const Box = chosen ? SquareCheck : takenBy ? SquareMinus : Square
  return (
    <li
      ref={row}
      id={id}
      role="option"
      aria-selected={chosen}
      aria-disabled={Boolean(takenBy)}
      data-active={active}
      title={title && oneLine(title)}
      onClick={toggle}
    >
      <Box size={14} />
      <span className="issue-key cut">{labelOf(key)}</span>
      <span className="cut grow">{title ? oneLine(title) : <span className="faint">As typed</span>}</span>
      {labels.slice(0, LABELS_SHOWN).map((label) => (
        <span key={label} className="tag">
          {oneLine(label, 20)}
        </span>
      ))}
      {takenBy && <small>taken by {takenBy}</small>}
      {updatedAt && <Age since={updatedAt} />}
    </li>
  )
}
