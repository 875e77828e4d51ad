import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import { listShelves } from '../archive/entry'
import { Tail } from '../system/tail'
import { shareSchema } from './spending'

const accountSchema = z.object({
  format: z.literal(1),
  name: z.string(),
  createdAt: z.number(),
  project: z.string().nullable(),
  team: z.string().optional(),
  summary: z.string(),
  isEstimate: z.boolean(),
  shares: z.array(shareSchema),
  /** What each is called, by its id. */
  subagents: z.record(z.string(), z.string()),
  merges: z.array(z.object({ id: z.string(), name: z.string(), at: z.number() })),
})
/** All that reports and budgets need of one agent. */
export type Account = z.output<typeof accountSchema>

const keyOf = ({ name, createdAt }: Pick<Account, 'name' | 'createdAt'>): string => `${name} ${createdAt}`

export function accountOf({ record, knowledge }: Agent): Account {
  const { name, createdAt, project, team } = record
  const { quota, ticket, title } = knowledge.latest
  const merged = [...knowledge.pulls.values()].filter(({ state }) => state === 'merged')
  return {
    format: 1,
    name,
    createdAt,
    project,
    team: team?.name,
    summary: (ticket?.title ?? title?.text ?? knowledge.firstPrompt ?? '').slice(0, 120),
    isEstimate: quota !== undefined,
    shares: knowledge.spending.shares,
    subagents: Object.fromEntries(
      [...knowledge.subagents].map(([id, { type, text }]) => [id, [type ?? id, text ?? []].flat().join(': ')]),
    ),
    merges: [
      ...merged.map(({ id, number, at }) => ({ id, name: `${project} #${number}`, at })),
      ...knowledge.landings.map(({ head, branch, at }) => ({ id: head, name: `${project} ${branch}`, at })),
    ],
  }
}

/** Keeps one line in costs.jsonl for each agent that leaves, so that no archived log has to be read again. */
export class Accounts {
  /** Changes whenever `closed` may. */
  revision = 0
  private readonly path: string
  private loaded: Map<string, Account> | null = null

  constructor(
    private readonly home: string,
    private readonly fleet: Fleet,
  ) {
    this.path = join(home, 'costs.jsonl')
    const present = new WeakSet<Agent>()
    fleet.on('change', (agent) => {
      const isPresent = fleet.has(agent)
      if (isPresent === present.has(agent)) return
      present[isPresent ? 'add' : 'delete'](agent)
      this.revision++
      if (!isPresent && agent.knowledge.everStarted) this.close(() => agent)
    })
  }

  /** Of the agents that have left, and have not been restored. */
  get closed(): Account[] {
    const live = new Set(this.fleet.all.map(({ record }) => keyOf(record)))
    return [...(this.loaded ?? this.load())].flatMap(([key, account]) => (live.has(key) ? [] : account))
  }

  private load(): Map<string, Account> {
    const loaded = (this.loaded = new Map<string, Account>())
    for (const account of new Tail(this.path).records(accountSchema)) loaded.set(keyOf(account), account)
    // A crash may have come between an agent's move and its line.
    const names = new Set([...loaded.values()].map(({ name }) => name))
    for (const shelf of listShelves(this.home))
      if (!names.has(shelf.name)) this.close(() => this.fleet.read(shelf.agent))
    return loaded
  }

  /** A damaged folder or a full disk must fail neither a kill nor a report. */
  private close(agent: () => Agent): void {
    try {
      const account = accountOf(agent())
      this.loaded?.set(keyOf(account), account)
      // The line feed in front parts it from a line that was cut short.
      appendFileSync(this.path, `\n${JSON.stringify(account)}\n`, { mode: 0o600 })
    } catch (error) {
      console.error(error)
    }
  }
}
