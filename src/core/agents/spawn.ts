import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { programNames } from '../programs/registry'
import { findProject, projectFile, worktreeSettingsOf, type Project } from '../projects/project'
import { findAdoption, type Adoption } from '../worktrees/adoption'
import { furnish, planWorktrees, type WorktreePlan } from '../worktrees/plan'
import { discardWorktree } from '../worktrees/worktree'
import type { Agent } from './agent'
import { assertNameIsFree, freePort, nextNames } from './allocate'
import { chooseProgram, passOnTrust, type ProgramRequest } from './choose-program'
import { launch } from './launch'
import { ownsBranch, ownsWorktree, type AgentRecord } from './record'

export interface SpawnRequest extends ProgramRequest {
  project: string
  name?: string
  branch?: string
  count: number
  here?: boolean
  from?: string
  issue?: string
  /** A branch, PR or worktree to adopt. */
  target?: string
}

/** Starts what it can. An agent that fails is reported through `call`, and leaves nothing behind. */
export async function spawnAgents(core: Core, request: SpawnRequest, call: Call): Promise<Agent[]> {
  const earlier = core.fleet.all.filter(({ record }) => record.request === call.id)
  for (const { name } of earlier.filter(({ knowledge }) => !knowledge.everStarted)) {
    call.fail(
      `The spawn of ${name} was cut off by a crash, and its worktree is kept. Resume it, or kill it and spawn again.`,
    )
  }
  if (earlier.length >= request.count) return earlier
  const project = findProject(core.config.current, request.project)
  if (!existsSync(project.path)) throw new Error(`The folder of ${project.name}, ${project.path}, is gone.`)
  if (call.role !== 'user' && (request.command?.length || request.permissionMode)) {
    throw new Error('Only the user may choose the command line or the permission mode of an agent.')
  }
  const programs = programNames(core.config.current)
  if (call.role !== 'user' && request.program && !programs.includes(request.program)) {
    throw new Error(`Only the user may start a program that is not one of ${programs.join(', ')}.`)
  }
  const env = await call.environment()
  const config = core.config.current
  const usual = {
    program: project.program ?? config.program,
    model: project.model ?? config.model,
    permissionMode: project.permissionMode,
  }
  const isInProject = existsSync(join(project.path, request.command?.[0] ?? ''))
  const choice = chooseProgram(
    config,
    usual,
    request,
    env,
    request.command?.length && isInProject ? project.path : call.cwd,
  )
  if (projectFile(project)?.approved === false) {
    call.note(
      `muster.yaml is ignored until you approve it. Read it, then run "muster project approve ${project.name}".`,
    )
  }
  const settings = worktreeSettingsOf(core.config.current, project)
  const source = request.from ? core.fleet.get(request.from).record : null
  if (source && source.project !== project.name)
    throw new UsageError(`${source.name} does not belong to ${project.name}.`)
  const search = { repo: { cwd: project.path, env }, project, note: call.note }
  const found = request.target ? await findAdoption(search, request.target, call.cwd) : null
  const adoption = found?.kind === 'worktree' ? null : found
  const hasFolder = request.here || found?.kind === 'worktree'
  const plan = hasFolder
    ? null
    : await planWorktrees(
        core.config,
        project,
        { ...settings, source, branch: request.branch, stem: request.name ?? project.name, adoption },
        env,
      )
  if (!plan && !hasFolder) call.note(`${project.name} has no commit to branch from, so its agents share its folder.`)
  if (project.trust) await passOnTrust(config, choice, project.path, env, call)

  // From here to the last `create` nothing waits, so spawns that race cannot take the same name or ports.
  const holder =
    request.issue &&
    core.fleet.all.find(
      ({ record, knowledge }) =>
        record.project === project.name && record.request !== call.id && knowledge.latest.said?.issue === request.issue,
    )
  if (holder) {
    call.note(`Skipped issue ${request.issue}, which ${holder.name} has.`)
    return []
  }
  if (found) assertIsUnclaimed(core, project, found)
  const worktrees = join(realpathSync(core.home), 'worktrees')
  mkdirSync(worktrees, { recursive: true })
  const started = chooseNames(core, project, request, request.count - earlier.length, plan).map(async (name) => {
    try {
      const record: AgentRecord = {
        format: 1,
        name,
        project: project.name,
        duty: request.duty ?? null,
        createdAt: Date.now(),
        request: call.id,
        repository: project.path,
        worktree: plan ? join(worktrees, name) : project.path,
        start: plan && { branch: adoption?.branch ?? request.branch ?? name, ...plan.start },
        ...(found && adoptedParts(found)),
        port: freePort(core.fleet.all.map((agent) => agent.record.port)),
        setup: (plan && settings.setup) || null,
        ...choice,
      }
      return await startAgent(core, record, plan, env, { issue: request.issue, pr: adoption?.pr })
    } catch (error) {
      call.fail(`${name} did not start, and nothing was left behind: ${messageOf(error)}`)
      return []
    }
  })
  const agents = (await Promise.all(started)).flat()
  for (const note of agents.flatMap((agent) => agent.knowledge.notes)) call.note(note)
  return [...earlier, ...agents]
}

