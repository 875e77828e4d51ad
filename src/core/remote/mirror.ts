import { mkdirSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { AgentView } from '../../shared/agent'
import { applyUpdate, EMPTY_BOARD } from '../../shared/board'
import { onHost } from '../../shared/remote'
import { parseJson, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { qualify, qualifyAdvice } from './names'
import { remoteBoard, remoteUpdate, type RemoteBoard } from './schemas'

const SAVE_EVERY_MS = 10_000

const saved = z.object({ format: z.literal(1), heardAt: z.number(), board: remoteBoard })

/** What a host last said of its board. It is kept on disk, so a restart without a link still shows its agents. */
export class Mirror {
  heardAt = 0
  /** In that host's own names. */
  private own: RemoteBoard = EMPTY_BOARD
  /** What has not changed keeps its identity. */
  private readonly marked = new WeakMap<object, unknown>()
  private fresh: RemoteBoard | null = null
  private stale: RemoteBoard | null = null
  private saving: NodeJS.Timeout | undefined
  private readonly path: string

  constructor(
    home: string,
    private readonly host: string,
  ) {
    this.path = join(home, 'hosts', `${host}.json`)
    const { heardAt = 0, board = EMPTY_BOARD } = parseJson(saved, readText(this.path)) ?? {}
    ;[this.heardAt, this.own] = [heardAt, board]
  }

  /** Throws for a message of another shape. */
  apply(message: unknown): void {
    this.own = applyUpdate({ ...EMPTY_BOARD, ...this.own }, remoteUpdate.parse(message))
    this.fresh = this.stale = null
    this.saving ??= setTimeout(() => this.save(), SAVE_EVERY_MS)
  }

  get live(): RemoteBoard {
    const { host, own } = this
    const mark = <Item extends object>(items: Item[]): Item[] =>
      items.map((item) => {
        if (!this.marked.has(item)) this.marked.set(item, qualify(item, host))
        return this.marked.get(item) as Item
      })
    return (this.fresh ??= {
      projects: mark(own.projects),
      agents: mark(own.agents),
      shells: mark(own.shells),
      pulls: mark(own.pulls),
      teams: mark(own.teams),
      conflicts: mark(own.conflicts),
      // A token that is pasted in this window would not reach it.
      hosts: mark(own.hosts).map((each) => ({
        ...each,
        host: onHost(each.host, host),
        problem: each.problem && qualifyAdvice(each.problem, host),
        needsToken: false,
      })),
      queue: own.queue.map((name) => onHost(name, host)),
      problems: own.problems,
    })
  }

  /** Without a link no state is known, and nothing can be decided. */
  get unlinked(): RemoteBoard {
    if (this.stale) return this.stale
    const { live } = this
    const staleSince = new Date(this.heardAt).toISOString()
    const lapse = (agent: AgentView): AgentView => ({
      ...agent,
      state: 'unknown',
      attention: [],
      dialog: null,
      request: null,
      snoozed: null,
      step: null,
      subagents: [],
      warnings: [...agent.warnings, `It was ${agent.state} when ${this.host} was last heard from, at ${staleSince}.`],
    })
    return (this.stale = {
      ...live,
      agents: live.agents.map(lapse),
      pulls: live.pulls.map((pull) => ({ ...pull, staleSince: pull.staleSince ?? staleSince })),
      teams: live.teams.map((team) => ({ ...team, attention: [] })),
      conflicts: [],
      queue: [],
      problems: [],
    })
  }

  save(): void {
    this.stopSaving()
    try {
      mkdirSync(dirname(this.path), { recursive: true })
      const { heardAt, own: board } = this
      replaceFile(this.path, JSON.stringify({ format: 1, heardAt, board }), { fsync: false })
    } catch (error) {
      console.error(error)
    }
  }

  forget(): void {
    this.stopSaving()
    rmSync(this.path, { force: true })
  }

  private stopSaving(): void {
    clearTimeout(this.saving)
    this.saving = undefined
  }
}
