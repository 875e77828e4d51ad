import './sidebar.css'
import { FolderPlus, SquarePen } from 'lucide-react'
import type { KeyboardEvent, PointerEvent, ReactNode } from 'react'
import { arrange, focusSelected, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { clearMarks } from './marks'
import { OrchestratorRow } from './OrchestratorRow'
import { ProjectGroup } from './ProjectGroup'
import { SidebarFooter } from './SidebarFooter'

const MIN_WIDTH = 200
const MAX_WIDTH = 560
const ROW_STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }

export function Sidebar(): ReactNode {
  const projects = useStore((state) => state.board.projects)
  const width = useStore((state) => state.layout.sidebarWidth)
  return (
    <nav className="sidebar" aria-label="Projects and agents" style={{ width }} onKeyDown={moveFocus}>
      <header className="bar">
        <h1>Muster</h1>
        <ActionButton icon={FolderPlus} action="addProject" />
        <ActionButton icon={SquarePen} action="newAgent" />
      </header>
      <OrchestratorRow />
      <div className="projects">
        {projects.map((project) => (
          <ProjectGroup key={project.name} project={project} />
        ))}
        {projects.length === 0 && <p className="sidebar-hint">No projects yet</p>}
      </div>
      <SidebarFooter />
      <div
        className="sidebar-edge"
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onMouseDown={(event) => event.preventDefault()}
        onPointerMove={drag}
      />
    </nav>
  )
}

function drag({ currentTarget, pointerId, clientX }: PointerEvent): void {
  if (!currentTarget.hasPointerCapture(pointerId)) return
  arrange({ sidebarWidth: Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, Math.round(clientX))) })
}

function moveFocus(event: KeyboardEvent): void {
  if (event.key === 'Escape') {
    clearMarks()
    focusSelected()
  }
  const step = ROW_STEPS[event.key]
  if (!step) return
  event.preventDefault()
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-row]')]
  rows[rows.findIndex((row) => row === event.target) + step]?.focus()
}
