import { oneLine } from '../../shared/text'
import type { Fact } from '../attention/facts'
import { essenceOfFailure, shortDigest } from './fingerprint'

// `npm test | tail` ends with status 0 whatever the tests do.
const REPORTS_FAILURE =
  /^\W*(?:FAIL(?:ED)?\b|not ok |npm (?:ERR!|error) )|\b[1-9]\d* (?:failed|failing)\b|\berror(?: TS\d+|\[E\d+\]):/m

export function reportsFailure(output: string): boolean {
  return REPORTS_FAILURE.test(output.slice(-5000))
}

export function ranFact(at: number, id: string, command: string): Fact {
  return { kind: 'acted', at, id, subject: oneLine(command, 100), from: null, to: shortDigest(command.trim()) }
}

/** `from` is empty when a whole file is written. */
export function editFact(at: number, id: string, path: string, from: string, to: string): Fact {
  return { kind: 'acted', at, id, subject: oneLine(path), from: from && shortDigest(from), to: to && shortDigest(to) }
}

export function outcomeFact(at: number, id: string, failure: string | null): Fact {
  return { kind: 'outcome', at, id, failure: failure === null ? null : shortDigest(essenceOfFailure(failure)) }
}
