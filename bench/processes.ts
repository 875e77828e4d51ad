import { readdirSync, readlinkSync } from 'node:fs'
import { procFile, processesOf } from '../test/support/fleet'
import type { Sandbox } from '../test/support/sandbox'

export const sum = (figures: number[]): number => figures.reduce((total, figure) => total + figure, 0)

/** The background core and the pty host. */
export function headless(sandbox: Sandbox): number[] {
  const pids = ['core.cjs', 'pty-host.cjs'].flatMap((entry) => processesOf(sandbox, entry))
  if (pids.length !== 2) throw new Error(`Found ${pids.length} processes, not a core and a host.`)
  return pids
}

/** The app's own processes and the pty host, by what each does. What they run, such as git, is left out. */
export function windowed(sandbox: Sandbox, app: number): Record<string, number[]> {
  const helpers = treeOf(app).filter((pid) => procFile(pid, 'cmdline').includes('--type='))
  // A forked helper may keep the command line of its parent, but only a page has this thread.
  const pages = helpers.filter((pid) =>
    readdirSync(`/proc/${pid}/task`).some((task) => procFile(pid, `task/${task}/comm`) === 'Compositor\n'),
  )
  return {
    'main and core': [app],
    page: pages,
    "Electron's helpers": helpers.filter((pid) => !pages.includes(pid)),
    'pty host': processesOf(sandbox, 'pty-host.cjs'),
  }
}

export function treeOf(root: number): number[] {
  const all = readdirSync('/proc').map(Number).filter(Boolean)
  const children = Map.groupBy(all, (pid) => Number(statFields(pid)[1]))
  const tree = (pid: number): number[] => [pid, ...(children.get(pid) ?? []).flatMap(tree)]
  return tree(root)
}

/** From the third on, since the second may hold spaces. */
const statFields = (pid: number): string[] => (procFile(pid, 'stat').split(') ').at(-1) ?? '').split(' ')

/** What each of their file descriptors is open on. */
export function openFiles(pids: number[]): string[] {
  return pids.flatMap((pid) =>
    readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
      try {
        return readlinkSync(`/proc/${pid}/fd/${fd}`)
      } catch {
        return []
      }
    }),
  )
}

/** Their summed PSS. A git that the core ran a moment ago has none. */
export function megabytes(pids: number[], field: 'Pss' | 'Pss_Anon' = 'Pss'): number {
  return (
    sum(
      pids.map((pid) => Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0)),
    ) / 1024
  )
}

/** Of all their threads, and of the children that they have waited for. */
export function processorMs(pids: number[]): number {
  const ofThreads = (pid: number): number[] =>
    readdirSync(`/proc/${pid}/task`).map((task) => parseInt(procFile(pid, `task/${task}/schedstat`)) / 1e6)
  // Fields 16 and 17, in ticks of 10 ms.
  const ofChildren = (pid: number): number[] =>
    statFields(pid)
      .slice(13, 15)
      .map((ticks) => Number(ticks) * 10)
  return sum([...pids.flatMap(ofThreads), ...pids.flatMap(ofChildren)])
}
