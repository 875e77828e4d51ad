import { memo, useState, type DragEvent, type KeyboardEvent, type ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { goToPane } from '../actions'
import { StateGlyph } from '../agents/StateGlyph'
import { IS_MAC } from '../shortcuts'
import type { Pane } from '../state/panes'
import { focusSelected, useStore } from '../state/store'
import { useReveal } from '../ui/use-reveal'
import { moveTab, placeTab } from './arrange'
import { panesOnScreen } from './page'

// Not plain text, which a terminal would paste if the tab were dropped on it.
const TAB_TYPE = 'application/x-muster-tab'
const ARROWS: Record<string, 1 | -1> = { ArrowLeft: -1, ArrowRight: 1 }

export function Tabs(): ReactNode {
  const panes = useStore((state) => state.panes)
  const shown = useStore(useShallow((state) => (state.view ? [] : panesOnScreen(state))))
  /** Where the dragged tab would land: before the tab with this index. */
  const [gap, setGap] = useState<number | null>(null)
  const drop = (event: DragEvent): void => {
    const terminal = event.dataTransfer.getData(TAB_TYPE)
    const from = panes.findIndex((pane) => pane.terminal === terminal)
    const to = gapAt(event)
    setGap(null)
    if (from >= 0) placeTab(terminal, to > from ? to - 1 : to)
  }
  return (
    <div
      className="tabs"
      role="tablist"
      aria-label="Terminals"
      onWheel={({ currentTarget, deltaY }) => (currentTarget.scrollLeft += deltaY)}
      onDragOver={(event) => event.dataTransfer.types.includes(TAB_TYPE) && setGap(gapAt(event))}
      onDragLeave={() => setGap(null)}
      onDrop={drop}
    >
      {panes.map((pane, index) => (
        <Tab
          key={pane.terminal}
          pane={pane}
          index={index}
          shown={shown.includes(pane)}
          gap={gap === index ? 'before' : gap === panes.length && index === gap - 1 ? 'after' : undefined}
        />
      ))}
    </div>
  )
}

function gapAt({ currentTarget, clientX }: DragEvent): number {
  const boxes = [...currentTarget.children].map((tab) => tab.getBoundingClientRect())
  return boxes.filter(({ x, width }) => x + width / 2 < clientX).length
}

interface TabProps {
  pane: Pane
  index: number
  shown: boolean
  gap?: 'before' | 'after'
}

const Tab = memo(function Tab({ pane, index, shown, gap }: TabProps): ReactNode {
  const selected = useStore((state) => state.layout.selected === pane.terminal)
  const tab = useReveal<HTMLButtonElement>(selected)
  const onKeyDown = ({ key, shiftKey, currentTarget }: KeyboardEvent): void => {
    const step = ARROWS[key]
    const beside = step && currentTarget.parentElement?.children[index + step]
    if (step && shiftKey) moveTab(pane, step)
    else if (beside instanceof HTMLElement) beside.focus()
  }
  return (
    <button
      ref={tab}
      className="tab"
      role="tab"
      aria-label={pane.terminal}
      aria-selected={selected}
      data-shown={shown}
      data-gap={gap}
      tabIndex={selected ? 0 : -1}
      title={index < 9 ? `${IS_MAC ? '⌘' : 'Ctrl+'}${index + 1}` : undefined}
      draggable
      onDragStart={({ dataTransfer }) => dataTransfer.setData(TAB_TYPE, pane.terminal)}
      onDragEnd={focusSelected}
      onClick={() => goToPane(pane)}
      onKeyDown={onKeyDown}
    >
      <StateGlyph agent={pane.agent} isShell={pane.isShell} />
      {pane.agent.name}
    </button>
  )
})
