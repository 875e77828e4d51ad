import { ChevronLeft, ChevronRight, LayoutGrid, Menu, PanelLeft, PanelRight } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { GRID_SIZES } from '../../shared/bridge'
import { goToPane, showGrid } from '../actions'
import { StateGlyph } from '../agents/StateGlyph'
import { bridge } from '../bridge'
import { IS_MAC, shortcutOf } from '../shortcuts'
import type { Pane } from '../state/panes'
import { showsPulls, usesGitHub, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { IconButton } from '../ui/IconButton'
import { useReveal } from '../ui/use-reveal'
import { currentPage } from './page'

export function TabBar(): ReactNode {
  const panes = useStore((state) => state.panes)
  const label = useStore((state) => state.board.label)
  const onGitHub = useStore((state) => showsPulls(state) || usesGitHub(state))
  const { first, size } = useStore(useShallow(currentPage))
  return (
    <header className="bar tab-bar">
      <ActionButton icon={PanelLeft} action="toggleSidebar" />
      <div
        className="tabs"
        role="tablist"
        onWheel={({ currentTarget, deltaY }) => (currentTarget.scrollLeft += deltaY)}
      >
        {panes.map((pane, index) => (
          <Tab key={pane.terminal} pane={pane} index={index} shown={index >= first && index < first + size} />
        ))}
      </div>
      {label && <span className="board-label">{label}</span>}
      {size > 1 && panes.length > size && (
        <div className="pager">
          <IconButton
            icon={ChevronLeft}
            label="Previous page"
            disabled={first === 0}
            onClick={() => goToPane(panes[first - size])}
          />
          {first / size + 1}/{Math.ceil(panes.length / size)}
          <IconButton
            icon={ChevronRight}
            label="Next page"
            disabled={first + size >= panes.length}
            onClick={() => goToPane(panes[first + size])}
          />
        </div>
      )}
      {panes.length > 0 && <GridPicker />}
      {onGitHub && <ActionButton icon={PanelRight} action="togglePulls" />}
      {!IS_MAC && <IconButton icon={Menu} label="Menu" onClick={() => bridge.showMenu('app')} />}
    </header>
  )
}

const Tab = memo(function Tab({ pane, index, shown }: { pane: Pane; index: number; shown: boolean }): ReactNode {
  const selected = useStore((state) => state.layout.selected === pane.terminal)
  const tab = useReveal<HTMLButtonElement>(selected)
  return (
    <button
      ref={tab}
      className="tab"
      role="tab"
      aria-label={pane.terminal}
      aria-selected={selected}
      data-shown={shown}
      tabIndex={selected ? 0 : -1}
      title={index < 9 ? `${IS_MAC ? '⌘' : 'Ctrl+'}${index + 1}` : undefined}
      onClick={() => goToPane(pane)}
    >
      <StateGlyph agent={pane.agent} isShell={pane.isShell} />
      {pane.agent.name}
    </button>
  )
})

function GridPicker(): ReactNode {
  const grid = useStore((state) => state.layout.grid)
  return (
    <div className="grid-picker" role="group" aria-label="Grid" title={`Panes on screen (${shortcutOf('nextGrid')})`}>
      <LayoutGrid size={13} />
      {GRID_SIZES.map((size) => (
        <button key={size} aria-pressed={size === grid} onClick={() => showGrid(size)}>
          {size === 'all' ? 'All' : size}
        </button>
      ))}
    </div>
  )
}
