import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import { focusSelected } from '../state/store'
import { dividerAt, moveDivider } from './grid-shape'

const KEY_STEP = 0.02
const STEPS: Record<'columns' | 'rows', Record<string, number>> = {
  columns: { ArrowLeft: -KEY_STEP, ArrowRight: KEY_STEP },
  rows: { ArrowUp: -KEY_STEP, ArrowDown: KEY_STEP },
}

interface Props {
  axis: 'columns' | 'rows'
  shares: number[]
  /** The grid line at which a divider ends. */
  end: (index: number) => number
  /** An empty list makes them even. */
  resize: (shares: number[]) => void
}

/** The handles between a grid's columns, or between its rows. */
export function Dividers({ axis, shares, end, resize }: Props): ReactNode {
  const upright = axis === 'columns'
  return shares.slice(1).map((_, index) => {
    const at = dividerAt(shares, index)
    const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent): void => {
      const grid = currentTarget.hasPointerCapture(pointerId) && currentTarget.parentElement?.getBoundingClientRect()
      if (!grid) return
      resize(moveDivider(shares, index, upright ? (clientX - grid.x) / grid.width : (clientY - grid.y) / grid.height))
    }
    const onKeyDown = (event: KeyboardEvent): void => {
      const step = STEPS[axis][event.key]
      if (step) resize(moveDivider(shares, index, at + step))
      else if (event.key === '=' && !event.ctrlKey && !event.metaKey) resize([])
      else if (event.key === 'Escape' || event.key === 'Enter') focusSelected()
      else return
      // The terminal that has just got the keyboard must not get the rest of this key.
      event.preventDefault()
    }
    const [along, across] = [`1 / ${end(index)}`, `${index + 1} / ${index + 2}`]
    return (
      <div
        key={index}
        className="divider"
        role="separator"
        tabIndex={0}
        aria-label={`Between ${axis} ${index + 1} and ${index + 2}`}
        aria-orientation={upright ? 'vertical' : 'horizontal'}
        aria-valuenow={Math.round(at * 100)}
        style={upright ? { gridRow: along, gridColumn: across } : { gridRow: across, gridColumn: along }}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onMouseDown={(event) => event.preventDefault()}
        onPointerMove={drag}
        onDoubleClick={() => resize([])}
        onKeyDown={onKeyDown}
      >
        <kbd className="overlay">
          Move with {upright ? '← →' : '↑ ↓'}, even out with =, Tab for the next, Esc to finish
        </kbd>
      </div>
    )
  })
}
