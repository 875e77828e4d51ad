import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import { focusSelected } from '../state/store'

const MAX_WIDTH = 560
const STEPS: Record<string, number> = { ArrowLeft: -16, ArrowRight: 16 }

interface Props {
  side: 'left' | 'right'
  width: number
  min: number
  resize: (width: number) => void
}

/** Moves the inner edge of the panel that is on this side of the window. */
export function Edge({ side, width, min, resize }: Props): ReactNode {
  const resizeTo = (wanted: number): void => resize(Math.min(MAX_WIDTH, Math.max(min, Math.round(wanted))))
  const drag = ({ currentTarget, pointerId, clientX }: PointerEvent): void => {
    if (currentTarget.hasPointerCapture(pointerId)) resizeTo(side === 'left' ? clientX : innerWidth - clientX)
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key]
    if (step) resizeTo(width + (side === 'left' ? step : -step))
    else if (event.key === 'Enter') focusSelected()
    else return
    event.preventDefault()
  }
  return (
    <div
      className="sidebar-edge"
      role="separator"
      tabIndex={0}
      aria-label={`Width of the ${side} sidebar`}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={min}
      aria-valuemax={MAX_WIDTH}
      data-side={side}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onMouseDown={(event) => event.preventDefault()}
      onPointerMove={drag}
      onKeyDown={onKeyDown}
    />
  )
}
