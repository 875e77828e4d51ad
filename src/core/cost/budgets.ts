import { dayOf, WARN_AT } from '../../shared/cost'
import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import type { ConfigFile } from '../config/config-file'
import { hold } from '../prompts/hold'
import type { Account, Accounts } from './accounts'
import { hasReached, nameOf, overrunOf, turnsUsedUp, type Limit } from './limits'
import { knownUsd, usdOf } from './spending'

// A program's own figure trails its transcript.
const REPORT_WITHIN_MS = 5000
// Timers stand still while the computer sleeps, so one that is set for midnight would come late.
const NEW_DAY_WITHIN_MS = 60_000
const CARRY_ON =
  'You were interrupted at a limit that has now been raised. Carry on, and restart any subagent that was stopped.'

/** The spend of today, under the empty name, and of each project. */
type Totals = Map<string, number>

/** Decides who is over a limit, and logs that as a fact, which all else goes by. */
export class Budgets {
  private readonly reviewed = new WeakMap<Agent, string>()
  private archived: { key: string; totals: Totals } | null = null
  private timer: NodeJS.Timeout | undefined
  private isReviewing = false

  constructor(
    private readonly fleet: Fleet,
    private readonly config: ConfigFile,
    private readonly accounts: Accounts,
  ) {}

  /** The budgets of the day and of projects. */
  shared(): Limit[] {
    const { budgets, projects } = this.config.current
    const today = dayOf(Date.now())
    const daily =
      budgets.day && budgets.raised?.date === today ? Math.max(budgets.raised.usd, budgets.day) : budgets.day
    const limits = Object.entries(projects).flatMap(([project, { budget: limit = budgets.project }]): Limit[] =>
      limit ? [{ scope: 'project', project, limit, spent: 0 }] : [],
    )
    if (daily) limits.unshift({ scope: 'day', limit: daily, spent: 0 })
    if (limits.length === 0) return []
    const key = `${today} ${this.accounts.revision} ${this.config.revision}`
    if (this.archived?.key !== key) this.archived = { key, totals: this.add(new Map(), this.accounts.closed, today) }
    const live = this.fleet.all.map(({ record, knowledge }) => ({ ...record, shares: knowledge.spending.shares }))
    const totals = this.add(new Map(this.archived.totals), live, today)
    return limits.map((limit) => ({ ...limit, spent: totals.get(limit.project ?? '') ?? 0 }))
  }

  /** The budgets that an agent spends from. */
  of(agent: Agent, shared = this.shared()): Limit[] {
    const own = shared.filter(({ project }) => !project || project === agent.record.project)
    const spent = knownUsd(agent.knowledge.spending.shares, this.config.current.prices)
    return agent.budget === null ? own : [{ scope: 'agent', limit: agent.budget, spent }, ...own]
  }

  /** Reviews at once if what has changed in this agent can matter. */
  notice(agent: Agent): void {
    if (this.reviewed.get(agent) !== stampOf(agent, this.accounts)) this.review()
  }

  review(): void {
    // Its own facts announce changes.
    if (this.isReviewing) return
    this.isReviewing = true
    try {
      const { all } = this.fleet
      const shared = this.shared()
      const due = all.map((agent) => this.judge(agent, all, this.of(agent, shared)))
      const dueAt = Math.min(new Date().setHours(24, 0, 0, 0), ...due)
      const atMost = this.config.current.budgets.day ? NEW_DAY_WITHIN_MS : Infinity
      clearTimeout(this.timer)
      this.timer = setTimeout(() => this.review(), Math.min(Math.max(0, dueAt - Date.now()), atMost)).unref()
    } finally {
      this.isReviewing = false
    }
  }

  private add(totals: Totals, accounts: Pick<Account, 'project' | 'shares'>[], today: string): Totals {
    const add = (key: string, shares: Account['shares']): void =>
      void totals.set(key, (totals.get(key) ?? 0) + knownUsd(shares, this.config.current.prices))
    for (const { project, shares } of accounts) {
      if (project) add(project, shares)
      add(
        '',
        shares.filter(({ day }) => day === today),
      )
    }
    return totals
  }

