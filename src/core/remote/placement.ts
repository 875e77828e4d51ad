import { mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import { LOCAL, onHost } from '../../shared/remote'
import type { Call } from '../commands/command'
import type { Core } from '../core'
import { parseReference } from '../issues/issue'
import { parseJson, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { hostsWith, type Input, type Share } from './route'

const wish = z.object({
  project: z.string(),
  program: z.string().optional(),
  command: z.array(z.string()).optional(),
  count: z.number().default(1),
  issues: z.array(z.string()).default([]).transform(distinctIssues),
})
const shares = z.array(z.object({ host: z.string(), input: z.record(z.string(), z.unknown()) }))

/** Without those that are given twice, as "7" and "#7", since each machine sees only its own share. */
function distinctIssues(issues: string[]): string[] {
  return [...new Map(issues.map((text) => [JSON.stringify(parseReference(text) ?? text), text])).values()]
}

/** This machine takes what it has room for, and the host with the most room is next. The rest queue on the first. */
async function divide(core: Core, input: Input, hosts: [string, ...string[]], call: Call): Promise<Share[]> {
  const { project, program, command, count, issues } = wish.parse(input)
  const wanted = issues.length || count
  const roomOn = async (host: string): Promise<{ host: string; room: number }> => {
    if (host !== LOCAL && !(await core.remotes.get(host).isPrompt())) return { host, room: 0 }
    const asked = { project: onHost(project, host), program: command?.[0] ?? program, upTo: wanted }
    return {
      host,
      room: z
        .int()
        .catch(0)
        .parse((await call.ask('room', asked, host)).value),
    }
  }
  const here = hosts[0] === LOCAL ? [await roomOn(LOCAL)] : []
  const others = (here[0]?.room ?? 0) >= wanted ? [] : await Promise.all(hosts.slice(here.length).map(roomOn))
  const places = [...here, ...others.sort((a, b) => b.room - a.room)]
  const fallback = places[0]?.host ?? hosts[0]
  // Agents that share a name, or whose issues are yet to be looked up, stay together.
  if (input.name ?? input.label ?? input.assignee)
    return [{ host: places.find(({ room }) => room >= wanted)?.host ?? fallback, input }]
  const turns = places.flatMap(({ host, room }) => Array.from({ length: Math.min(room, wanted) }, () => host))
  const chosen = Array.from({ length: wanted }, (_, index) => turns[index] ?? fallback)
  return [...new Set(chosen)].map((host) => ({
    host,
    input: {
      ...input,
      ...(issues.length > 0
        ? { issues: issues.filter((_, index) => chosen[index] === host) }
        : { count: chosen.filter((each) => each === host).length }),
    },
  }))
}

/** Runs a spawn that names no host where there is room. Null when there is no choice to make. */
export function placeSpawn(
  core: Core,
  input: Input,
  call: Call,
  run: (shares: Share[]) => Promise<unknown>,
): Promise<unknown> | null {
  const [first, ...others] = hostsWith(core, String(input.project))
  const isTied = input.host ?? input.from ?? input.follow ?? input.here
  if (!first || isTied || (first === LOCAL && others.length === 0)) return null
  // A retry after a crash must go where the first try went.
  const path = join(core.home, 'hosts', `${encodeURIComponent(call.id)}.spawn`)
  return (async () => {
    const placed = parseJson(shares, readText(path)) ?? (await divide(core, input, [first, ...others], call))
    mkdirSync(dirname(path), { recursive: true })
    replaceFile(path, JSON.stringify(placed), { fsync: false })
    return run(placed).finally(() => rmSync(path, { force: true }))
  })()
}
