import { hostname } from 'node:os'
import type { Request } from '../../shared/core-protocol'
import { LOCAL, onHost, splitName } from '../../shared/remote'
import { messageOf } from '../../shared/text'
import type { Call, Command } from '../commands/command'
import type { Core } from '../core'
import { UsageError } from '../errors'
import { listProjects } from '../projects/project'
import { namesPull } from '../pulls/pulls'
import { claimsBeyond } from './claims'
import { qualifyAdvice } from './names'
import { pullsEverywhere } from './pulls'
import type { Remote } from './remote'

export type Input = Record<string, unknown>

/** What one machine does of a call. */
export interface Share {
  host: string
  input: Input
}

const NAME_FIELDS = ['agent', 'project', 'terminal', 'other', 'follow', 'from', 'pr']
const LIST_FIELDS = ['agents', 'first', 'last']

function namesIn(input: Input, fields: string[]): string[] {
  return fields.flatMap((field) => input[field]).filter((value) => typeof value === 'string')
}

/** Whether a call may concern another machine. */
export function mayLeave({ remotes }: Core, input: Input): boolean {
  const names = namesIn(input, [...NAME_FIELDS, ...LIST_FIELDS])
  return remotes.all.length > 0 || input.host !== undefined || names.some((name) => splitName(name).host)
}

/** A PR's URL or number belongs to the host that follows it. */
function hostOfPull(core: Core, pr: string): string | null {
  const fitting = pullsEverywhere(core).filter((pull) => namesPull(pr, pull))
  const hosts = new Set(fitting.map(({ project }) => splitName(project).host))
  if (hosts.size > 1) throw new Error(`${pr} could be ${fitting.map(({ url }) => url).join(' or ')}. Give the URL.`)
  return [...hosts][0] ?? null
}

/** The machines that have a project of this name, this one first. */
export function hostsWith({ config, remotes }: Core, project: string): string[] {
  const names = [...listProjects(config.current), ...remotes.each('projects')].map(({ name }) => splitName(name))
  return names.flatMap(({ own, host }) => (own.toLowerCase() === project.toLowerCase() ? (host ?? LOCAL) : []))
}

/** Divides a call by the hosts in its names. With none to go by, it is for this machine or, if it says so, for all. */
export function sharesOf(core: Core, command: Command, { host: given, ...input }: Input): Share[] {
  const pinned = typeof given === 'string' ? given.toLowerCase() : null
  const hostOf = (name: string): string =>
    splitName(name).host ?? pinned ?? (name === input.pr ? hostOfPull(core, name) : null) ?? LOCAL
  const [singles, listed] = [namesIn(input, NAME_FIELDS), namesIn(input, LIST_FIELDS)]
  const named = [...new Set([pinned ?? [], singles.map(hostOf), listed.map(hostOf)].flat())]
  if (named.length > 1 && (pinned ?? singles[0]))
    throw new UsageError(
      `This call is for one machine, but names ${named.join(' and ')}. Write each name as name@host.`,
    )
  const all = [LOCAL, ...core.remotes.all.map(({ name }) => name)]
  const isForAll = typeof command.hosts === 'object'
  // One spawn may have spread a project's agents over several machines.
  const spread =
    isForAll && typeof input.project === 'string' && listed.length === 0 ? hostsWith(core, input.project) : []
  const hosts = [spread, named].find(({ length }) => length > 0) ?? (isForAll ? all : [LOCAL])
  return hosts.map((host) => ({
    host,
    input: Object.fromEntries(
      Object.entries(input).map(([field, value]) => {
        if (NAME_FIELDS.includes(field) && typeof value === 'string') return [field, splitName(value).own]
        if (!LIST_FIELDS.includes(field) || !Array.isArray(value)) return [field, value]
        return [
          field,
          (Map.groupBy(namesIn(input, [field]), hostOf).get(host) ?? []).map((name) => splitName(name).own),
        ]
      }),
    ),
  }))
}

interface Routing {
  core: Core
  command: Command
  request: Request
  call: Call
  runHere(input: Input): Promise<unknown>
}

/** Runs the shares side by side, and joins their lists. One host's failure costs only its own share. */
export async function runShares(routing: Routing, shares: Share[]): Promise<unknown> {
  const { core, command, call } = routing
  const remotes = shares.map(({ host }) => (host === LOCAL ? null : core.remotes.get(host)))
  const runs = shares.map(({ input }, index) => {
    const remote = remotes[index]
    if (!remote) return routing.runHere(input)
    const isNamed = namesIn(input, shares.length > 1 ? LIST_FIELDS : [...NAME_FIELDS, ...LIST_FIELDS]).length > 0
    const isOneOfMany = typeof command.hosts === 'object' && (command.readOnly ?? !isNamed)
    return isOneOfMany ? relayIfPrompt(routing, remote, input, isNamed) : relay(routing, remote, input)
  })
  if (runs.length === 1) return runs[0]
  // "wait" is over as soon as one part of it cannot be met.
  if (command.readOnly && !command.hosts) return (await Promise.all(runs)).flat()
  const values = await Promise.all(runs.map((run) => run.catch((error: unknown) => call.fail(messageOf(error)))))
  const items = values.flatMap((value) => value ?? [])
  return (typeof command.hosts === 'object' && command.hosts.join?.(items)) || items
}

/** For a call to the whole fleet, which no slow host may hold up. */
async function relayIfPrompt(routing: Routing, remote: Remote, input: Input, isNamed: boolean): Promise<unknown> {
  const { command, call } = routing
  const isPrompt = remote.isPrompt()
  // A question goes out beside the ping, so a good link costs one round trip.
  const early = command.readOnly && remote.isConnected ? relay(routing, remote, input) : null
  if (await Promise.race([isPrompt, ...(early ? [early.then(() => true)] : [])]))
    return early ?? relay(routing, remote, input)
  const everyHost = typeof command.hosts === 'object' ? command.hosts : {}
  const known = everyHost.known?.(remote.mirror.unlinked)
  if (!(command.readOnly ?? everyHost.onlyLists?.(input))) throw new Error(`${remote.outage} Nothing was sent to it.`)
  if (isNamed && !known) throw new Error(remote.outage)
  call.note(remote.outage)
  const wanted = namesIn(input, LIST_FIELDS).map((name) => onHost(name, remote.name).toLowerCase())
  return (known ?? []).filter(
    (item) => !isNamed || ('name' in item && wanted.includes(String(item.name).toLowerCase())),
  )
}

async function relay({ core, command, request, call }: Routing, remote: Remote, input: Input): Promise<unknown> {
  // Neither the caller's environment nor its tokens leave this machine.
  const caller = {
    agent: call.role === 'agent' && call.agent ? onHost(call.agent, hostname()) : null,
    mcp: call.role === 'manager',
    shell: null,
  }
  const claims = input.project === undefined ? [] : claimsBeyond(core, remote.name)
  const relayed = { ...request, ...caller, input, relayed: { host: remote.name, claims } }
  const { value, notes, failure } = await remote.call(relayed, command.readOnly ?? false, call.within(undefined))
  const said = (text: string): string => `${remote.name}: ${qualifyAdvice(text, remote.name)}`
  for (const note of notes) call.note(said(note))
  if (failure?.kind === 'usage') throw new UsageError(said(failure.message))
  if (failure && value === null) throw new Error(said(failure.message))
  if (failure) call.fail(said(failure.message))
  return value
}
