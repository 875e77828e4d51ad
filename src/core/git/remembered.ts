import { statSync } from 'node:fs'

const answers = new Map<string, { stamp: string; answer: Promise<unknown> }>()

/**
 * Asks git again only when one of the files that the answer comes from has changed. Inside the app, starting any
 * process takes 5 ms, which is a tenth of a spawn.
 */
export async function remembered<Answer>(
  question: unknown[],
  files: string[],
  ask: () => Promise<Answer>,
): Promise<Answer> {
  const key = JSON.stringify(question)
  // git replaces these files rather than writes to them, so a change gives a new inode too.
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }))
  const stamp = stats.map((stat) => `${stat?.ino} ${stat?.ctimeMs} ${stat?.size}`).join()
  const known = answers.get(key)
  if (known?.stamp === stamp) return known.answer as Promise<Answer>
  // Those who ask meanwhile share it.
  const answer = ask()
  answers.set(key, { stamp, answer })
  answer.catch(() => answers.delete(key))
  return answer
}
