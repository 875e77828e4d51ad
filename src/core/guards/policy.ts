import { join } from 'node:path'
import type { AgentRecord } from '../agents/record'
import type { Config } from '../config/schema'
import type { Program } from '../programs/program'
import { committedGuards, type Project } from '../projects/project'
import { DEFAULT_GUARDS, type GuardSettings, type Rule, type Validator } from './settings'

/** All that the guard of one agent needs to know. */
export interface Policy {
  format: 1
  worktree: string
  repository: string
  /** How the user lifts the push guard. Null once that is done. */
  pushSetting: string | null
  protect: string[]
  ask: Rule[]
  canAsk: boolean
  validators: Validator[]
  role?: string
  tools?: string[]
  disallowedTools: string[]
  writes?: string[]
  /** Folders that it may write whatever its role. */
  writable: string[]
  harmless: string[]
  /** Its program keeps every command from writing. */
  isSandboxed: boolean
}

/** Lists add up. For a switch, the project's word wins. */
export function guardsOf(home: string, config: Config, project?: Project): Required<GuardSettings> {
  const defaults = project?.guards?.defaults ?? config.guards.defaults ?? true
  const levels = [
    defaults ? DEFAULT_GUARDS : {},
    config.guards,
    project && committedGuards(home, project),
    project?.guards,
  ]
  return {
    defaults,
    push: project?.guards?.push ?? config.guards.push ?? true,
    protect: [project?.base ?? [], ...levels.map((level) => level?.protect ?? [])].flat(),
    ask: levels.flatMap((level) => level?.ask ?? []),
    validators: levels.flatMap((level) => level?.validators ?? []),
    harmless: levels.flatMap((level) => level?.harmless ?? []),
  }
}

export function pushSetting(project?: Project): string {
  return `Only the user may lift this, with ${project ? `projects.${project.name}.` : ''}guards.push: false in config.yaml.`
}

export function policyFor(
  guards: Required<GuardSettings>,
  record: AgentRecord,
  program: Program,
  project?: Project,
): Policy {
  const { worktree, repository, role, memory, configFolder } = record
  const { canAsk = false, namesTools = false, hasSandbox = false } = program.guard ?? {}
  return {
    format: 1,
    worktree,
    repository,
    pushSetting: guards.push ? pushSetting(project) : null,
    protect: guards.protect,
    ask: guards.ask,
    canAsk,
    validators: guards.validators,
    role: role?.name,
    tools: namesTools ? role?.tools : undefined,
    disallowedTools: role?.disallowedTools ?? [],
    writes: role?.writes,
    // Claude Code's plan mode keeps its plan in a file.
    writable: [memory ?? [], configFolder ? join(configFolder, 'plans') : []].flat(),
    harmless: guards.harmless,
    isSandboxed: hasSandbox && role?.writes?.length === 0,
  }
}
