import { homedir } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import type { Reply } from '../../shared/core-protocol'
import { whyUnwritable } from '../../shared/node/home'
import { withoutMarkers } from '../../shared/node/processes'
import { LOCAL } from '../../shared/remote'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { until } from '../agents/wait'
import { hostName } from '../config/schema'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { claimsBeyond, inTurn } from '../remote/claims'
import { placeSpawn } from '../remote/placement'
import { mayLeave, runShares, sharesOf, type Input, type Share } from '../remote/route'
import { loginEnvironment } from '../system/login-shell'
import type { Call, Command } from './command'
import { commands } from './table'

const requestSchema = z.object({
  id: z.string(),
  waitedMs: z.number().default(0),
  command: z.string(),
  input: z.record(z.string(), z.unknown()).default({}),
  agent: z.string().nullable(),
  mcp: z.boolean().default(false),
  shell: z.object({ cwd: z.string(), env: z.record(z.string(), z.string()) }).nullable(),
  relayed: z
    .object({ host: hostName, claims: z.array(z.object({ agent: z.string(), project: z.string(), work: z.string() })) })
    .optional(),
})

const table = new Map<string, Command>(Object.entries(commands))

/** Whether a core should finish this command before it hands over or stops. */
export function mustFinish(name: string): boolean {
  const command = table.get(name)
  return !command?.readOnly && !command?.patient && name !== 'stop'
}

const ALLOWED = { anyone: ['user', 'manager', 'agent'], managers: ['user', 'manager'], user: ['user'] }

/** A tool call that waits holds up its agent's turn, and with it the user's next prompt. */
async function untilPrompted({ fleet }: Core, agent: Agent, signal: AbortSignal): Promise<boolean> {
  const { latest, prompts } = agent.knowledge
  const before = latest.received?.digest
  return until(fleet, () => latest.received?.digest !== before || prompts.inStage('held').length > 0, signal)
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
  const done = new AbortController()
  let kind: 'usage' | 'failed' = 'failed'
  let value: unknown = null
  try {
    const request = parse(requestSchema, message)
    const { id, waitedMs, command: name, input, agent, mcp, shell, relayed } = request
    const command = table.get(name)
    if (!command) throw new UsageError(`The core that is running has no command "${name}".`)
    const caller = agent ? core.fleet.find(agent) : undefined
    const role = agent ? (caller?.record.duty === 'orchestrator' ? 'manager' : 'agent') : mcp ? 'manager' : 'user'
    if (!ALLOWED[command.callers].includes(role)) {
      const who = command.callers === 'user' ? 'the user' : 'the user and the orchestrator'
      throw new Error(
        `Only ${who} may run "${name}", and this call comes from ${agent ? `the agent ${agent}` : 'an MCP client'}.`,
      )
    }
    if (role === 'user' && shell) for (const taker of [core.services.tokens, core.remotes]) taker.offer(shell.env)
    core.config.reload()
    if (core.config.problem) notes.add(`${core.config.problem}. The last good settings are in force.`)
    let claims = relayed?.claims
    const call: Call = {
      id,
      agent,
      role,
      host: relayed?.host ?? null,
      cwd: shell?.cwd ?? homedir(),
      // A program passes only part of its environment on to an MCP server.
      environment: async () => {
        const env = (mcp && caller && (await core.host.environment(caller.name))) || shell?.env
        return env ? withoutMarkers(env) : loginEnvironment()
      },
      within: (seconds) => {
        const cut = new AbortController()
        const signal = AbortSignal.any([gone, done.signal, cut.signal])
        if (seconds !== undefined)
          sleep(Math.max(0, seconds * 1000 - waitedMs), null, { signal }).then(
            () => cut.abort('time ran out'),
            () => {},
          )
        if (caller && mcp)
          void untilPrompted(core, caller, signal).then(() =>
            cut.abort('a new prompt is waiting for you, so end your turn'),
          )
        return signal
      },
      claims: () => (claims ??= claimsBeyond(core, LOCAL)),
      ask: (other, its, part) => dispatch(core, { ...request, id: `${id}/${part}`, command: other, input: its }, gone),
      note: (text) => notes.add(text),
      fail: (text) => void failures.push(text),
    }
    const parsed = parse(command.input, input)
    if (relayed || command.hosts === 'here' || !mayLeave(core, input)) value = await command.run(core, parsed, call)
    else {
      const runHere = async (own: Input): Promise<unknown> => command.run(core, parse(command.input, own), call)
      const run = (shares: Share[]): Promise<unknown> => runShares({ core, command, request, call, runHere }, shares)
      const route = (): Promise<unknown> => run(sharesOf(core, command, input))
      value = await (name === 'spawn' ? inTurn(input, () => placeSpawn(core, input, call, run) ?? route()) : route())
    }
    // The caller's next spawn goes by its copy of this board.
    if (relayed && name === 'spawn') core.clients.publish()
  } catch (error) {
    if (error instanceof UsageError) kind = 'usage'
    failures.push(messageOf(error))
  }
  // An error of the file system may hide this cause.
  const problem = failures.length > 0 && whyUnwritable(core.home)
  if (problem) failures.push(problem)
  done.abort('the call is over')
  return { value, notes: [...notes], failure: failures.length > 0 ? { kind, message: failures.join('\n') } : null }
}
