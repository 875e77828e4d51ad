import { closestMatch } from 'leven'

/** The call itself is wrong, as opposed to a right call that failed. */
export class UsageError extends Error {}

/** For `catch`: a file that is not there counts as `null`. Any other fault is thrown on. */
export function nullIfMissing(error: unknown): null {
  const { code } = error as NodeJS.ErrnoException
  if (code === 'ENOENT' || code === 'ENOTDIR') return null
  throw error
}

/** For the end of a sentence that says that a name is unknown. Empty when none is close. */
export function didYouMean(name: string, known: string[]): string {
  const lowered = known.map((each) => each.toLowerCase())
  const match = closestMatch(name.toLowerCase(), lowered, { maxDistance: 2 })
  return match ? ` Did you mean ${known[lowered.indexOf(match)]}?` : ''
}
