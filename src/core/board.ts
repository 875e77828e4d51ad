import type { Board } from '../shared/board'
import type { Agent } from './agents/agent'
import { shellOf } from './agents/shells'
import { inOrder } from './capacity/admit'
import type { Core } from './core'
import { programNames } from './programs/registry'
import { listProjects, projectView } from './projects/project'
import { pullViews } from './pulls/view'
import { conflictOf } from './radar/radar'
import { teamViews } from './teams/view'

export function describeBoard(core: Core): Omit<Board, 'agents'> & { all: Agent[] } {
  const { config, fleet, shells, runs, pulls } = core
  const { current, problem } = config
  const { theme, font, notifications, shortcuts, globalShortcut } = current
  return {
    label: current.label ?? null,
    projects: listProjects(current).map((project) => projectView(current, project)),
    all: fleet.all,
    shells: [...shells.keys()].flatMap((terminal) => shellOf(terminal) ?? []),
    pulls: pullViews(core),
    hosts: [...pulls.hosts.values()],
    teams: teamViews(core),
    conflicts: [...core.radars.values()].flatMap(({ meetings }) => meetings.map(conflictOf)),
    queue: inOrder(fleet.all).map(({ name }) => name),
    programs: programNames(current),
    orchestrator: current.orchestrator,
    settings: { theme, font, notifications, shortcuts, globalShortcut },
    revision: config.revision,
    problems: [...(problem ? [problem] : []), ...fleet.problems, ...runs.all.flatMap((run) => run.problem ?? [])],
  }
}
