import { EventEmitter } from 'node:events'
import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { messageOf } from '../../shared/text'
import type { ConfigFile } from '../config/config-file'
import { programFor } from '../programs/registry'
import { listFolder, parseJson, readText } from '../system/files'
import { Agent } from './agent'
import { FactLog } from './fact-log'
import { agentRecord, type AgentRecord } from './record'

/** The agents of a home, one folder each. `change` also announces one that has come or gone. */
export class Fleet extends EventEmitter<{ change: [Agent] }> {
  readonly problems: string[] = []
  private readonly agents = new Map<string, Agent>()
  private readonly folder: string

  constructor(
    home: string,
    private readonly config: ConfigFile,
  ) {
    super()
    this.setMaxListeners(0)
    this.folder = join(home, 'agents')
  }

  /** In order of creation. */
  get all(): Agent[] {
    return [...this.agents.values()].sort(
      (a, b) => a.record.createdAt - b.record.createdAt || a.record.port - b.record.port,
    )
  }

  find(name: string): Agent | undefined {
    return this.agents.get(name.toLowerCase())
  }

  get(name: string): Agent {
    const agent = this.find(name)
    if (!agent) throw new Error(`There is no agent "${name}". "muster status" lists them.`)
    return agent
  }

  /** A damaged folder costs that agent at most, and is left as it is. */
  load(): void {
    for (const name of listFolder(this.folder).filter((entry) => !entry.startsWith('.'))) {
      const folder = join(this.folder, name)
      try {
        const log = new FactLog(folder)
        const stored = parseJson(agentRecord, readText(join(folder, 'agent.json')))
        const record = stored ?? log.record
        if (!record) throw new Error('its agent.json is damaged, or from a newer Muster')
        if (!stored && log.knowledge.everStarted)
          this.problems.push(`${join(folder, 'agent.json')} is damaged. Its copy in facts.jsonl is in use.`)
        this.admit(folder, record, log)
      } catch (error) {
        this.problems.push(`The agent in ${folder} is left out: ${messageOf(error)}. Its worktree is untouched.`)
      }
    }
  }

  /** The agent exists, on disk too, once this returns. `saved` settles when it would also survive a power cut. */
  create(record: AgentRecord): { agent: Agent; saved: Promise<void> } {
    const folder = join(this.folder, record.name)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const log = new FactLog(folder)
    log.begin(record)
    const saved = writeFileAtomic(join(folder, 'agent.json'), `${JSON.stringify(record, null, 2)}\n`)
    return { agent: this.admit(folder, record, log), saved }
  }

  /** Removes an agent in which nothing has run. */
  discard(agent: Agent): void {
    agent.close()
    rmSync(agent.folder, { recursive: true, force: true })
    this.agents.delete(agent.name.toLowerCase())
    this.emit('change', agent)
  }

  private admit(folder: string, record: AgentRecord, log: FactLog): Agent {
    const agent = new Agent(folder, record, log, programFor(this.config.current, record), this.config, (changed) =>
      this.emit('change', changed),
    )
    this.agents.set(record.name.toLowerCase(), agent)
    this.emit('change', agent)
    return agent
  }
}
