import { createHash } from 'node:crypto'
import type { Knowledge } from '../attention/knowledge'
import type { Check } from '../github/checks'
import type { Remark } from '../github/remarks'
import { sameName } from '../github/remotes'
import type { Tracked } from './pulls'

// GitHub's clock is not this computer's.
const CLOCK_SLACK_MS = 2000
// A bot's review is a summary, unless it says that it holds findings that got no thread.
const BOT_FINDINGS = /(Nitpick|Outside diff range|Duplicate) comments \([1-9]/

/** Something that an agent could be asked to deal with. Each of its ids fires once. */
export type Cause = { ids: string[] } & (
  { kind: 'check'; checks: Check[] } | { kind: 'review'; remarks: Remark[] } | { kind: 'conflict' }
)

export interface Listener {
  bots: string[]
  /** When the agent began. */
  since: number
  turns: Knowledge['turns']
}

/** Names a remark with its text as it is now, since its author can edit it after the user has read it. */
export function versionOf({ id, body }: Remark): string {
  return `${id}.${createHash('sha256').update(body).digest('hex').slice(0, 16)}`
}

/** A person can hold a bot's bare name, so the kind of account counts too. */
export function isTrusted({ isBot, author, canWrite }: Remark, bots: string[]): boolean {
  return isBot ? bots.some((bot) => sameName(bot.replace(/\[bot\]$/, ''), author)) : canWrite
}

/** An agent posts as the user. What "the user" wrote during one of its turns is taken to be its own. */
function isOwn({ byViewer, kind, at }: Remark, { turns }: Listener): boolean {
  if (!byViewer || (kind !== 'reply' && kind !== 'comment')) return false
  const isInTurn = turns.some(({ from, to }) => at >= from - CLOCK_SLACK_MS && at <= (to ?? Infinity) + CLOCK_SLACK_MS)
  return isInTurn || at < (turns[0]?.from ?? Infinity)
}

function isFinding(remark: Remark, { pull }: Tracked, listener: Listener): boolean {
  const { id, kind, body, isBot, at } = remark
  if (!body.trim() || isOwn(remark, listener)) return false
  if (kind === 'thread' || pull.objections.some((objection) => objection.id === id)) return true
  // Bots answer each reply, and comment with previews and coverage.
  if (isBot) return kind === 'review' && at >= listener.since && BOT_FINDINGS.test(body)
  return kind === 'reply' || (kind !== 'approval' && at >= listener.since)
}

/** What is wrong with an open PR, and the text that waits for the user's click. `isNew` leaves out what has fired. */
export function causesOf(
  tracked: Tracked,
  listener: Listener,
  isNew: (id: string) => boolean,
): { causes: Cause[]; held: Remark[] } {
  const { pull, remarks, failingOnBase } = tracked
  if (pull.state !== 'open') return { causes: [], held: [] }
  const findings = remarks.filter((remark) => isNew(remark.id) && isFinding(remark, tracked, listener))
  const isAutomatic = (remark: Remark): boolean => remark.kind !== 'comment' && isTrusted(remark, listener.bots)
  const reviews = Map.groupBy(findings.filter(isAutomatic), ({ review, id }) => review ?? id)
  const idOf = ({ key }: Check): string => `check ${pull.id} ${pull.head} ${key}`
  const checks = pull.checks.filter(
    (check) => check.outcome === 'failed' && !failingOnBase.includes(check.key) && isNew(idOf(check)),
  )
  const conflict = `conflict ${pull.id} ${pull.head}`
  const causes: (Cause | false)[] = [
    pull.conflicts === true && isNew(conflict) && { kind: 'conflict', ids: [conflict] },
    checks.length > 0 && { kind: 'check', ids: checks.map(idOf), checks },
    ...[...reviews.values()].map((each): Cause => ({ kind: 'review', ids: each.map(({ id }) => id), remarks: each })),
  ]
  return { causes: causes.filter((cause) => cause !== false), held: findings.filter((remark) => !isAutomatic(remark)) }
}
