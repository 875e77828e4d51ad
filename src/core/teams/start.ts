import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { isNameFree, nextNames } from '../agents/allocate'
import { resume } from '../agents/launch'
import { spawnAgents } from '../agents/spawn'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { programFor } from '../programs/registry'
import type { Project } from '../projects/project'
import { ROLES } from '../roles/casting'
import { getDefinition } from '../roles/library'
import { baseOfProject } from '../worktrees/plan'
import { watchOver } from './foreman'
import { membersOf } from './members'
import { prepareQueue } from './queue'
import type { Run } from './run'
import type { Task } from './task'
import { TEAMS, type Stage, type Team } from './team'
import { compileSchema } from './validate'

/** Starts the agents that the team lacks, and wakes those that sleep. With `only`, those of one stage. */
export async function startTeam(
  core: Core,
  project: Project,
  name: string,
  only: string | undefined,
  call: Call,
): Promise<Agent[]> {
  const { fleet, runs, config, home } = core
  const env = await call.environment()
  const place = { home, config, project, env }
  const { path, ...team } = getDefinition(TEAMS, place, name)
  const stages = team.stages.filter((stage) => !only || stage.name === only)
  if (stages.length === 0)
    throw new UsageError(`${team.name} has the stages ${team.stages.map((stage) => stage.name).join(', ')}.`)
  if (team.code && !(await baseOfProject(project, env)))
    throw new Error(`${team.name} passes work on as commits, and ${project.name} has none to start from.`)
  for (const { name: stage, role: roles, schema } of stages) {
    for (const role of roles) {
      const program = getDefinition(ROLES, place, role).program ?? project.program ?? config.current.program
      if (!programFor(config.current, { program, command: null }).hasTools)
        throw new Error(`The ${role} would run ${program}, which cannot be given the tool for a hand-off.`)
    }
    if (schema)
      await compileSchema(schema).catch((error: unknown) =>
        Promise.reject(new Error(`${path}: the schema of ${stage}: ${messageOf(error)}`)),
      )
  }
  return fleet.turns.take([`teams of ${project.name}`], async () => {
    const earlier = runs.find(project.name, team.name)
    const rival = runs.all.find(
      (run) =>
        run !== earlier &&
        run.project === project.name &&
        run.team.queue === team.queue &&
        (run.isRunning || run.open.size > 0),
    )
    if (rival)
      throw new Error(
        `The team ${rival.team.name} is using ${rival.queue}. Stop it and end its tasks, or give one team another "queue".`,
      )
    if (earlier) assertCanGoOn(earlier, membersOf(fleet, earlier), team, path)
    const queue = join(realpathSync(project.path), team.queue)
    prepareQueue({ project: project.name, team, queue, open: earlier?.open ?? new Map<string, Task>() })
    const run = runs.start(project.name, team, queue)
    run.isStaffing = true
    watchOver(core, run)
    const staff = async (stage: Stage, role: string): Promise<void> => {
      const present = membersOf(fleet, run, stage.name).filter(({ record }) => record.team?.role === role)
      for (const agent of present) await resume(core, agent, env)
      const count = stage.count - present.length
      if (count <= 0) return
      const stem = stage.agent ?? `${team.name}-${stage.role.length > 1 ? role : stage.name}`
      const isPlain = stage.agent && isNameFree(home, stem)
      const request = {
        project: project.name,
        count,
        role,
        name: count > 1 || isPlain ? stem : nextNames(home, stem, 1, () => false)[0],
        here: !team.code,
        team: { name: team.name, stage: stage.name, role, called: stage.agent, queue: run.queue },
      }
      await spawnAgents(core, request, { ...call, id: `${call.id}/${stage.name}/${role}` })
    }
    for (const stage of stages)
      for (const role of stage.role)
        await staff(stage, role).catch((error: unknown) =>
          call.fail(`The ${role} of ${stage.name} did not start. ${messageOf(error)}`),
        )
    run.isStaffing = false
    call.note(`Drop task files into ${run.queue}/incoming.`)
    return membersOf(fleet, run, only)
  })
}

/** The team's file may have changed in a way that its tasks or agents cannot follow. */
function assertCanGoOn({ open, team: before }: Run, members: Agent[], team: Team, path: string): void {
  for (const { id, stage, parts, claims } of open.values()) {
    const roles = team.stages.find(({ name }) => name === stage)?.role
    const hasOtherRoles = roles?.join() !== before.stages.find(({ name }) => name === stage)?.role.join()
    if (!roles || (hasOtherRoles && parts.length + claims.size > 0))
      throw new Error(
        `The task ${id} is at ${stage}, which ${path} ${roles ? 'gives other roles' : 'no longer has'}. Cancel or finish it first.`,
      )
  }
  const misplaced = members.filter(({ record }) => (record.start !== null) !== team.code).map(({ name }) => name)
  if (misplaced.length > 0)
    throw new Error(`"code" has changed in ${path}, so it needs new agents. Run "muster kill ${misplaced.join(' ')}".`)
}