  /** Returns when the clock alone calls for another look. */
  private judge(agent: Agent, all: Agent[], limits: Limit[]): number {
    const sharers = ({ scope, project }: Limit): Agent[] =>
      scope === 'day' || project ? all.filter(({ record }) => !project || record.project === project) : [agent]
    // One agent speaks for a shared budget: the one that spent last.
    const speaksFor = (limit: Limit): boolean =>
      sharers(limit).reduce((a, b) => (usedAt(b) > usedAt(a) ? b : a)) === agent
    const reached = limits.find((limit) => hasReached(limit)) ?? turnsUsedUp(agent)
    if (reached) halt(agent, reached, speaksFor(reached))
    else release(agent)
    for (const limit of reached ? [] : limits.filter((each) => hasReached(each, WARN_AT) && speaksFor(each))) {
      const cause = `${nameOf(limit)} ${limit.scope === 'day' ? dayOf(Date.now()) : ''}`
      if (!sharers(limit).some(({ knowledge }) => knowledge.handled.has(cause)))
        warn(agent, cause, `${Math.floor((100 * limit.spent) / limit.limit + 1e-6)}% of ${nameOf(limit)} is used`)
    }
    const dueAt = limits.length > 0 ? this.checkMeasure(agent, limits) : Infinity
    this.reviewed.set(agent, stampOf(agent, this.accounts))
    return dueAt
  }

  private checkMeasure(agent: Agent, limits: Limit[]): number {
    const { program, knowledge, record } = agent
    // A dev server under the day's budget is no cause for a call.
    if (!program.readTranscript && !program.readHook && limits[0]?.scope === 'agent')
      warn(agent, 'unmeasured', `it cannot be measured, since ${record.program} reports no tokens`)
    const unpriced = knowledge.spending.shares.find((share) => usdOf(share, this.config.current.prices) === null)
    if (!unpriced) return Infinity
    if (program.readStatusLine) {
      // No status line is drawn behind a dialog.
      const freeSince = agent.assess().state === 'blocked' ? Date.now() : (knowledge.latest.status?.at ?? 0)
      const dueAt = Math.max(knowledge.unpricedSince, freeSince) + REPORT_WITHIN_MS
      if (Date.now() < dueAt) return dueAt
    }
    const { model } = unpriced
    warn(
      agent,
      `unpriced ${model}`,
      `it cannot be measured, since ${model} has no price. Add one to "prices" in config.yaml`,
    )
    return Infinity
  }
}

const usedAt = ({ knowledge }: Agent): number => knowledge.latest.usage?.at ?? 0

function stampOf({ record, knowledge: { spending, roundTrips, latest, prompts } }: Agent, accounts: Accounts): string {
  const activity = (latest.limit?.over ?? record.role?.maxTurns) && [
    latest.status?.state,
    prompts.inStage('held').length,
  ]
  return [accounts.revision, spending.revision, roundTrips, latest.budget?.usd, activity].join()
}

function warn(agent: Agent, cause: string, text: string): void {
  if (!agent.knowledge.handled.has(cause)) agent.add({ kind: 'warning', at: Date.now(), cause, text })
}

/** A shared budget holds all its agents, but calls the user only to those that it keeps from something. */
function halt(agent: Agent, limit: Limit, speaksForIt: boolean): void {
  const { latest, prompts } = agent.knowledge
  const before = latest.limit?.over ? latest.limit : undefined
  const isHindered = agent.assess().state === 'working' || prompts.inStage('held').length > 0
  const asks = speaksForIt || isHindered || before?.asks === true
  const text = `${nameOf(limit)} is used up`
  const at = before?.text === text ? before.at : Date.now()
  agent.add({ kind: 'limit', at, over: overrunOf(limit), asks, text })
}

function release(agent: Agent): void {
  const { latest, prompts, sinceUser } = agent.knowledge
  const { limit, braked, received } = latest
  if (!limit?.over) return
  const id = `carry on ${limit.at}`
  // A prompt of the user's has taken the place of the turn that was cut.
  if (braked && braked.at > (received?.at ?? 0) && !prompts.get(id)) {
    const reaction = sinceUser.reaction && { ...sinceUser.reaction, causes: [] }
    hold(agent, id, { text: CARRY_ON, from: 'Muster', reaction })
  }
  agent.add({ kind: 'limit', at: Date.now(), over: null, asks: false, text: '' })
}
