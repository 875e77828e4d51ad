import { z } from 'zod'
import { dayOf, type Tokens } from '../../shared/cost'
import { tokenCounts, type Fact, type FactOf } from '../attention/facts'
import type { Config } from '../config/schema'

/** The messages that share a day, a model, a subagent and a task. */
export const shareSchema = z.object({
  day: z.string(),
  model: z.string(),
  subagent: z.string().optional(),
  task: z.string().optional(),
  tokens: tokenCounts,
  cacheWriteHour: z.number(),
  /** Null when neither the price list nor the program knows. */
  usd: z.number().nullable(),
})
export type Share = z.output<typeof shareSchema>
export type Prices = Config['prices']

type Usage = Pick<FactOf<'usage'>, 'tokens' | 'cacheWriteHour' | 'usd'>

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

export function addTokens(a: Tokens, b: Tokens, sign = 1): Tokens {
  return {
    input: a.input + sign * b.input,
    output: a.output + sign * b.output,
    cacheRead: a.cacheRead + sign * b.cacheRead,
    cacheWrite: a.cacheWrite + sign * b.cacheWrite,
  }
}

/** The user's own prices come first, and apply to the past too. */
export function usdOf({ model, tokens, cacheWriteHour, usd }: Share, prices: Prices): number | null {
  const own = Object.hasOwn(prices, model) && prices[model]
  if (!own) return usd
  const { input, output, cacheRead = input, cacheWrite = input, cacheWriteHour: hour = cacheWrite } = own
  const cached =
    tokens.cacheRead * cacheRead + (tokens.cacheWrite - cacheWriteHour) * cacheWrite + cacheWriteHour * hour
  return (tokens.input * input + tokens.output * output + cached) / 1e6
}

/** Of the shares that have a price. */
export function knownUsd(shares: Share[], prices: Prices): number {
  return shares.reduce((sum, share) => sum + (usdOf(share, prices) ?? 0), 0)
}

/** Null for no use, and for any with no price. */
export function totalUsd(shares: Share[], prices: Prices): number | null {
  const isKnown = shares.length > 0 && shares.every((share) => usdOf(share, prices) !== null)
  return isKnown ? Number(knownUsd(shares, prices).toFixed(6)) : null
}

/** The usual ratios between Anthropic's prices. They only divide up a total that the program has reported. */
function weightOf({ tokens, cacheWriteHour = 0 }: Omit<Usage, 'usd'>): number {
  return tokens.input + 5 * tokens.output + 0.1 * tokens.cacheRead + 1.25 * tokens.cacheWrite + 0.75 * cacheWriteHour
}

/** What one agent has used. */
export class Spending {
  tokens: Tokens | null = null
  /** Changes whenever `shares` may. */
  revision = 0
  /** By id, because transcripts repeat a message's usage. */
  private readonly messages = new Map<string, Usage & { share: Share }>()
  private readonly byKey = new Map<string, Share>()
  private readonly tasks: { at: number; id: string }[] = []
  private report: FactOf<'spent'> | null = null
  private reportedUsd = 0
  /** The messages that the last report does not cover, and when each came. */
  private readonly sinceReport = new Map<string, number>()
  private cached: Share[] | null = null

  has(message: string): boolean {
    return this.messages.has(message)
  }

  /**
   * What the program reports beyond the list prices goes to the models that have none, and sets their rate from then on.
   * If all have one, it is spread over them: it paid for requests that no transcript holds, such as a compaction.
   */
  get shares(): Share[] {
    if (this.cached) return this.cached
    const all = [...this.byKey.values()]
    const later = [...this.sinceReport.keys()].flatMap((id) => this.messages.get(id) ?? [])
    const covered = (amount: (part: Share | Usage) => number): number =>
      all.reduce((sum, part) => sum + amount(part), 0) - later.reduce((sum, part) => sum + amount(part), 0)
    const rest = this.reportedUsd - covered(({ usd }) => usd ?? 0)
    const weight = covered((part) => (typeof part.usd === 'number' ? 0 : weightOf(part)))
    const rate = rest > 1e-9 && weight >= 1 ? rest / weight : null
    const listed = knownUsd(all, {})
    const markup = rest > 1e-9 && rate === null && listed > 0 ? 1 + rest / listed : 1
    return (this.cached = all.map((share) => ({
      ...share,
      usd: share.usd === null ? rate && rate * weightOf(share) : share.usd * markup,
    })))
  }

  learn(fact: Fact): void {
    if (fact.kind === 'prompt' && fact.reaction?.task) this.tasks.push({ at: fact.at, id: fact.reaction.task })
    if (fact.kind === 'usage') this.count(fact)
    else if (fact.kind === 'spent') this.takeReport(fact)
    else return
    this.cached = null
    this.revision++
  }

  private count({ id, at, model, subagent, tokens, cacheWriteHour, usd }: FactOf<'usage'>): void {
    const earlier = this.messages.get(id)
    // A fork may copy a reply as it stood before its end.
    if (earlier && earlier.tokens.output > tokens.output) return
    const about = { day: dayOf(at), model, subagent, task: this.tasks.findLast((task) => task.at <= at)?.id }
    const key = JSON.stringify([about, usd === undefined])
    const empty = { ...about, tokens: NO_TOKENS, cacheWriteHour: 0, usd: usd === undefined ? null : 0 }
    const share = earlier?.share ?? this.byKey.get(key) ?? empty
    if (!earlier) this.byKey.set(key, share)
    const more = addTokens(tokens, earlier?.tokens ?? NO_TOKENS, -1)
    share.tokens = addTokens(share.tokens, more)
    share.cacheWriteHour += (cacheWriteHour ?? 0) - (earlier?.cacheWriteHour ?? 0)
    if (share.usd !== null) share.usd += (usd ?? 0) - (earlier?.usd ?? 0)
    this.tokens = addTokens(this.tokens ?? NO_TOKENS, more)
    this.messages.set(id, { tokens, cacheWriteHour, usd, share })
    if (this.report && at > this.report.at) this.sinceReport.set(id, at)
  }

  /** Only growth counts: a total starts again after a crash, and a fork brings along one that has been counted. */
  private takeReport(report: FactOf<'spent'>): void {
    const brought = this.report || this.messages.size === 0 ? report.usd : 0
    const before = this.report?.conversation === report.conversation ? this.report.usd : brought
    this.reportedUsd += Math.max(0, report.usd - before)
    this.report = report
    for (const [id, at] of this.sinceReport) if (at <= report.at) this.sinceReport.delete(id)
  }
}
