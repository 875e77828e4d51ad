/** The call itself is wrong, as opposed to a right call that failed. */
export class UsageError extends Error {}

/** For `catch`: a file that is not there counts as `null`. Any other fault is thrown on. */
export function nullIfMissing(error: unknown): null {
  const { code } = error as NodeJS.ErrnoException
  if (code === 'ENOENT' || code === 'ENOTDIR') return null
  throw error
}
