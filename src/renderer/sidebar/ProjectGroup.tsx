import { AppWindow, ChevronDown, ChevronRight, LayoutGrid, Plus, Settings2 } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { ProjectView } from '../../shared/board'
import { needYou } from '../agents/describe'
import { Subagents } from '../cost/Subagents'
import { OutageLink } from '../hosts/Outage'
import { moveProjectToWindow, showProjectGrid } from '../panes/arrange'
import { ApprovalLink } from '../projects/ApproveDialog'
import { arrange, openDialog, useStore } from '../state/store'
import { IconButton } from '../ui/IconButton'
import { AgentRow } from './AgentRow'

export function ProjectGroup({ project }: { project: ProjectView }): ReactNode {
  const { name } = project
  const agents = useStore(useShallow((state) => state.board.agents.filter((agent) => agent.project === name)))
  const collapsed = useStore((state) => state.layout.collapsedProjects)
  const away = useStore((state) => state.away.includes(name) && state.ownProject === null)
  const inMain = useStore((state) => state.ownProject === null)
  const open = !collapsed.includes(name)
  const waiting = agents.filter((agent) => agent.attention.length > 0).length
  const toggle = (): void =>
    arrange({ collapsedProjects: open ? [...collapsed, name] : collapsed.filter((each) => each !== name) })

  return (
    <section className="project" aria-label={name}>
      <header>
        <button className="project-name" data-row aria-expanded={open} title={project.path} onClick={toggle}>
          {open ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
          <h2 className="cut">{name}</h2>
          {agents.length > 0 && <span>{agents.length}</span>}
          {waiting > 0 && <span className="attention">· {needYou(waiting)}</span>}
        </button>
        {agents.length > 0 && !away && (
          <IconButton icon={LayoutGrid} label={`Show ${name} as a grid`} onClick={() => showProjectGrid(name)} />
        )}
        {inMain && !away && (
          <IconButton
            icon={AppWindow}
            label={`Move ${name} to another window`}
            onClick={() => moveProjectToWindow(name)}
          />
        )}
        <IconButton
          icon={Settings2}
          label={`Settings of ${name}`}
          onClick={() => openDialog({ kind: 'project', project: name })}
        />
        <IconButton
          icon={Plus}
          label={`New agent in ${name}`}
          onClick={() => openDialog({ kind: 'spawn', project: name })}
        />
        {away && (
          <button
            className="away"
            aria-label={`Show ${name} in its own window`}
            onClick={() => moveProjectToWindow(name)}
          >
            <AppWindow size={12} />
            own window
          </button>
        )}
      </header>
      <ApprovalLink project={project} />
      <OutageLink project={name} />
      {open &&
        agents.map((agent) => (
          <Fragment key={agent.name}>
            <AgentRow agent={agent} />
            <Subagents agent={agent} />
          </Fragment>
        ))}
      {open && agents.length === 0 && <p className="sidebar-hint">No agents yet</p>}
    </section>
  )
}
