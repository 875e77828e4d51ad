import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Agent } from '../agents/agent'
import type { Connection } from '../github/connection'
import { forgeOf, pushTarget } from '../github/remotes'
import { listProjects } from '../projects/project'
import { readText } from '../system/files'
import { sharedFolder } from '../worktrees/registration'
import { pollHost, type Hosted, type PollContext } from './poll'

// While something is expected, polls come this many times as often.
const QUICKENING = 6
// How long after a push its PR, checks and reviews are expected, in slow polls.
const EXPECTED_FOR_POLLS = 3
// At the usual pace that is 1,440 of the user's 5,000 an hour, which gh and the agents need too.
const POINTS_A_QUICK_POLL = 4
// Below this, Muster spreads a third of what is left over the rest of the hour.
const LOW_BUDGET = 2000
const HOUR_MS = 3_600_000
const LONGEST_BACK_OFF_MS = 300_000
// Changes come in bursts, as in a spawn of many.
const GATHER_MS = 500
// A timer stands still while the computer sleeps, so a long wait is checked against the clock.
const LONGEST_TIMER_MS = 15_000
const FOREIGN_FOR_MS = 900_000

/** Decides when GitHub is asked. */
export class Poller {
  private readonly hosted = new Map<string, Hosted & { shared: string | null }>()
  private readonly seen = new WeakMap<Agent, string>()
  /** When each host was found to have no token and no sign of being GitHub, such as a GitLab. */
  private readonly foreign = new Map<string, number>()
  private running: Promise<void> | null = null
  private next: Promise<void> | null = null
  private timer: NodeJS.Timeout | undefined
  private readonly firsts: (() => Promise<void>)[] = []
  private hasPolled = false
  /** Nothing is due before `start`. */
  private dueAt = 0
  /** Set by the last poll's cost and failures. Only the user may ask sooner. */
  private notBefore = 0
  private failures = 0
  private pushedAt = 0
  private isOutdated = false

  constructor(
    private readonly context: PollContext,
    private readonly afterPoll: () => Promise<void>,
  ) {}

  start(): void {
    this.dueAt = Infinity
    this.soon()
  }

  /** Resolves after a poll that begins no sooner than this call. `first` acts on it before Muster does. */
  refresh(first?: () => Promise<void>): Promise<void> {
    if (first) this.firsts.push(first)
    this.foreign.clear()
    return this.pollNext()
  }

  private pollNext(): Promise<void> {
    if (!this.running) return (this.running = this.poll().finally(() => (this.running = null)))
    return (this.next ??= this.running.then(() => {
      this.next = null
      return this.pollNext()
    }))
  }

  /** Polls only if this core has yet to, is late, or knows that something has changed and may ask. */
  async catchUp(): Promise<void> {
    const isDue = Date.now() >= (this.isOutdated ? this.notBefore : this.dueAt)
    if (isDue) await this.pollNext()
    else if (!this.hasPolled) await this.running
  }

  /** What failed says nothing about a new project or login. */
  reconfigured(): void {
    this.foreign.clear()
    if (this.failures > 0) this.notBefore = 0
    this.soon()
  }

  soon(): void {
    this.isOutdated = true
    if (!this.running) this.schedule(Date.now() + GATHER_MS)
  }

  /** A push, another branch and the end of a turn each call for a look. */
  notice(agent: Agent): void {
    const pushedAt = this.lastPushOf(agent)
    const sign = JSON.stringify([agent.branch, pushedAt, agent.knowledge.turns.findLast(({ to }) => to)?.to])
    if (!this.hosted.has(agent.record.project ?? '') || sign === this.seen.get(agent)) return
    this.seen.set(agent, sign)
    this.pushedAt = Math.max(this.pushedAt, pushedAt)
    this.soon()
  }

  /** A push moves the branch that tracks the remote's. A push of the `known` commit is no news. */
  lastPushOf({ record, branch }: Agent, known?: string): number {
    const { forge, shared } = this.hosted.get(record.project ?? '') ?? {}
    const remote = forge && branch && pushTarget(forge, branch).remote
    if (!shared || !remote) return 0
    try {
      const ref = join(shared, 'refs/remotes', remote, branch)
      if (known && readText(ref)?.trim() === known) return 0
      return statSync(ref, { throwIfNoEntry: false })?.mtimeMs ?? 0
    } catch {
      return 0
    }
  }

  private schedule(wanted: number): void {
    const dueAt = Math.max(wanted, this.notBefore)
    if (dueAt >= this.dueAt) return
    this.dueAt = dueAt
    this.setTimer()
  }

