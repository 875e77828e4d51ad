/** Text from git and agents must not reach the terminal as escape sequences. */
export function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, ' ')
}

export function print(text: string): void {
  // A reader such as `head` may leave early.
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => process.exit())
  if (text) process.stdout.write(`${text}\n`)
}

export function complain(text: string): void {
  process.stderr.write(`${harmless(text)}\n`)
}
