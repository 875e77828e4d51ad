import { spawn } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { getPriority, setPriority } from 'node:os'
import type { Environment } from '../../shared/core-protocol'
import { IS_POSIX } from '../../shared/node/platform'

export interface RunOptions {
  cwd: string
  env: Environment
  input?: string
  timeoutMs?: number
  /** Ends it and all that it started. */
  signal?: AbortSignal
  /** Its output is closed once it has printed more characters than this. */
  maxOutput?: number
  /** Only this many characters from the end of its output are kept. */
  keepLast?: number
  /** For heavy work, which must not take the processor from the user's typing. */
  yields?: boolean
}

export interface Ran {
  /** Null when a signal or the time limit ended it. */
  exit: number | null
  stdout: string
  stderr: string
}

// A daemon that the program started may hold its pipes open for ever.
const PIPE_GRACE_MS = 500

const YIELDING_NICENESS = 19

export const launches = new EventEmitter<{ start: [pid: number, file: string, ended: Promise<unknown>] }>()

/** Runs a program to its end. A session of its own keeps it from prompting on the terminal of `muster serve`. */
export function run(file: string, args: string[], options: RunOptions): Promise<Ran> {
  const { cwd, env, input, timeoutMs, maxOutput = Infinity, yields } = options
  return new Promise((resolve, reject) => {
    // Linux may share the processor out by session, and niceness then counts only within one.
    const child = spawn(file, args, { cwd, env, detached: !yields && IS_POSIX, windowsHide: true })
    if (yields && child.pid) setPriority(child.pid, Math.max(getPriority(), YIELDING_NICENESS))
    if (child.pid) launches.emit('start', child.pid, file, new Promise((ended) => child.once('exit', ended)))
    const ran: Ran = { exit: null, stdout: '', stderr: '' }
    const end = (): void => {
      if (child.pid) signal(-child.pid, 'SIGKILL')
    }
    let timer = timeoutMs ? setTimeout(end, timeoutMs) : undefined
    options.signal?.addEventListener('abort', end)
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      ran.stdout += text
      if (options.keepLast) ran.stdout = ran.stdout.slice(-options.keepLast)
      if (ran.stdout.length > maxOutput) child.stdout.destroy()
    })
    child.stderr.setEncoding('utf8').on('data', (text: string) => (ran.stderr += text))
    child.stdin.on('error', () => {}).end(input)
    child.on('error', (error) => reject(new Error(`Could not run ${file} in ${cwd}: ${error.message}`)))
    child.on('exit', (exit) => {
      ran.exit = exit
      options.signal?.removeEventListener('abort', end)
      clearTimeout(timer)
      timer = setTimeout(() => resolve(ran), PIPE_GRACE_MS)
    })
    child.on('close', () => {
      clearTimeout(timer)
      resolve(ran)
    })
  })
}

/** Signals a process that may have ended already. */
export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name)
  } catch {
    // It has.
  }
}
