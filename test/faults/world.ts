import { spawn } from 'node:child_process'
import { join } from 'node:path'
import type { AgentView, Delivery } from '../../src/shared/agent'
import { CoreClient } from '../../src/shared/node/core-client'
import { APP_ROOT } from '../support/paths'
import type { Sandbox } from '../support/sandbox'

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
  fleet: AgentView[] = []
  archived: string[] = []
  private client: CoreClient | null = null

  constructor(
    readonly sandbox: Sandbox,
    readonly repo: string,
  ) {}

  /** Calls as the CLI does, without its start-up, so that a fault meets the command. */
  async call<Value = AgentView[]>(command: string, input: object): Promise<Value> {
    const { musterHome: home, env } = this.sandbox
    const core = [join(APP_ROOT, 'out/main/core.cjs')]
    this.client ??= new CoreClient({
      home,
      startCore: () => spawn(process.execPath, core, { cwd: home, env, stdio: 'inherit' }).unref(),
    })
    const { value, failure } = await this.client.call({ command, input, agent: null, shell: { cwd: home, env } })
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
    this.archived = (await this.call<{ name: string }[]>('archive list', {})).map(({ name }) => name)
  }
}
