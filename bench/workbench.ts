import { appendFileSync, existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentView } from '../src/shared/agent'
import { launchApp, type App } from '../test/support/app'
import { cleaningUp } from '../test/support/cleaning-up'
import { createSandbox, outputOf, writeFiles, type Sandbox } from '../test/support/sandbox'
import { time, until } from './measure'
import { history, HISTORY_TITLE } from './transcripts'

export const BASELINE = join(import.meta.dirname, 'baseline.sh')
export const STAND_IN = join(import.meta.dirname, 'stand-in.sh')
/** Claude Code writes a turn's records this long after it reports the turn's end. */
export const TRANSCRIPT_LAG_MS = 90

const REPOSITORY_FILES = 2000
const UNTRACKED = {
  '.env': 'PORT=3000\n',
  '.venv/pyvenv.cfg': 'home = /usr/bin\n',
  '.claude/settings.local.json': '{}\n',
  'CLAUDE.local.md': 'Be brief.\n',
}

/** Gives `measure` a Muster with the project `shop`, and the baseline with a repository just like it. */
export async function onWorkbench<Figures>(measure: (workbench: Workbench) => Promise<Figures>): Promise<Figures> {
  const workbench = new Workbench(await createSandbox({ desktop: true }))
  const { sandbox } = workbench
  const close = async (): Promise<void> => {
    await sandbox.run(BASELINE, ['stop'])
    await sandbox.dispose()
  }
  return cleaningUp(close, async () => {
    await workbench.baseline('start')
    await sandbox.json('project', 'add', workbench.repo, '--trust')
    return measure(workbench)
  })
}

export class Workbench {
  readonly repo: string
  readonly baselineRepo: string

  constructor(readonly sandbox: Sandbox) {
    sandbox.env.BASELINE = sandbox.folder('baseline', { 'empty.cjs': '' })
    sandbox.env.TRANSCRIPT_LAG_SECONDS = String(TRANSCRIPT_LAG_MS / 1000)
    sandbox.configure({ programs: { claude: { command: STAND_IN } } })
    this.repo = this.createRepo('shop')
    this.baselineRepo = this.createRepo('baseline/repo')
  }

  /** For the agents that start from now on. None of them is queued for the load that the others cause. */
  useProgram(program: 'claude' | 'stand-in', config = {}): void {
    this.sandbox.configure({
      projects: { shop: { path: this.repo, trust: true, permissionMode: 'manual' } },
      capacity: { maxLoad: 1000 },
      ...(program === 'stand-in' && { programs: { claude: { command: STAND_IN } } }),
      ...config,
    })
  }

  async baseline(...args: string[]): Promise<string> {
    return outputOf(await this.sandbox.run(BASELINE, args))
  }

  /** Ends the background core first, so that the one inside the app answers from the start. */
  async openWindow(): Promise<App> {
    await this.sandbox.json('stop')
    const ours = process.listenerCount('SIGINT')
    const app = await launchApp(this.sandbox)
    // On Ctrl+C, Playwright would end this process before the workbench is cleared away.
    for (const listener of process.listeners('SIGINT').slice(ours)) process.off('SIGINT', listener)
    return app
  }

  timeEmptyScript(): Promise<number> {
    return time(async () => outputOf(await this.sandbox.run(process.execPath, ['baseline/empty.cjs'])))
  }

  /** Starts that many stand-ins on each side, and returns Muster's once both sides show their whole history. */
  async startFleets({ agents, megabytes }: { agents: number; megabytes: number }): Promise<AgentView[]> {
    const spawned = await this.sandbox.json('spawn', 'shop', '--count', String(agents))
    await this.untilIdle(spawned)
    await this.baseline('spawn', String(agents), STAND_IN)
    await until('every agent has a transcript', () => this.transcripts().length === 2 * agents)
    const text = history(megabytes)
    for (const transcript of this.transcripts()) appendFileSync(transcript, text)
    let fleet: AgentView[] = []
    await until('Muster has read the transcripts', async () => {
      fleet = await this.sandbox.json('status')
      return fleet.every(({ summary }) => summary === HISTORY_TITLE)
    })
    await this.flushDisk()
    return fleet
  }

  untilIdle(agents: AgentView[]): Promise<AgentView[]> {
    return this.sandbox.json('wait', ...agents.map(({ name }) => name), '--state', 'idle', '--timeout', '120')
  }

  /** So that no side pays for what was written before its turn. */
  async flushDisk(): Promise<void> {
    outputOf(await this.sandbox.run('sync', ['--file-system', this.sandbox.root]))
  }

  transcripts(): string[] {
    const folder = join(this.sandbox.home, '.claude', 'projects')
    const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : []
    return names.filter((name) => name.endsWith('.jsonl')).map((name) => join(folder, name))
  }

  private createRepo(name: string): string {
    const files = Array.from({ length: REPOSITORY_FILES }, (_, index) => [
      `src/part-${index % 50}/file-${index}.js`,
      `export const value = ${index}\n`.repeat(40),
    ])
    const repo = this.sandbox.repo(name, { files: Object.fromEntries(files) })
    // As in a clone.
    this.sandbox.git(repo, 'repack', '-adq')
    writeFiles(repo, UNTRACKED)
    return repo
  }
}

/** A spawn counts only if it left nothing queued. */
export function assertRunning(agents: Pick<AgentView, 'pid'>[], count: number): void {
  const running = agents.filter(({ pid }) => pid !== null).length
  if (running !== count) throw new Error(`${running} of ${count} agents are running.`)
}

export function signal(pid: number | null | undefined, name: NodeJS.Signals): void {
  // To `kill`, 0 means this whole process group.
  if (!pid) throw new Error('The agent has no process.')
  process.kill(pid, name)
}
