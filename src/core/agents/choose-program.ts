import { basename } from 'node:path'
import type { PermissionMode } from '../../shared/board'
import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { Call } from '../commands/command'
import type { Config } from '../config/schema'
import { UsageError } from '../errors'
import { programEnvironment, programFor } from '../programs/registry'
import { findExecutable } from './launch'
import type { AgentRecord } from './record'

export interface ProgramRequest {
  program?: string
  command?: string[]
  model?: string
  permissionMode?: PermissionMode
  prompt?: string
  duty?: 'planner' | 'reviewer'
}

type ProgramChoice = Pick<
  AgentRecord,
  'program' | 'executable' | 'command' | 'model' | 'permissionMode' | 'prompt' | 'configFolder' | 'providerVariables'
>

/** Settles what will run, and refuses what it cannot take, before anything is made. */
export function chooseProgram(
  config: Config,
  usual: { program: string; model?: string; permissionMode?: PermissionMode },
  request: ProgramRequest,
  env: Environment,
  cwd: string,
): ProgramChoice {
  const [given] = request.command ?? []
  const named = {
    program: given ? basename(given) : (request.program ?? usual.program),
    command: given ? (request.command ?? null) : null,
  }
  const program = programFor(config, named)
  const readOnly = request.duty !== undefined
  if (request.permissionMode && !program.reportsState)
    throw new UsageError(`Muster cannot set a permission mode for ${named.program}.`)
  if (readOnly && !program.canBeReadOnly)
    throw new UsageError(`Muster cannot keep ${named.program} from changing files.`)
  const choice = {
    ...named,
    executable: findExecutable(given ?? config.programs[named.program]?.command ?? named.program, cwd, env),
    // A model's name means nothing to another program.
    model: request.model ?? (!given && named.program === usual.program ? (usual.model ?? null) : null),
    permissionMode: readOnly
      ? ('dontAsk' as const)
      : program.reportsState
        ? (request.permissionMode ?? usual.permissionMode ?? null)
        : null,
    prompt: request.prompt?.trim() ? request.prompt : null,
    configFolder: program.config?.folder(programEnvironment(config, named, env)) ?? null,
    providerVariables: Object.keys(env).filter(
      (variable) => env[variable] && program.providerVariables?.test(variable),
    ),
  }
  const nothingExtra = {
    folder: cwd,
    lastMode: null,
    resume: null,
    trusted: null,
    tools: null,
    instructions: null,
    readable: null,
  }
  program.launch({ ...choice, ...nothingExtra, prompt: program.takesPrompt ? choice.prompt : null, cwd, env, readOnly })
  return choice
}

export async function passOnTrust(
  config: Config,
  choice: ProgramChoice,
  folder: string,
  env: Environment,
  call: Pick<Call, 'note'>,
): Promise<void> {
  await programFor(config, choice)
    .trust?.(folder, programEnvironment(config, choice, env))
    .catch((error: unknown) => call.note(`${choice.program} will ask about trust itself: ${messageOf(error)}`))
}
