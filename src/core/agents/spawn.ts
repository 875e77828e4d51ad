import { existsSync, mkdirSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { onHost } from '../../shared/remote'
import { messageOf } from '../../shared/text'
import type { Fact } from '../attention/facts'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { checkBudgets } from '../cost/admission'
import { UsageError } from '../errors'
import { programNames } from '../programs/registry'
import { findProject, projectFile, worktreeSettingsOf, type Project } from '../projects/project'
import { claimant } from '../remote/claims'
import { cast } from '../roles/casting'
import { findAdoption, type Adoption } from '../worktrees/adoption'
import { planWorktrees, type WorktreePlan } from '../worktrees/plan'
import type { Agent } from './agent'
import { assertNameIsFree, nextNames } from './allocate'
import { passOnTrust, type ProgramRequest } from './choose-program'
import type { Fleet } from './fleet'
import type { AgentRecord } from './record'
import { startAgent } from './start'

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
  role?: string
  /** Of each agent, in dollars. */
  budget?: number
  /** The agent whose turns it is to review. */
  follow?: string
  team?: AgentRecord['team']
  /** What is known of each agent from the start. */
  facts?: Fact[]
}

/** The name of the agent that has an issue, on any machine, apart from those of this call. */
export function holderOf(fleet: Fleet, project: string, issue: string, call: Call): string | undefined {
  const holder = fleet.all.find(
    ({ record, knowledge: { latest } }) =>
      record.project === project &&
      record.request !== call.id &&
      [latest.ticket?.key, latest.said?.issue].some((key) => key?.toLowerCase() === issue.toLowerCase()),
  )
  return holder?.name ?? claimant(call.claims(), project, issue)
}

/** Starts what it can. An agent that fails is reported through `call`, and leaves nothing behind. */
export async function spawnAgents(
  core: Core,
  request: SpawnRequest,
  call: Call,
  planner = planWorktrees,
): Promise<Agent[]> {
  const earlier = core.fleet.all.filter(({ record }) => record.request === call.id)
  for (const { name } of earlier.filter(({ knowledge }) => !knowledge.everStarted)) {
    call.fail(
      `The spawn of ${name} was cut off by a crash, and its worktree is kept. Resume it, or kill it and spawn again.`,
    )
  }
  if (earlier.length >= request.count) return earlier
  const project = findProject(core.config.current, request.project)
  if (!existsSync(project.path))
    throw new Error(`The folder of ${project.name}, ${project.path}, is gone. Put it back, or remove the project.`)
  if (call.role !== 'user' && (request.command?.length || request.permissionMode)) {
    throw new Error('Only the user may choose the command line or the permission mode of an agent.')
  }
  const programs = programNames(core.config.current)
  if (call.role !== 'user' && request.program && !programs.includes(request.program)) {
    throw new Error(`Only the user may start a program that is not one of ${programs.join(', ')}.`)
  }
  checkBudgets(core, project.name, request, call)
  const env = await call.environment()
  const config = core.config.current
  const leader = request.follow ? core.fleet.get(request.follow).record : null
  if (leader && leader.project !== project.name)
    throw new UsageError(`${leader.name} does not belong to ${project.name}.`)
  const choice = cast({ home: core.home, config: core.config, project, env }, request, call)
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
  const hasFolder = request.here || leader !== null || found?.kind === 'worktree'
  const plan = hasFolder
    ? null
    : await planner(
        core.config,
        project,
        { ...settings, source, branch: request.branch, stem: request.name ?? project.name, adoption },
        env,
      )
  if (!plan && !hasFolder) call.note(`${project.name} has no commit to branch from, so its agents share its folder.`)
  if (project.trust) await passOnTrust(config, choice, project.path, env, call)

  // From here to the last `create` nothing waits, so spawns that race cannot take the same name or ports.
  const holder = request.issue && holderOf(core.fleet, project.name, request.issue, call)
  if (holder) {
    call.note(`Skipped issue ${request.issue}, which ${holder} has.`)
    return []
  }
  if (found) assertIsUnclaimed(core, project, found)
  const worktrees = join(realpathSync(core.home), 'worktrees')
  mkdirSync(worktrees, { recursive: true })
  const said = { issue: request.issue, pr: adoption?.pr }
  const facts = [...(request.facts ?? [])]
  if (facts.length === 0 && (said.issue ?? said.pr)) facts.push({ kind: 'said', at: Date.now(), ...said })
  if (request.budget) facts.push({ kind: 'budget', at: Date.now(), usd: request.budget })
  // Each machine has its own shop-1, and they push to one repository, where a PR is found by its branch.
  const branchOf = (name: string): string => (call.host ? onHost(name, call.host) : name)
  const started = chooseNames(core, project, request, request.count - earlier.length, plan, branchOf).map(
    async (name) => {
      try {
        const record: AgentRecord = {
          format: 1,
          name,
          project: project.name,
          duty: request.duty ?? null,
          createdAt: Date.now(),
          request: call.id,
          repository: project.path,
          worktree: plan ? join(worktrees, name) : (leader?.worktree ?? project.path),
          start: plan && { branch: adoption?.branch ?? request.branch ?? branchOf(name), ...plan.start },
          ...(found && adoptedParts(found)),
          port: core.fleet.freePort(),
          setup: (plan && settings.setup) || null,
          team: request.team,
          follows: leader?.name,
          ...choice,
        }
        return await startAgent(core, record, plan, env, facts)
      } catch (error) {
        call.fail(`${name} did not start, and nothing was left behind: ${messageOf(error)}`)
        return []
      }
    },
  )
  const agents = (await Promise.all(started)).flat()
  for (const note of agents.flatMap((agent) => agent.knowledge.notes)) call.note(note)
  for (const {
    name,
    knowledge: { latest },
  } of agents)
    if (latest.warning) call.note(`The budget of ${name}: ${latest.warning.text}.`)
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
  branchOf: (name: string) => string,
): string[] {
  const hasBranch = (name: string): boolean => plan?.hasBranch(name) ?? false
  const isTaken = (name: string): boolean =>
    hasBranch(branchOf(name)) || (plan?.hasRemoteBranch(branchOf(name)) ?? false)
  const given = request.count === 1 ? request.name : undefined
  if (given) assertNameIsFree(core.home, given)
  const branch = request.target ? undefined : (request.branch ?? (given && branchOf(given)))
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
