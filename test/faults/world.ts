import { spawn } from 'node:child_process'
import { join } from 'node:path'
import type { AgentView, Delivery } from '../../src/shared/agent'
import { CoreClient } from '../../src/shared/node/core-client'
import type { TaskView } from '../../src/shared/teams'
import type { App } from '../support/app'
import { APP_ROOT } from '../support/paths'
import type { Sandbox } from '../support/sandbox'
import { BYSTANDERS } from './bystanders'

/** A live fleet, and all that its user has done and been told. */
export class World {
  /** By agent: the files that were written, each of which holds its own name, and the last commit. */
  readonly work = new Map<string, { files: string[]; head?: string }>()
  /** By text. `isReported` once the sender or the user has been told that it may not have arrived. */
  readonly prompts = new Map<string, { agent: string; delivery: Delivery; isReported: boolean }>()
  /** Where a command that succeeded has said that an agent is. */
  readonly places = new Map<string, 'fleet' | 'archive'>()
  /** The agents whose program was a victim, and so may have exited. */
  readonly shot = new Set<string>()
  /** By agent: the process that this fault and its commands must leave running. */
  spared = new Map<string, number>()
  /** What a team's agent has tried to hand off, by its text. */
  readonly handoffs = new Map<string, { task: string; stage: string; commit: string; isAccepted: boolean }>()
  /** The commands that have not been answered yet. */
  readonly underWay = new Set<{ command: string }>()
  /** The processes of each app that was killed. */
  readonly doomed: number[] = []
  app: App | null = null
  tasks: TaskView[] = []
  fleet: AgentView[] = []
  archived: string[] = []
  private client: CoreClient | null = null

  constructor(
    readonly sandbox: Sandbox,
    readonly repo: string,
  ) {}

  /** Those that random commands go to. */
  get loners(): AgentView[] {
    return this.fleet.filter(({ name, team }) => !team && !BYSTANDERS.includes(name))
  }

  /** Calls as the CLI does, without its start-up, so that a fault meets the command. */
  async call<Value = AgentView[]>(command: string, input: object, agent: string | null = null): Promise<Value> {
    const { musterHome: home, env } = this.sandbox
    const core = [join(APP_ROOT, 'out/main/core.cjs')]
    this.client ??= new CoreClient({
      home,
      startCore: () => spawn(process.execPath, core, { cwd: home, env, stdio: 'inherit' }).unref(),
    })
    const request = { command, input, agent, shell: { cwd: home, env } }
    this.underWay.add(request)
    const { value, failure } = await this.client.call(request).finally(() => this.underWay.delete(request))
    if (failure) throw new Error(`${command}: ${failure.message}`)
    return value as Value
  }

  /** The calls under way are not sent again. */
  hangUp(): void {
    this.client?.close()
    this.client = null
  }

  async look(): Promise<void> {
    this.fleet = await this.call('status', {})
    this.tasks = await this.call<TaskView[]>('tasks', {})
    this.archived = (await this.call<{ name: string }[]>('archive list', {})).map(({ name }) => name)
  }
}
