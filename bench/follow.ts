import { spawn } from 'node:child_process'
import { on } from 'node:events'
import { createInterface } from 'node:readline'
import type { Sandbox } from '../test/support/sandbox'
import { inTime } from './measure'

/** Gives the time, as `Date.now()`, of the next line that holds the text. */
export type NextLine = (text: string) => Promise<number>

/** Runs a command that never ends by itself for as long as `work` takes. */
export async function following<Value>(
  { env }: Sandbox,
  [file, ...args]: [string, ...string[]],
  work: (nextLine: NextLine) => Promise<Value>,
): Promise<Value> {
  // In a group of its own, so that its children end with it.
  const child = spawn(file, args, { env, stdio: ['ignore', 'pipe', 'inherit'], detached: true })
  const lines = createInterface(child.stdout)
  const nextLine: NextLine = async (text) => {
    for await (const [line] of on(lines, 'line')) if (String(line).includes(text)) break
    return Date.now()
  }
  const stop = (): void => void process.kill(-Number(child.pid))
  process.on('exit', stop)
  try {
    return await work((text) => inTime(`${file} prints "${text}"`, nextLine(text)))
  } finally {
    process.off('exit', stop)
    stop()
  }
}
