import { readdirSync } from 'node:fs'
import { procFile, processesOf } from '../test/support/fleet'
import type { Sandbox } from '../test/support/sandbox'

const sum = (figures: number[]): number => figures.reduce((total, figure) => total + figure, 0)

/** The background core and the pty host. */
export function headless(sandbox: Sandbox): number[] {
  const pids = ['core.cjs', 'pty-host.cjs'].flatMap((entry) => processesOf(sandbox, entry))
  if (pids.length !== 2) throw new Error(`Found ${pids.length} processes, not a core and a host.`)
  return pids
}

/** Their summed PSS. A git that the core ran a moment ago has none. */
export function megabytes(pids: number[]): number {
  return sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0))) / 1024
}

/** Of all their threads, and of the children that they have waited for. */
export function processorMs(pids: number[]): number {
  const ofThreads = (pid: number): number[] =>
    readdirSync(`/proc/${pid}/task`).map((task) => parseInt(procFile(pid, `task/${task}/schedstat`)) / 1e6)
  // Fields 16 and 17, in ticks of 10 ms.
  const ofChildren = (pid: number): number[] =>
    (procFile(pid, 'stat').split(') ').at(-1) ?? '')
      .split(' ')
      .slice(13, 15)
      .map((ticks) => Number(ticks) * 10)
  return sum([...pids.flatMap(ofThreads), ...pids.flatMap(ofChildren)])
}
