import { join } from 'node:path'
import { z } from 'zod'
import { MERGE_METHODS, type HostStatus } from '../../shared/pulls'
import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import { pull } from '../github/pull'
import { remark } from '../github/remarks'
import { parseJson, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { activeLinks, currentLink } from './links'

const tracked = z.object({
  project: z.string(),
  pull,
  remarks: z.array(remark),
  /** How the PR stood when they were read. */
  remarkStamp: z.string(),
  /** The keys of its failed checks that fail on the base too. */
  failingOnBase: z.array(z.string()),
  /** When the poll began that last read it whole. */
  readAt: z.number(),
  isStale: z.boolean(),
  /** When its head was first seen, and when that, its checks or its comments last changed. */
  headAt: z.number(),
  changedAt: z.number(),
  /** The head with which it left the merge queue unmerged. */
  dequeued: z.string().nullable().default(null),
  /** The user has asked for this commit to be merged once it can be. */
  pin: z.object({ commit: z.string(), method: z.enum(MERGE_METHODS) }).nullable(),
})
export type Tracked = z.output<typeof tracked>

const stored = z.object({
  format: z.literal(1),
  pulls: z.array(tracked),
  checkedAt: z.record(z.string(), z.string().nullable()),
})

/** What was last read of each PR. pulls.json keeps it, so that there is something to show while offline. */
export class Pulls {
  readonly tracked = new Map<string, Tracked>()
  readonly hosts = new Map<string, HostStatus>()
  /** The head of each PR as the CLI last showed it to the user. */
  readonly shown = new Map<string, string>()
  private readonly path: string

  constructor(
    home: string,
    private readonly fleet: Fleet,
  ) {
    this.path = join(home, 'pulls.json')
  }

  load(): void {
    const { pulls = [], checkedAt = {} } = parseJson(stored, readText(this.path)) ?? {}
    for (const each of pulls) this.tracked.set(each.pull.id, { ...each, isStale: true })
    for (const [host, at] of Object.entries(checkedAt))
      this.hosts.set(host, { host, projects: [], checkedAt: at, problem: null, needsToken: false })
  }

  save(): void {
    const checkedAt = Object.fromEntries([...this.hosts].map(([host, status]) => [host, status.checkedAt]))
    const content: z.input<typeof stored> = { format: 1, pulls: [...this.tracked.values()], checkedAt }
    replaceFile(this.path, `${JSON.stringify(content)}\n`, { mode: 0o600, fsync: false })
  }

  /** The one agent that answers for each PR: the newest that is on its branch, else the one that left it behind. */
  owners(): Map<string, Agent> {
    const { all } = this.fleet
    const pairs = (links: (agent: Agent) => { id: string }[]): [string, Agent][] =>
      all.flatMap((agent) => links(agent).map(({ id }): [string, Agent] => [id, agent]))
    return new Map([...pairs(activeLinks), ...pairs((agent) => [currentLink(agent) ?? []].flat())])
  }

  /** By an agent's name, a URL or a number. */
  find(name: string): Tracked | undefined {
    const agent = this.fleet.find(name)
    if (agent) return this.tracked.get(currentLink(agent)?.id ?? '')
    const found = [...this.tracked.values()].filter(({ pull }) => namesPull(name, pull))
    if (found.length > 1)
      throw new Error(`${name} could be ${found.map((each) => each.pull.url).join(' or ')}. Give the URL.`)
    return found[0]
  }
}

/** Whether the text is its number, or the URL of one of its pages. */
export function namesPull(text: string, { url, number }: { url: string; number: number }): boolean {
  return [url.toLowerCase(), `#${number}`, `${number}`].includes(
    text.toLowerCase().replace(/(\/pull\/\d+)[/?#].*/, '$1'),
  )
}
