import type { PointerEvent, ReactNode } from 'react'

const MAX_WIDTH = 560

/** Drags the inner edge of the panel that is on this side of the window. */
export function Edge(props: { side: 'left' | 'right'; min: number; resize: (width: number) => void }): ReactNode {
  const { side, min, resize } = props
  const drag = ({ currentTarget, pointerId, clientX }: PointerEvent): void => {
    const width = Math.round(side === 'left' ? clientX : innerWidth - clientX)
    if (currentTarget.hasPointerCapture(pointerId)) resize(Math.min(MAX_WIDTH, Math.max(min, width)))
  }
  return (
    <div
      className="sidebar-edge"
      data-side={side}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onMouseDown={(event) => event.preventDefault()}
      onPointerMove={drag}
    />
  )
}
