import type { PermissionMode } from '../../shared/board'
import type { Environment } from '../../shared/core-protocol'
import type { Look, Typing } from '../../shared/host-protocol'
import type { Fact, FactOf } from '../attention/facts'
import type { RoleLimits } from '../roles/role'

export interface LaunchRequest {
  cwd: string
  env: Environment
  /** Where the `files` of the launch will be. */
  folder: string
  /** Only given to a program that `takesPrompt`. */
  prompt: string | null
  model: string | null
  permissionMode: PermissionMode | null
  /** The mode that the resumed conversation was last seen in. */
  lastMode: string | null
  /** The conversation to go on with. */
  resume: string | null
  /** The project's folder, if the user has said that programs may trust it. */
  trusted: string | null
  /** Muster's MCP server, which needs MUSTER_HOME and MUSTER_AGENT, and those of its tools that need no permission. */
  tools: { command: string; args: string[]; allowed: string[] | 'all' } | null
  /** Added to the program's own instructions. */
  instructions: string | null
  /** A further folder that it may read without asking. */
  readable: string | null
  /** And one that it may also write. */
  writable?: string
  role?: RoleLimits
  /** It must not be able to change anything. Only asked of a program that `canBeReadOnly`. */
  readOnly: boolean
}

/** In the agent's folder: the input that its status line was last given. */
export const STATUS_LINE_FILE = 'status-line.json'

export type Paste = Pick<Typing, 'text' | 'awaitsEcho' | 'echoes'> & { enterAfterMs: number }

export interface ScreenDialog {
  dialog: NonNullable<FactOf<'screen'>['dialog']>
  text: string
}

/** How to type into a program. */
export interface Input {
  /** The text in its input box: empty when the box is free, and null when the screen shows no box. */
  draft(look: Look): string | null
  /** What to write so that the text arrives as the user's words, or as a slash command. Throws if it cannot. */
  paste(prompt: { text: string; command: boolean }, look: Look): Paste
  /** What the box shows in place of a long paste. */
  foldedPaste?: RegExp
  /** The keys that end a turn, and that empty a box that holds text. */
  interrupt?: string
  clear?: string
  /** Pressed one after another, for subagents that outlive an interrupt. */
  stopSubagents?: string[]
  /** The keys for an answer. Null until the screen shows a dialog that it knows. */
  answer?(look: Look, dialog: 'permission' | 'question', answer: string): string | null
}

/** One step of a conversation, for people to read. */
export interface LogEntry {
  at: string | null
  kind: 'prompt' | 'reply' | 'tool' | 'subagent' | 'result' | 'event'
  text: string
}

/** All that is particular to one program. What it cannot do is left out. */
export interface Program {
  /** Has no effects. Throws when the request asks for something that the program cannot take. */
  launch(request: LaunchRequest): { args: string[]; env?: Environment; files?: Record<string, string>; facts: Fact[] }
  input: Input
  /** It takes a first prompt on its command line. Otherwise that is typed. */
  takesPrompt: boolean
  reportsState: boolean
  /** Its records give a `received` fact for each prompt. */
  confirmsPrompts: boolean
  canBeReadOnly?: true
  /** Those of a role's limits that hold whatever its model tries. */
  enforces?(limits: Omit<RoleLimits, 'name'>): (keyof RoleLimits)[]
  /** It calls the agent's guard before each tool. */
  guard?: {
    /** Otherwise the guard refuses what it would ask about. */
    canAsk?: true
    /** Each of its tools has a match in Claude Code, so a role's list of those means something. */
    namesTools?: true
    /** It runs a read-only role's commands in a sandbox. */
    hasSandbox?: true
    /** The setting of the user's that keeps it from calling the guard. */
    switchedOffBy?(cwd: string, env: Environment): string | null
  }
  /** It takes `tools` and `instructions` at launch. */
  hasTools?: true
  /** It may fail to report the end of a turn. It prints all through one, so the transcript and a quiet screen tell. */
  missesTurnEnds?: true
  /** A resumed conversation must be told its model again. */
  forgetsModel?: true
  /** The variable that moves the program's own folder, and that folder. */
  config?: { variable: string; folder(env: Environment): string }
  /** The variables that choose the account or provider. */
  providerVariables?: RegExp
  /** For a program that cannot be told at launch that a project's folder may be trusted. */
  trust?(folder: string, env: Environment): Promise<void>
  /** The arguments of a call that exits with 0 when the user is logged in, and how to log in. */
  login?: { check: string[]; remedy: string }
  /** `at` stands in for the time of a record that has none. */
  readTranscript?(line: Buffer, at: number): Fact[]
  /** The commands and edits in a line of its transcript, and how each went. */
  readActions?(line: Buffer, at: number): Fact[]
  readHook?(line: Buffer, at: number): Fact[]
  /** An OSC 7501 report with an id, which is about something other than the turn. */
  readSideReport?(report: Record<string, string | undefined>, at: number): Fact[]
  /** The pty host passes on the part of a window title that matches, and only when that part changes. */
  titles?: { pattern: RegExp; read(title: string, at: number, configFolder: string): Fact[] }
  /** The dialog on its screen, for a program whose other signals leave some out. */
  readScreen?(look: Look): ScreenDialog | null
  /** The page on its screen, if the dialog has moved on from the one that was reported. */
  readPage?(look: Look, reported: string): ScreenDialog | null
  /** For a program whose transcripts have names that cannot be known in advance. Null until the file exists. */
  findTranscript?(configFolder: string, conversation: string): string | null
  readLog?(line: Buffer): LogEntry[]
  /** Further transcripts whose tokens count, such as those of subagents. */
  sideTranscripts?(transcript: string): string[]
  /** The subagent that one of those belongs to. */
  describeSide?(transcript: string, at: number): FactOf<'subagent'>
  readStatusLine?(text: string, at: number): Fact[]
  /** The program's own task list. */
  readTodos?(configFolder: string, conversation: string, at: number): FactOf<'todos'>
  stateFile?: {
    path(configFolder: string, pid: number): string
    read(text: string, transcript: string, at: number): Fact[]
  }
}
