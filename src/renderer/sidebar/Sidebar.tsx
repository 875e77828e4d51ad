import './sidebar.css'
import { FolderPlus, SquarePen } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { usePointing } from '../cost/Subagents'
import { arrange, focusSelected, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { Edge } from '../ui/Edge'
import { stepThroughRows } from '../ui/rows'
import { clearMarks } from './marks'
import { OrchestratorRow } from './OrchestratorRow'
import { ProjectGroup } from './ProjectGroup'
import { SidebarFooter } from './SidebarFooter'

const MIN_WIDTH = 200

export function Sidebar(): ReactNode {
  const ownProject = useStore((state) => state.ownProject)
  const projects = useStore((state) => state.board.projects).filter(({ name }) => !ownProject || name === ownProject)
  // The tooltips name keys.
  useStore((state) => state.board.settings.shortcuts)
  const width = useStore((state) => state.layout.sidebarWidth)
  return (
    <nav className="panel sidebar" aria-label="Projects and agents" style={{ width }} onKeyDown={moveFocus}>
      <header className="bar">
        <h1>Muster</h1>
        <ActionButton icon={FolderPlus} action="addProject" />
        <ActionButton icon={SquarePen} action="newAgent" />
      </header>
      {!ownProject && <OrchestratorRow />}
      <div
        className="projects"
        onPointerEnter={() => usePointing.setState(true)}
        onPointerLeave={() => usePointing.setState(false)}
      >
        {projects.map((project) => (
          <ProjectGroup key={project.name} project={project} />
        ))}
        {projects.length === 0 && <p className="sidebar-hint">No projects yet</p>}
      </div>
      <SidebarFooter />
      <Edge side="left" width={width} min={MIN_WIDTH} resize={(sidebarWidth) => arrange({ sidebarWidth })} />
    </nav>
  )
}

function moveFocus(event: KeyboardEvent): void {
  if (event.key === 'Escape') {
    clearMarks()
    focusSelected()
  }
  stepThroughRows(event)
}
