import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { PermissionMode } from '../../shared/board'
import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { programFor } from '../programs/registry'
import { findProject, projectFile, worktreeSettingsOf, type Project } from '../projects/project'
import { furnish, planWorktrees, type WorktreePlan } from '../worktrees/plan'
import { discardWorktree } from '../worktrees/worktree'
import type { Agent } from './agent'
import { assertNameIsFree, freePort, nextNames } from './allocate'
import { findExecutable, launch } from './launch'
import type { AgentRecord } from './record'

export interface SpawnRequest {
  project: string
  name?: string
  branch?: string
  prompt?: string
  program?: string
  model?: string
  permissionMode?: PermissionMode
  count: number
  here?: boolean
  from?: string
  command?: string[]
}

/** Starts what it can. An agent that fails is reported through `call`, and leaves nothing behind. */
export async function spawnAgents(core: Core, request: SpawnRequest, call: Call): Promise<Agent[]> {
  const earlier = core.fleet.all.filter(({ record }) => record.request === call.id)
  if (earlier.length >= request.count) return earlier
  const project = findProject(core.config.current, request.project)
  if (!existsSync(project.path)) throw new Error(`The folder of ${project.name}, ${project.path}, is gone.`)
  const env = await call.environment()
  const choice = chooseProgram(core, project, request, env, call.cwd)
  if (projectFile(project)?.approved === false) {
    call.note(
      `muster.yaml is ignored until you approve it. Read it, then run "muster project approve ${project.name}".`,
    )
  }
  const settings = worktreeSettingsOf(core.config.current, project)
  const source = request.from ? core.fleet.get(request.from).record : null
  if (source && source.project !== project.name)
    throw new UsageError(`${source.name} belongs to ${source.project}, not to ${project.name}.`)
  const plan = request.here
    ? null
    : await planWorktrees(core.config, project, { ...settings, source, branch: request.branch }, env)
  if (!plan && !request.here) call.note(`${project.name} has no commit to branch from, so its agents share its folder.`)
  if (project.trust) {
    await programFor(core.config.current, choice)
      .trust?.(project.path, env)
      .catch((error: unknown) => call.note(`${choice.program} will ask about trust itself: ${messageOf(error)}`))
  }

  // From here to the last `create` nothing waits, so spawns that race cannot take the same name or ports.
  const worktrees = join(realpathSync(core.home), 'worktrees')
  mkdirSync(worktrees, { recursive: true })
  const started = chooseNames(core, project, request, request.count - earlier.length, plan).map(async (name) => {
    try {
      const record: AgentRecord = {
        format: 1,
        name,
        project: project.name,
        createdAt: Date.now(),
        request: call.id,
        repository: project.path,
        worktree: plan ? join(worktrees, name) : project.path,
        start: plan && { branch: request.branch ?? name, ...plan.start },
        port: freePort(core.fleet.all.map((agent) => agent.record.port)),
        setup: (plan && settings.setup) || null,
        ...choice,
      }
      return await startAgent(core, record, plan, env)
    } catch (error) {
      call.fail(`${name} did not start, and nothing was left behind: ${messageOf(error)}`)
      return []
    }
  })
  const agents = (await Promise.all(started)).flat()
  for (const note of agents.flatMap((agent) => agent.knowledge.notes)) call.note(note)
  return [...earlier, ...agents]
}

type ProgramChoice = Pick<
  AgentRecord,
  'program' | 'executable' | 'command' | 'model' | 'permissionMode' | 'prompt' | 'configFolder' | 'providerVariables'
>

function chooseProgram(
  core: Core,
  project: Project,
  request: SpawnRequest,
  env: Environment,
  cwd: string,
): ProgramChoice {
  const config = core.config.current
  const usual = project.program ?? config.program
  const [given] = request.command ?? []
  const named = {
    program: given ? basename(given) : (request.program ?? usual),
    command: given ? (request.command ?? null) : null,
  }
  const program = programFor(config, named)
  if (request.permissionMode && !program.reportsState)
    throw new UsageError(`Muster cannot set a permission mode for ${named.program}.`)
  const choice = {
    ...named,
    executable: findExecutable(given ?? config.programs[named.program]?.command ?? named.program, cwd, env),
    // A model's name means nothing to another program.
    model: request.model ?? (!given && named.program === usual ? (project.model ?? config.model ?? null) : null),
    permissionMode: program.reportsState ? (request.permissionMode ?? project.permissionMode ?? null) : null,
    prompt: request.prompt?.trim() ? request.prompt : null,
    configFolder: program.config?.folder(env) ?? null,
    providerVariables: Object.keys(env).filter(
      (variable) => env[variable] && program.providerVariables?.test(variable),
    ),
  }
  // Refuses what the program cannot take, before anything is made.
  program.launch({ ...choice, cwd, env, resume: null })
  return choice
}

function chooseNames(
  core: Core,
  project: Project,
  request: SpawnRequest,
  count: number,
  plan: WorktreePlan | null,
): string[] {
  const hasBranch = (name: string): boolean => plan?.hasBranch(name) ?? false
  const given = request.count === 1 ? request.name : undefined
  if (given) assertNameIsFree(core.home, given)
  const branch = request.branch ?? given
  if (
    branch &&
    (hasBranch(branch) ||
      core.fleet.all.some(({ record }) => record.repository === project.path && record.start?.branch === branch))
  ) {
    throw new Error(`${project.name} already has a branch ${branch}. Choose another name; that branch is untouched.`)
  }
  return given ? [given] : nextNames(core.home, request.name ?? project.name, count, hasBranch)
}

async function startAgent(
  core: Core,
  record: AgentRecord,
  plan: WorktreePlan | null,
  env: Environment,
): Promise<Agent> {
  const { agent, saved } = core.fleet.create(record)
  const note = (text: string): void => agent.add({ kind: 'note', at: Date.now(), text })
  try {
    const steps = await Promise.allSettled([
      saved,
      plan && record.start && furnish(plan, record.worktree, record.start.branch, note),
    ])
    for (const step of steps) if (step.status === 'rejected') throw step.reason
    await launch(core, agent, env)
  } catch (error) {
    await undoSpawn(core, agent, env)
    throw error
  }
  await agent.refresh()
  return agent
}

export async function undoSpawn(core: Core, agent: Agent, env: Environment): Promise<void> {
  const { repository, worktree, start } = agent.record
  if (start) await discardWorktree({ cwd: repository, env }, { ...start, path: worktree })
  core.fleet.discard(agent)
}
