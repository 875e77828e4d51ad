import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { withoutMarkers } from '../../shared/node/processes'
import { IS_LINUX, IS_POSIX } from '../../shared/node/platform'
import { listFolder } from './files'
import { run, signal } from './run'

// Time for a program to flush its transcript, and then for what it started to clean up.
const GRACE_MS = 2000
const POLL_MS = 10
const EXEC_POLLS = 30
// USER_HZ, which is the same on every architecture that Node runs on.
const TICKS_PER_SECOND = 100

interface Process {
  pid: number
  parent: number
  session: number
  cpuSeconds: number
  /** The memory that is its own, and would be freed if it ended. */
  bytes(): number
}

/** Null for a process that has ended, even if nothing has reaped it. */
function linuxProcess(pid: number): (Process & { startTick?: string }) | null {
  const stat = readProc(pid, 'stat')
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  const [state, parent, , session] = fields
  if (!state || state === 'Z') return null
  // User and system time, its own and that of the children that it has waited for.
  const cpuSeconds = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND
  const bytes = (): number => 1024 * Number(/^RssAnon:\s*(\d+)/m.exec(readProc(pid, 'status'))?.[1] ?? 0)
  return { pid, parent: Number(parent), session: Number(session), cpuSeconds, bytes, startTick: fields[19] }
}

let bootId: string | undefined

/** Begins with the pid, and is never that of another process. Null once it has ended, and off Linux. */
export function identityOf(pid: number): string | null {
  const startTick = linuxProcess(pid)?.startTick
  return startTick ? `${pid}-${startTick}-${(bootId ??= readProc('sys', 'kernel/random/boot_id').trim())}` : null
}

function readProc(pid: number | 'sys', file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8')
  } catch {
    return ''
  }
}

export async function listProcesses(): Promise<Process[]> {
  if (!IS_POSIX) return []
  if (IS_LINUX) {
    return listFolder('/proc').flatMap((entry) => (Number(entry) ? (linuxProcess(Number(entry)) ?? []) : []))
  }
  const { stdout } = await run('ps', ['-A', '-o', 'pid=,ppid=,pgid=,rss=,time='], {
    cwd: '/',
    env: withoutMarkers(process.env),
  })
  return stdout
    .trim()
    .split('\n')
    .map((line) => {
      const fields = line.trim().split(/ +/)
      const [pid = 0, parent = 0, session = 0, kilobytes = 0] = fields.map(Number)
      const cpuSeconds = (fields[4] ?? '').split(':').reduce((sum, part) => 60 * sum + Number(part), 0)
      return { pid, parent, session, cpuSeconds, bytes: () => 1024 * kilobytes }
    })
}

/** By pid. Only Linux shows them. */
export async function processEnvironments(): Promise<[number, string[]][]> {
  return (await listProcesses()).map(({ pid }) => [pid, environmentOf(pid)])
}

/** Programs run tools in sessions of their own, and keep their MCP servers in the terminal's. */
export async function hasBackgroundProcesses(
  root: number | null,
  isOurs: (environment: string[]) => boolean,
): Promise<boolean> {
  const others = (await listProcesses()).filter(({ session }) => session !== root)
  return others.some(({ pid, parent }) => parent === root || isOurs(environmentOf(pid)))
}

function environmentOf(pid: number): string[] {
  return readProc(pid, 'environ').split('\0')
}

/** In the middle of an exec a process shows neither its arguments nor its environment. A kernel thread never does. */
async function environmentAfterExec({ pid, session }: Process): Promise<string[]> {
  for (let poll = 0; IS_LINUX && session !== 0 && poll < EXEC_POLLS; poll++) {
    const environment = environmentOf(pid)
    if (environment.length > 1) return environment
    if (readProc(pid, 'cmdline') || !isAlive(pid)) break
    await sleep(POLL_MS)
  }
  return environmentOf(pid)
}

function isAlive(pid: number): boolean {
  if (IS_LINUX) return linuxProcess(pid) !== null
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

async function signalAndWait(pids: number[], name: NodeJS.Signals): Promise<void> {
  for (const pid of pids.filter(isAlive)) signal(pid, name)
  await waitForEnd(pids)
}

/** Gives up after the time of grace. */
export async function waitForEnd(pids: number[]): Promise<void> {
  const deadline = performance.now() + GRACE_MS
  while (pids.some(isAlive) && performance.now() < deadline) await sleep(POLL_MS)
}

/**
 * Ends terminals' processes and all that they started, politely and then by force. A daemon has left its parent and
 * session, so on Linux it is found by its environment, through `isOurs`.
 */
export async function endProcessTrees(roots: number[], isOurs: (environment: string[]) => boolean): Promise<void> {
  const found = new Set(roots)
  const gather = async (): Promise<number[]> => {
    const others = (await listProcesses()).filter(({ pid }) => pid !== process.pid)
    const alive = new Set(others.map(({ pid }) => pid))
    await Promise.all(
      others.map(async (each) => {
        if (roots.includes(each.session) || isOurs(await environmentAfterExec(each))) found.add(each.pid)
      }),
    )
    for (const ancestor of found) for (const { pid, parent } of others) if (parent === ancestor) found.add(pid)
    return IS_POSIX ? [...found.intersection(alive)] : roots
  }
  await gather()
  await signalAndWait(roots, IS_POSIX ? 'SIGHUP' : 'SIGTERM')
  for (const name of ['SIGTERM', 'SIGKILL'] as const) {
    const left = await gather()
    if (left.length === 0) return
    await signalAndWait(left, name)
  }
}
