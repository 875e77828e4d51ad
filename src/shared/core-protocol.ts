import type { BoardUpdate } from './board'

export type Environment = Record<string, string>

export interface Request {
  /** A retry carries the same id, so that nothing is done twice. */
  id: string
  /** How long ago the first try was sent, which counts towards a timeout. */
  waitedMs?: number
  command: string
  input: unknown
  /** The agent that calls. Null for the user. */
  agent: string | null
  /** A call through MCP is never the user's. */
  mcp?: boolean
  /** Where a CLI call was made, and what it would start a core from. Null from the window, which stands for the login shell. */
  shell: { cwd: string; env: Environment; coreFile?: string } | null
  /** It comes from the core of another machine, and goes no further. `host` is that one's name for this one. */
  relayed?: { host: string; claims: Claim[] }
}

/** An issue's key or a PR's URL that an agent on another machine has. */
export interface Claim {
  agent: string
  project: string
  work: string
}

export interface Subscription {
  window: boolean
  /** It is the core of another machine. */
  relayed?: boolean
}

/** A command can fail in part: it then has both a value and a failure. */
export interface Reply<Value = unknown> {
  value: Value | null
  notes: string[]
  failure: { kind: 'usage' | 'failed'; message: string } | null
}

export interface CoreApi {
  call(request: Request): Promise<Reply>
  /** Starts `board` events. A window also gets `focus`. */
  subscribe(subscription: Subscription): void
  /** Ends the waiting of a call whose own caller has gone. */
  cancel(id: string, reason: string): void
  ping(): void
  /** From a window: the screen is locked or the computer idle, or no longer. */
  presence(isAway: boolean): void
}

/** What only the core of another machine hears. */
export interface RelayEvents {
  /** A sign of life, for while its pings wait behind a long message. */
  receiving(): void
}

export interface CoreEvents {
  board(update: BoardUpdate): void
  /** `muster open` asks for this agent. */
  focus(agent: string): void
  /** A team has started, of which this is an agent. */
  team?(agent: string): void
  /** `muster stop` has run. The client must end, and must not start another core. */
  stopped(): void
}

/** What a command looks like from outside, derived from its entry in the command table. */
export interface CommandSpec {
  name: string
  description: string
  /** `managers` are the user, the orchestrator, and MCP clients that are not Muster's agents. */
  callers: 'anyone' | 'managers' | 'user'
  readOnly: boolean
  prints:
    | 'agents'
    | 'projects'
    | 'hosts'
    | 'phone'
    | 'receipts'
    | 'killed'
    | 'archive'
    | 'emptied'
    | 'findings'
    | 'pulls'
    | 'changes'
    | 'conflicts'
    | 'landings'
    | 'checks'
    | 'evidence'
    | 'queue'
    | 'usage'
    | 'inbox'
    | 'issues'
    | 'timeline'
    | 'fields'
    | 'digest'
    | 'hits'
    | 'definitions'
    | 'tasks'
    | 'cost'
    | 'json'
    | 'text'
    | 'nothing'
  /** The JSON Schema of its input. */
  schema: object
  parameters: ParameterSpec[]
}

export interface ParameterSpec {
  name: string
  description: string
  type: 'string' | 'number' | 'boolean' | 'array'
  required: boolean
  /** How the CLI takes it: by position, as a `--flag`, or as everything after `--`. */
  form: 'argument' | 'flag' | 'rest'
}
