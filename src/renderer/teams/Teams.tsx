import './teams.css'
import { LayoutGrid, Users } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { TaskView, TeamView } from '../../shared/teams'
import { StateGlyph } from '../agents/StateGlyph'
import { call } from '../bridge'
import { showTeamGrid } from '../panes/arrange'
import { goTo, openDialog, report, useAgent, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { IconButton } from '../ui/IconButton'
import { stepThroughRows } from '../ui/rows'
import { Empty } from '../ui/Empty'
import { ViewFrame } from '../ui/ViewFrame'
import { needsUser, TASK_STATES } from './describe'

export function Teams(): ReactNode {
  const teams = useStore((state) => state.board.teams)
  const project = useStore(({ board }) => board.projects[0]?.name)
  const start = (): void => openDialog(project ? { kind: 'startTeam', project } : null)
  const tools = (
    <>
      <span className="grow" />
      <Button onClick={() => openDialog({ kind: 'library', typed: 'role' })}>Roles…</Button>
      <Button onClick={() => openDialog({ kind: 'library', typed: 'team' })}>Team files…</Button>
      <Button look={teams.length === 0 ? 'primary' : undefined} disabled={!project} onClick={start}>
        Start a team…
      </Button>
    </>
  )
  return (
    <ViewFrame title="Teams" tools={tools} onKeyDown={stepThroughRows}>
      <div className="teams">
        {teams.map((team) => (
          <Team key={`${team.project} ${team.name}`} team={team} />
        ))}
        {teams.length === 0 && (
          <Empty
            icon={Users}
            title="No teams yet"
            text={`A team passes tasks from role to role, and Muster checks each hand-off. ${project ? 'Start one' : 'Add a project, and start one'} to see its tasks here.`}
          />
        )}
      </div>
    </ViewFrame>
  )
}

function Team({ team }: { team: TeamView }): ReactNode {
  const { project, name, running, queue, stages, tasks } = team
  const [isBusy, setBusy] = useState(false)
  const toggle = async (): Promise<void> => {
    setBusy(true)
    report<unknown>(
      await (running ? call('team stop', { project, team: name }) : call('team start', { project, team: name })),
    )
    setBusy(false)
  }
  const [first] = stages.flatMap(({ agents }) => agents)
  const columns = [
    ...stages.map((stage) => ({
      ...stage,
      tasks: tasks.filter((task) => task.stage === stage.name && task.state !== 'done'),
    })),
    { name: 'Done', agents: [], tasks: tasks.filter(({ state }) => state === 'done') },
  ]
  return (
    <section className="team" aria-label={`${name} in ${project}`}>
      <header>
        <h3>
          {name}{' '}
          <span className="muted">
            in {project}
            {running ? '' : ' · stopped'}
          </span>
        </h3>
        <span className="mono cut grow faint">{queue}</span>
        {first && <IconButton icon={LayoutGrid} label={`Show ${name} as a grid`} onClick={() => showTeamGrid(first)} />}
        <Button aria-disabled={isBusy} onClick={toggle}>
          {running ? 'Stop' : 'Start again'}
        </Button>
        <Button look="primary" disabled={!running} onClick={() => openDialog({ kind: 'addTask', project, team: name })}>
          Add a task…
        </Button>
      </header>
      <div className="stages">
        {columns.map((column) => (
          <section key={column.name} aria-label={column.name}>
            <h4>
              {column.name} <span className="muted">{column.tasks.length}</span>
            </h4>
            <div className="stage-agents">
              {column.agents.map((agent) => (
                <Member key={agent} name={agent} />
              ))}
              {column.agents.length === 0 && column.name !== 'Done' && (
                <span className="attention">No agent. Start the team again.</span>
              )}
            </div>
            <ul>
              {column.tasks.map((task) => (
                <TaskCard key={task.id} task={task} />
              ))}
            </ul>
          </section>
        ))}
      </div>
    </section>
  )
}

function Member({ name }: { name: string }): ReactNode {
  const agent = useAgent(name)
  return (
    agent && (
      <button className="link" onClick={() => goTo(name)}>
        <StateGlyph agent={agent} />
        <span className="cut">{name}</span>
      </button>
    )
  )
}

function TaskCard({ task }: { task: TaskView }): ReactNode {
  const { id, title, state, detail, deadline } = task
  const isLate = useStore(({ now }) => state !== 'done' && deadline !== null && Date.parse(deadline) < now)
  return (
    <li>
      <button
        data-row
        data-task={id}
        data-state={needsUser(task) ? 'needs-you' : state}
        onClick={() => openDialog({ kind: 'task', task })}
      >
        <span className="cut">{title}</span>
        <small>
          <span className="cut grow">{id}</span>
          {isLate && <span className="failed">Late</span>}
          {state !== 'done' && <span className={needsUser(task) ? 'attention' : ''}>{TASK_STATES[state]}</span>}
        </small>
        {detail && <small className="task-detail">{detail}</small>}
      </button>
    </li>
  )
}