function adoptedParts(found: Adoption): Partial<AgentRecord> {
  if (found.kind !== 'worktree') return found.kind === 'branch' ? { adopted: 'branch' } : {}
  const { path, branch, commit } = found
  return { adopted: 'worktree', worktree: path, start: branch ? { branch, ref: branch, commit } : null }
}

function assertIsUnclaimed({ fleet }: Core, project: Project, found: Adoption): void {
  const holder = fleet.all.find(({ record, knowledge }) =>
    found.kind === 'worktree'
      ? record.worktree === found.path
      : // git knows of the branch only once the worktree is made.
        record.repository === project.path && record.start?.branch === found.branch && !knowledge.everStarted,
  )
  if (holder) throw new Error(`${holder.name} has that ${found.kind === 'worktree' ? 'worktree' : 'branch'} already.`)
}

function chooseNames(
  core: Core,
  project: Project,
  request: SpawnRequest,
  count: number,
  plan: WorktreePlan | null,
): string[] {
  const hasBranch = (name: string): boolean => plan?.hasBranch(name) ?? false
  const isTaken = (name: string): boolean => hasBranch(name) || (plan?.hasRemoteBranch(name) ?? false)
  const given = request.count === 1 ? request.name : undefined
  if (given) assertNameIsFree(core.home, given)
  const branch = request.target ? undefined : (request.branch ?? given)
  if (
    branch &&
    (hasBranch(branch) ||
      core.fleet.all.some(({ record }) => record.repository === project.path && record.start?.branch === branch))
  ) {
    throw new Error(`${project.name} already has a branch ${branch}. Choose another name; that branch is untouched.`)
  }
  return given
    ? [given]
    : nextNames(core.home, request.name ?? [project.name, request.duty].filter(Boolean).join('-'), count, isTaken)
}

// While this file is in an agent's folder, nothing has run. A log that lacks a start proves less, as it may be damaged.
const preparingMark = ({ folder }: Agent): string => join(folder, 'preparing')

export function isPreparing(agent: Agent): boolean {
  return existsSync(preparingMark(agent))
}

export async function startAgent(
  core: Core,
  record: AgentRecord,
  plan: WorktreePlan | null,
  env: Environment,
  said: { issue?: string; pr?: string } = {},
): Promise<Agent> {
  const agent = core.fleet.create(record)
  if (said.issue || said.pr) agent.add({ kind: 'said', at: Date.now(), ...said })
  const note = (text: string): void => agent.add({ kind: 'note', at: Date.now(), text })
  try {
    writeFileSync(preparingMark(agent), '')
    if (plan && record.start) await furnish(plan, record.worktree, record.start.branch, note)
    rmSync(preparingMark(agent))
    await launch(core, agent, env)
  } catch (error) {
    await undoSpawn(core, agent, env)
    throw error
  }
  await agent.refresh()
  return agent
}

export async function undoSpawn(core: Core, agent: Agent, env: Environment): Promise<void> {
  const { record } = agent
  try {
    if (ownsWorktree(record)) {
      const made = { ...record.start, path: record.worktree, adopted: !ownsBranch(record) }
      await discardWorktree({ cwd: record.repository, env }, made)
    }
  } catch (error) {
    // It stays, so that it can be killed.
    agent.add({ kind: 'slept', at: Date.now() })
    throw error
  }
  core.fleet.discard(agent)
}
