import type { Board } from '../shared/board'
import type { Agent } from './agents/agent'
import { shellOf } from './agents/shells'
import { inOrder } from './capacity/admit'
import type { Core } from './core'
import { programNames } from './programs/registry'
import { listProjects, projectView } from './projects/project'
import { conflictOf } from './radar/radar'
import { pullsEverywhere } from './remote/pulls'
import { teamViews } from './teams/view'

/** `agents` holds those of the other machines. This one's are in `all`, and are described only when they change. */
export function describeBoard(core: Core): Board & { all: Agent[] } {
  const { config, fleet, shells, runs, pulls, remotes } = core
  const { current, problem } = config
  const { theme, font, notifications, shortcuts, globalShortcut } = current
  return {
    label: current.label ?? null,
    projects: [...listProjects(current).map((project) => projectView(current, project)), ...remotes.each('projects')],
    all: fleet.all,
    agents: remotes.each('agents'),
    shells: [...[...shells.keys()].flatMap((terminal) => shellOf(terminal) ?? []), ...remotes.each('shells')],
    pulls: pullsEverywhere(core),
    hosts: [...pulls.hosts.values(), ...remotes.each('hosts')],
    remotes: remotes.all.map(({ view }) => view),
    teams: [...teamViews(core), ...remotes.each('teams')],
    conflicts: [
      ...[...core.radars.values()].flatMap(({ meetings }) => meetings.map(conflictOf)),
      ...remotes.each('conflicts'),
    ],
    queue: [...inOrder(fleet.all).map(({ name }) => name), ...remotes.each('queue')],
    programs: programNames(current),
    orchestrator: current.orchestrator,
    phone: core.phone.view,
    settings: { theme, font, notifications, shortcuts, globalShortcut },
    revision: config.revision,
    problems: [
      ...(problem ? [problem] : []),
      ...fleet.problems,
      ...core.phone.problem,
      ...runs.all.flatMap((run) => run.problem ?? []),
    ],
  }
}
