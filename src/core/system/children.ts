import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { listFolder } from './files'
import { identityOf, waitForEnd } from './process-tree'
import { launches, signal } from './run'

/** A child that yields has no group of its own. */
function signalWithGroup(pid: number, name: NodeJS.Signals): void {
  for (const target of [-pid, pid]) signal(target, name)
}

/** The programs that this core runs for itself. Each has a file, by which the next core finds it if this one dies. */
export class Children {
  private readonly pids = new Set<number>()
  private readonly folder: string

  constructor(home: string) {
    this.folder = join(home, 'children')
  }

  get areRunning(): boolean {
    return this.pids.size > 0
  }

  /** Ends those of earlier cores. Resolves once their gits are gone, which hold locks and change worktrees. */
  async takeOver(): Promise<void> {
    const left = listFolder(this.folder)
    launches.on('start', (pid, file, ended) => void this.follow(pid, file, ended).catch(console.error))
    const ending = left.map((name) => ({ name, ended: this.endLeftover(name).catch(console.error) }))
    await Promise.all(ending.flatMap(({ name, ended }) => (name.endsWith('.git') ? [ended] : [])))
  }

  /** For the moment before the core exits, when nobody can take their end for a result. */
  abandon(): void {
    // An interactive shell ignores SIGTERM.
    for (const name of ['SIGHUP', 'SIGTERM'] as const) for (const pid of this.pids) signalWithGroup(pid, name)
  }

  private async follow(pid: number, file: string, ended: Promise<unknown>): Promise<void> {
    this.pids.add(pid)
    const over = ended.then(() => this.pids.delete(pid))
    const identity = identityOf(pid)
    if (!identity) return
    const path = join(this.folder, `${identity}.${file === 'git' ? 'git' : 'other'}`)
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    writeFileSync(path, '')
    await over
    rmSync(path, { force: true })
  }

  private async endLeftover(name: string): Promise<void> {
    const pid = Number.parseInt(name)
    // Most finish by themselves, which is safer than to be cut off.
    for (const force of ['SIGTERM', 'SIGKILL'] as const) {
      const isAlive = (): boolean => name.startsWith(`${identityOf(pid)}.`)
      if (isAlive()) await waitForEnd([pid])
      if (isAlive()) signalWithGroup(pid, force)
    }
    rmSync(join(this.folder, name), { force: true })
  }
}
