import './panes.css'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { arrange, store, useStore } from '../state/store'
import { Dividers } from './Dividers'
import { columnsFor } from './grid-shape'
import { panesOnScreen } from './page'
import { PaneFrame } from './PaneFrame'

export function Grid(): ReactNode {
  const panes = useStore(useShallow(panesOnScreen))
  const columns = useStore((state) => columnsFor(panes.length, state.room))
  // The last pane takes the cells that are left over.
  const spare = (columns - (panes.length % columns)) % columns
  const rows = Math.ceil(panes.length / columns)
  const across = useSplit(`${columns}x${rows} columns`, columns)
  const down = useSplit(`${columns}x${rows} rows`, rows)
  return (
    <div
      ref={measure}
      className="grid"
      data-several={panes.length > 1}
      style={{ gridTemplateColumns: tracks(across.shares), gridTemplateRows: tracks(down.shares) }}
    >
      {panes.map((pane) => (
        <PaneFrame key={pane.terminal} pane={pane} span={pane === panes.at(-1) ? 1 + spare : 1} />
      ))}
      <Dividers axis="columns" {...across} end={(index) => (index < columns - spare - 1 ? rows + 1 : rows)} />
      <Dividers axis="rows" {...down} end={() => columns + 1} />
    </div>
  )
}

function useSplit(key: string, count: number): { shares: number[]; resize: (shares: number[]) => void } {
  const saved = useStore((state) => state.layout.splits[key])
  return {
    shares: saved?.length === count ? saved : Array.from({ length: count }, () => 1 / count),
    resize: (shares) => arrange({ splits: { ...store.getState().layout.splits, [key]: shares } }),
  }
}

function tracks(shares: number[]): string {
  return shares.map((share) => `minmax(0, ${share * 100}fr)`).join(' ')
}

function measure(grid: HTMLDivElement): () => void {
  const observer = new ResizeObserver(() =>
    store.setState({ room: { width: grid.clientWidth, height: grid.clientHeight } }),
  )
  observer.observe(grid)
  return () => observer.disconnect()
}
