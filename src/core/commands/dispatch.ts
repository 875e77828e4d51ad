import { homedir } from 'node:os'
import { z } from 'zod'
import type { Reply } from '../../shared/core-protocol'
import { withoutMarkers } from '../../shared/node/processes'
import { messageOf } from '../../shared/text'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { loginEnvironment } from '../system/login-shell'
import type { Call, Command } from './command'
import { commands } from './table'

const requestSchema = z.object({
  id: z.string(),
  command: z.string(),
  input: z.unknown(),
  agent: z.string().nullable(),
  shell: z.object({ cwd: z.string(), env: z.record(z.string(), z.string()) }).nullable(),
})

const table = new Map<string, Command>(Object.entries(commands))

export function changesThings(name: string): boolean {
  return !table.get(name)?.readOnly
}

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  throw new UsageError(
    parsed.error.issues
      .map(({ path: [field], message }) => (field ? `${String(field)}: ${message}` : message))
      .join('\n'),
  )
}

/** Runs one request. `gone` aborts when its caller disconnects. */
export async function dispatch(core: Core, message: unknown, gone: AbortSignal): Promise<Reply> {
  const notes = new Set<string>()
  const failures: string[] = []
  const timers: NodeJS.Timeout[] = []
  let kind: 'usage' | 'failed' = 'failed'
  let value: unknown = null
  try {
    const { id, command: name, input, agent, shell } = parse(requestSchema, message)
    const command = table.get(name)
    if (!command) throw new UsageError(`The core that is running has no command "${name}".`)
    if (agent && command.callers === 'user')
      throw new Error(`Only the user may run "${name}", and this call comes from the agent ${agent}.`)
    core.config.reload()
    if (core.config.problem) notes.add(`${core.config.problem}. The last good settings are in force.`)
    const call: Call = {
      id,
      agent,
      cwd: shell?.cwd ?? homedir(),
      environment: async () => (shell ? withoutMarkers(shell.env) : loginEnvironment()),
      within: (seconds) => {
        const timeout = new AbortController()
        if (seconds !== undefined) timers.push(setTimeout(() => timeout.abort(), seconds * 1000))
        return AbortSignal.any([gone, timeout.signal])
      },
      note: (text) => notes.add(text),
      fail: (text) => failures.push(text),
    }
    value = await command.run(core, parse(command.input, input ?? {}), call)
  } catch (error) {
    if (error instanceof UsageError) kind = 'usage'
    failures.push(messageOf(error))
  }
  timers.forEach(clearTimeout)
  return { value, notes: [...notes], failure: failures.length > 0 ? { kind, message: failures.join('\n') } : null }
}
