import { randomInt } from 'node:crypto'
import { oneLine } from '../../shared/text'
import type { Line } from './line'
import type { PhoneRecord } from './record'

export const CODE_MINUTES = 10
const GUESSES = 5

export function newCode(now: number): NonNullable<PhoneRecord['code']> {
  return { digits: String(randomInt(1e7, 1e8)), expiresAt: now + CODE_MINUTES * 60_000, guessesLeft: GUESSES }
}

/** Whether this text paired its sender. Only what looks like a code uses up a guess. */
export function tryCode(
  line: Line,
  text: string,
  from: { id: number; first_name: string; username?: string },
): boolean {
  const { record } = line
  const guess = /^(?:\/start )?(\d{8})$/.exec(text)?.[1]
  if (!record.code || !guess || Date.now() > record.code.expiresAt) return false
  const isRight = guess === record.code.digits
  if (isRight) {
    if (record.account?.id !== from.id) record.sent = []
    const name = from.username ? `@${from.username}` : oneLine(from.first_name, 60)
    record.account = { id: from.id, name: `${name} (${from.id})` }
    record.code = null
  } else if (--record.code.guessesLeft <= 0) voidCode(line, `The bot was sent ${GUESSES} wrong codes`)
  line.save()
  return isRight
}

export function expireCode(line: Line): void {
  if (!line.record.code || Date.now() <= line.record.code.expiresAt) return
  voidCode(line, 'The code expired')
  line.save()
}

function voidCode(line: Line, why: string): void {
  line.record.code = null
  if (!line.record.account) line.report('pairing', `${why}, so nothing was paired. Pair again for a new code.`)
}
