import './panes.css'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { store, useStore } from '../state/store'
import { columnsFor } from './grid-shape'
import { currentPage } from './page'
import { PaneFrame } from './PaneFrame'

export function Grid(): ReactNode {
  const panes = useStore(
    useShallow((state) => {
      const { first, size } = currentPage(state)
      return state.panes.slice(first, first + size)
    }),
  )
  const columns = useStore((state) => columnsFor(panes.length, state.room))
  // The last pane takes the cells that are left over.
  const spare = (columns - (panes.length % columns)) % columns
  return (
    <div
      ref={measure}
      className="grid"
      data-several={panes.length > 1}
      style={{ gridTemplateColumns: `repeat(${columns}, minmax(0, 1fr))` }}
    >
      {panes.map((pane) => (
        <PaneFrame key={pane.terminal} pane={pane} span={pane === panes.at(-1) ? 1 + spare : 1} />
      ))}
    </div>
  )
}

function measure(grid: HTMLDivElement): () => void {
  const observer = new ResizeObserver(() =>
    store.setState({ room: { width: grid.clientWidth, height: grid.clientHeight } }),
  )
  observer.observe(grid)
  return () => observer.disconnect()
}
