import type { z } from 'zod'
import type { Claim, CommandSpec, Environment, Reply } from '../../shared/core-protocol'
import type { Core } from '../core'
import type { RemoteBoard } from '../remote/schemas'

/** One call of a command. */
export interface Call {
  /** The same when the call is retried. */
  id: string
  /** The agent that calls. Null for the user. */
  agent: string | null
  /** A manager is the orchestrator, or an MCP client that is not one of Muster's agents. */
  role: 'user' | 'manager' | 'agent'
  /** The caller's name for this machine, when the call comes from another. */
  host: string | null
  cwd: string
  environment(): Promise<Environment>
  /** Aborts, with a reason, after that time, when the caller has gone, or when it is an agent and gets a prompt. */
  within(seconds: number | undefined): AbortSignal
  /** What agents on the other machines have taken. */
  claims(): Claim[]
  /** Runs another command for the same caller, on whichever machine it concerns. `part` tells several apart. */
  ask(command: string, input: object, part: string): Promise<Reply>
  /** Tells the caller something beside the result. */
  note: (text: string) => void
  /** Fails the call, but lets the rest of it go on. */
  fail: (message: string) => void
}

/** With nothing named, the command runs on every machine, and their lists are joined. */
interface EveryHost {
  join?(items: unknown[]): unknown[]
  /** Stands in for the list of a host that does not answer. */
  known?(board: RemoteBoard): object[]
  /** This call changes nothing, so a host that is away does not fail it. */
  onlyLists?(input: Record<string, unknown>): boolean
}

export interface Command<Input extends z.ZodObject = z.ZodObject, Value = unknown> {
  description: string
  input: Input
  /** The fields that the CLI takes by position, and the one that it takes after `--`. The others are flags. */
  positional?: string[]
  rest?: string
  callers: CommandSpec['callers']
  /** It changes nothing. */
  readOnly?: true
  /** It may wait for long, and can be retried at any point, so a handover to another core does not wait for it. */
  patient?: true
  /** Without this, it runs on the machine of what it names. `here` never leaves this one. */
  hosts?: 'here' | EveryHost
  prints: CommandSpec['prints']
  run(core: Core, input: z.output<Input>, call: Call): Value | Promise<Value>
}

/** Only infers the types. */
export function command<Input extends z.ZodObject, Value>(definition: Command<Input, Value>): Command<Input, Value> {
  return definition
}
