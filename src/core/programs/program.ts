import type { PermissionMode } from '../../shared/board'
import type { Environment } from '../../shared/core-protocol'
import type { Fact } from '../attention/facts'

export interface LaunchRequest {
  cwd: string
  env: Environment
  prompt: string | null
  model: string | null
  permissionMode: PermissionMode | null
  /** The conversation to go on with. */
  resume: string | null
}

/** All that is particular to one program. What it cannot do is left out. */
export interface Program {
  /** Throws when the request asks for something that the program cannot take. */
  launch(request: LaunchRequest): { args: string[]; facts: Fact[] }
  reportsState: boolean
  /** The variable that moves the program's own folder, and that folder. */
  config?: { variable: string; folder(env: Environment): string }
  /** The variables that choose the account or provider. */
  providerVariables?: RegExp
  /** Passes on the user's answer that a project's folder may be trusted. */
  trust?(folder: string, env: Environment): Promise<void>
  /** `at` stands in for the time of a record that has none. */
  readTranscript?(line: Buffer, at: number): Fact[]
  readHook?(line: Buffer, at: number): Fact[]
  /** Further transcripts whose tokens count, such as those of subagents. */
  sideTranscripts?(transcript: string): string[]
  stateFile?: {
    path(configFolder: string, pid: number): string
    read(text: string, transcript: string, at: number): Fact[]
  }
}
