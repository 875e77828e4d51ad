import type { AgentRecord } from '../agents/record'
import type { Knowledge } from '../attention/knowledge'

const IS_LIMIT =
  /usage limit|(hit|reached) your [\w -]{0,20}limit|(hour|weekly|session) limit reached|limit will reset/i
// When it does not say how long, Muster tries again after this.
const USUAL_WAIT_MS = 900_000
const UNIT_MS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 }
const DAY_MS = 86_400_000
const CLOCK =
  /(?:\b([A-Z][a-z]{2})[a-z]* (\d\d?)(?:st|nd|rd|th)?,?(?: \d{4},?)?(?: at)? )?\b(\d\d?)(?::(\d\d))? ?([AaPp])[Mm]\b(?: \(([\w/+-]+)\))?/

/** When a provider's usage limit ends, if that is what this error is. */
export function limitEndsAt(error: string, at: number): number | null {
  if (!IS_LIMIT.test(error)) return null
  const epoch = /\|(\d{10})\b/.exec(error)?.[1]
  if (epoch) return Number(epoch) * 1000
  const [, day, time] = /(\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(error) ?? []
  if (day) return Date.parse(`${day}T${time}Z`)
  const spans = [...(/\bin (\d.*)/.exec(error)?.[1] ?? '').matchAll(/(\d+) ?([dhms])/g)]
  if (spans.length > 0)
    return spans.reduce((end, [, amount, unit = '']) => end + Number(amount) * (UNIT_MS[unit] ?? 0), at)
  return clockTime(error, at) ?? at + USUAL_WAIT_MS
}

/** The next moment at which the clock reads so, in the zone that the text names or else the local one. */
function clockTime(text: string, at: number): number | null {
  const [, month, day, hour, minute = 0, half = '', timeZone] = CLOCK.exec(text) ?? []
  if (!hour) return null
  try {
    const wall = (time: number): number =>
      Date.parse(`${new Date(time).toLocaleString('sv', { timeZone }).replace(' ', 'T')}Z`)
    const now = wall(at)
    const year = new Date(now).getUTCFullYear()
    const dates = month
      ? [year, year + 1].map((each) => Date.parse(`${month} ${day} ${each} UTC`))
      : [0, DAY_MS].map((later) => now - (now % DAY_MS) + later)
    const sinceMidnight = (((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0)) * 60 + Number(minute)) * 60_000
    // The seconds are left out, so the minute that has begun still counts, and ends the limit only once it is over.
    const end = dates.map((date) => date + sinceMidnight + 60_000).find((each) => each > now)
    return end === undefined ? null : end - (wall(at + end - now) - (at + end - now))
  } catch {
    // An unknown zone.
    return null
  }
}

/** For an agent whose last turn met a limit. */
export function limitOf({ knowledge }: { knowledge: Knowledge }): { at: number; until: number } | null {
  const { turn, status, slept, exited } = knowledge.latest
  if (status?.state === 'working' || status?.state === 'done' || slept || exited) return null
  // The transcript has the whole text, and the report comes sooner.
  const recorded = turn?.phase === 'failed' && turn.at >= (knowledge.turns.at(-1)?.from ?? 0) ? turn : null
  const failure = recorded ?? (status?.state === 'error' ? status : null)
  const until = failure && limitEndsAt(failure.text, failure.at)
  return failure && until ? { at: failure.at, until } : null
}

export function accountOf({ record }: { record: AgentRecord }): string {
  return `${record.program} ${record.configFolder}`
}
