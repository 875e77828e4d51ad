import {
  ChevronLeft,
  ChevronRight,
  Gauge,
  Inbox,
  LayoutGrid,
  Menu,
  PanelLeft,
  PanelRight,
  Search,
  SquareArrowDownLeft,
  Users,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { ACTIONS } from '../../shared/actions'
import { agentsNeedingAttention } from '../../shared/agent'
import { GRID_SIZES } from '../../shared/bridge'
import { callersOf } from '../../shared/teams'
import { goToPane, perform, showGrid } from '../actions'
import { showMenu } from '../menu'
import { IS_MAC, shortcutOf } from '../shortcuts'
import { showsPulls, store, usesGitHub, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { IconButton } from '../ui/IconButton'
import { currentPage, gridProjectOf } from './page'
import { Tabs } from './Tabs'

export function TabBar(): ReactNode {
  const hasPanes = useStore((state) => state.panes.length > 0)
  const label = useStore((state) => state.board.label)
  const ownProject = useStore((state) => state.ownProject)
  const hasTeams = useStore((state) => state.board.teams.length > 0)
  const onGitHub = useStore((state) => showsPulls(state) || usesGitHub(state))
  const waiting = useStore((state) => agentsNeedingAttention(callersOf(state.board)).length)
  // The tooltips name keys.
  useStore((state) => state.board.settings.shortcuts)
  return (
    <header className="bar tab-bar">
      <ActionButton icon={PanelLeft} action="toggleSidebar" />
      <div className="view-tabs">
        <ViewTab view="inbox" icon={<Inbox size={14} />}>
          <span className="inbox-count" data-waiting={waiting > 0}>
            {waiting > 99 ? '99+' : waiting}
          </span>
        </ViewTab>
        <ViewTab view="overview" icon={<Gauge size={14} />} />
        {hasTeams && <ViewTab view="teams" icon={<Users size={14} />} />}
      </div>
      <Tabs />
      {label && <span className="board-label">{label}</span>}
      <Pager />
      {hasPanes && <GridPicker />}
      <div className="bar-tools">
        {ownProject && (
          <IconButton
            icon={SquareArrowDownLeft}
            label={`Move ${ownProject} back to the main window`}
            onClick={() => window.close()}
          />
        )}
        {hasPanes && <ActionButton icon={LayoutGrid} action="nextGrid" />}
        <ActionButton icon={Search} action="palette" />
        {onGitHub && <ActionButton icon={PanelRight} action="togglePulls" />}
        {!IS_MAC && <IconButton icon={Menu} label="Menu" onClick={() => showMenu('app')} />}
      </div>
    </header>
  )
}

function ViewTab(props: { view: 'inbox' | 'overview' | 'teams'; icon: ReactNode; children?: ReactNode }): ReactNode {
  const { view, icon, children } = props
  const open = useStore((state) => state.view?.kind === view)
  const { label } = ACTIONS[view]
  return (
    <button
      className="tab"
      aria-pressed={open}
      title={`${label} ${shortcutOf(view) && `(${shortcutOf(view)})`}`}
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => perform(view)}
    >
      {icon}
      <span className="view-name">{label}</span>
      {children}
    </button>
  )
}

function Pager(): ReactNode {
  const { count, first, size } = useStore(
    useShallow((state) => {
      const { panes, ...page } = currentPage(state)
      return { ...page, count: panes.length }
    }),
  )
  if (size === 1 || count <= size) return null
  const turn = (to: number): void => goToPane(currentPage(store.getState()).panes[to])
  return (
    <div className="pager">
      <IconButton icon={ChevronLeft} label="Previous page" disabled={first === 0} onClick={() => turn(first - size)} />
      {first / size + 1}/{Math.ceil(count / size)}
      <IconButton
        icon={ChevronRight}
        label="Next page"
        disabled={first + size >= count}
        onClick={() => turn(first + size)}
      />
    </div>
  )
}

function GridPicker(): ReactNode {
  const grid = useStore((state) => state.layout.grid)
  const project = useStore(gridProjectOf)
  return (
    <div className="grid-picker" role="group" aria-label="Grid" title={`Panes on screen (${shortcutOf('nextGrid')})`}>
      <LayoutGrid size={13} />
      {project && (
        <button className="cut" aria-pressed title={`Leave the grid of ${project}`} onClick={() => showGrid(grid)}>
          {project}
        </button>
      )}
      {GRID_SIZES.map((size) => (
        <button key={size} aria-pressed={!project && size === grid} onClick={() => showGrid(size)}>
          {size === 'all' ? 'All' : size}
        </button>
      ))}
    </div>
  )
}