  /** The wait is counted down as well, since the clock may be set back. */
  private setTimer(leftMs = this.dueAt - Date.now()): void {
    clearTimeout(this.timer)
    const ring = (): void => {
      const restMs = Math.min(leftMs - LONGEST_TIMER_MS, this.dueAt - Date.now())
      if (restMs > 0) this.setTimer(restMs)
      else void this.pollNext()
    }
    this.timer = setTimeout(ring, Math.min(Math.max(0, leftMs), LONGEST_TIMER_MS))
  }

  private async poll(): Promise<void> {
    const { config, pulls } = this.context
    clearTimeout(this.timer)
    this.dueAt = Infinity
    this.isOutdated = false
    const slowMs = config.current.github.pollEvery * 1000
    const steps = [() => this.readAll(slowMs / QUICKENING), ...this.firsts.splice(0), this.afterPoll]
    for (const step of steps) await step().catch(console.error)
    this.hasPolled = true
    const isExpecting =
      Date.now() - this.pushedAt < EXPECTED_FOR_POLLS * slowMs ||
      [...pulls.tracked.values()].some(({ pull, headAt, changedAt }) => {
        const isRunning =
          pull.conflicts === null || pull.inQueue || pull.checks.some(({ outcome }) => outcome === 'pending')
        // A check that nothing will ever finish must not keep the pace up.
        const isAlive = isRunning && Date.now() - changedAt < HOUR_MS
        return pull.state === 'open' && (isAlive || Date.now() - headAt < EXPECTED_FOR_POLLS * slowMs)
      })
    this.schedule(Date.now() + (this.isOutdated ? 0 : isExpecting ? slowMs / QUICKENING : slowMs))
  }

  private async readAll(quickMs: number): Promise<void> {
    const { config, fleet, pulls, services } = this.context
    const projects = config.current.github.enabled ? listProjects(config.current) : []
    const forges = await Promise.all(projects.map((project) => forgeOf(project).catch(() => null)))
    this.hosted.clear()
    for (const [place, project] of projects.entries()) {
      const forge = forges[place]
      if (forge && Date.now() - (this.foreign.get(forge.host) ?? 0) > FOREIGN_FOR_MS)
        this.hosted.set(project.name, { project, forge, shared: sharedFolder(project.path) })
    }
    const all = [...this.hosted.values()]
    const hosts = new Set(all.map(({ forge }) => forge.host))
    await Promise.all(
      fleet.all.flatMap((agent) => (this.hosted.has(agent.record.project ?? '') ? agent.refresh() : [])),
    )
    // This poll sees all that has happened so far.
    this.isOutdated = false
    const hadAny = pulls.hosts.size > 0
    for (const [id, { project }] of pulls.tracked) if (!this.hosted.has(project)) pulls.tracked.delete(id)
    for (const host of pulls.hosts.keys()) if (!hosts.has(host)) pulls.hosts.delete(host)
    const outcomes = await Promise.all(
      [...hosts].map(async (host) => {
        const api = services.github(host)
        const spent = api.spent
        const isRead = await pollHost(
          this.context,
          host,
          all.filter(({ forge }) => forge.host === host),
        )
        if (!pulls.hosts.has(host)) this.foreign.set(host, Date.now())
        const { budget, pausedUntil } = api.connection
        return { isRead, pace: paceAfter(api.spent - spent, budget, quickMs), pausedUntil }
      }),
    )
    const working = outcomes.filter(({ isRead }) => isRead)
    this.failures = working.length > 0 || hosts.size === 0 ? 0 : this.failures + 1
    const backOff = this.failures && Math.min(quickMs * 2 ** (this.failures - 1), LONGEST_BACK_OFF_MS)
    const pausedUntil = Math.min(...outcomes.map((each) => each.pausedUntil))
    this.notBefore =
      hosts.size > 0 && pausedUntil > Date.now()
        ? pausedUntil
        : Date.now() + Math.max(backOff, ...working.map(({ pace }) => pace))
    if (hadAny || pulls.hosts.size > 0) pulls.save()
  }
}

/** How long to rest after spending these points. A low budget never asks for a rest beyond its renewal. */
export function paceAfter(points: number, budget: Connection['budget'], quickMs: number): number {
  const share = budget && budget.remaining < LOW_BUDGET ? Math.min(1, (3 * points) / Math.max(1, budget.remaining)) : 0
  const thrifty = share * ((budget?.resetAt ?? 0) - Date.now())
  return Math.min(HOUR_MS, Math.max((points * quickMs) / POINTS_A_QUICK_POLL, thrifty || 0))
}
