import { createHash } from 'node:crypto'
import { stripVTControlCharacters } from 'node:util'

const MAX_LENGTH = 20_000
// What differs between two runs that fail alike. Counts stay, since fewer failures are progress.
const INCIDENTAL = [
  /\d{4}-\d\d-\d\d[T _][\d:._-]+Z?|\b\d\d?:\d\d(:\d\d)?([.,]\d+)?/,
  /\b\d+([.,]\d+)? ?(ns|µs|us|ms|s|secs?|seconds?|min|[kMG]i?B)\b|duration_ms:? [\d.]+/,
  /\b0x[\da-f]+\b|\b[\da-f]{7,}(-[\da-f]{4,})*\b/,
  /:\d+(:\d+)?\b|\(\d+,\d+\)|\b(line|pid|seed|port)[ :=]+\d+|^\s*\d+ \|/,
  /\/(tmp|var\/folders)\/[^\s'"]*/,
]
const ANY_INCIDENTAL = new RegExp(INCIDENTAL.map(({ source }) => source).join('|'), 'gim')

/** The end of a command's output, without times, addresses and line numbers. */
export function essenceOfFailure(output: string): string {
  return stripVTControlCharacters(output.slice(-MAX_LENGTH))
    .replace(ANY_INCIDENTAL, '#')
    .replace(/[ \t]+/g, ' ')
    .trim()
}

export function shortDigest(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, 11)
}
