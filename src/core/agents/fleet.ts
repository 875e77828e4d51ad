import { EventEmitter } from 'node:events'
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { splitName } from '../../shared/remote'
import { messageOf } from '../../shared/text'
import { findShelf } from '../archive/entry'
import type { ConfigFile } from '../config/config-file'
import { didYouMean, nullIfMissing } from '../errors'
import { programFor } from '../programs/registry'
import { listFolder, parseJson, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'
import { Turns } from '../system/turns'
import { Agent } from './agent'
import { freePort } from './allocate'
import { FactLog } from './fact-log'
import { agentRecord, type AgentRecord } from './record'

// Flushing one file can make the file system write out every checkout under way, so it waits until after the spawn.
const FLUSH_AFTER_MS = 2000

/** The agents of a home, one folder each. `change` also announces one that has come or gone. */
export class Fleet extends EventEmitter<{ change: [Agent] }> {
  readonly problems: string[] = []
  /** Whatever kills, restores or tidies an agent takes its turn here. */
  readonly turns = new Turns()
  private readonly agents = new Map<string, Agent>()
  private readonly folder: string

  constructor(
    private readonly home: string,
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

  /** False once it is archived or discarded. A restore makes a new `Agent` of the same name. */
  has(agent: Agent): boolean {
    return this.find(agent.name) === agent
  }

  namedOrAll(names: string[]): Agent[] {
    return names.length > 0 ? names.map((name) => this.get(name)) : this.all
  }

  /** The first of a range of ports that no agent has. */
  freePort(): number {
    return freePort(this.all.map(({ record }) => record.port))
  }

  followersOf({ name }: { name: string }): Agent[] {
    return [...this.agents.values()].filter(({ record }) => record.follows?.toLowerCase() === name.toLowerCase())
  }

  get(name: string): Agent {
    const agent = this.find(name)
    if (!agent || agent.isLeaving) throw new Error(this.whyMissing(name))
    return agent
  }

  whyMissing(name: string): string {
    if (splitName(name).host) return `This machine has no agent ${name}, and this command works on no other.`
    const state = this.find(name) ? 'is being archived' : findShelf(this.home, name) && 'is archived'
    return state
      ? `${name} ${state}. "muster restore ${name}" brings it back.`
      : `There is no agent "${name}".${didYouMean(
          name,
          this.all.map((agent) => agent.name),
        )} "muster status" lists them.`
  }

  /** While an agent is being killed, `get` refuses it, so that nothing starts it or speaks to it. */
  setLeaving(agent: Agent, isLeaving: boolean): void {
    agent.isLeaving = isLeaving
    this.emit('change', agent)
  }

  /** A damaged folder costs that agent at most, and is left as it is. */
  load(): void {
    for (const name of listFolder(this.folder).filter((entry) => !entry.startsWith('.'))) {
      const folder = join(this.folder, name)
      try {
        const { record, log, isDamaged } = readFolder(folder)
        if (isDamaged && log.knowledge.everStarted)
          this.problems.push(`${join(folder, 'agent.json')} is damaged. Its copy in facts.jsonl is in use.`)
        if (!log.record)
          this.problems.push(`${join(folder, 'facts.jsonl')} is damaged, so part of the history of ${name} is lost.`)
        this.admit(folder, record, log)
      } catch (error) {
        this.problems.push(`The agent in ${folder} is left out: ${messageOf(error)}. Its worktree is untouched.`)
      }
    }
  }

  /** The agent exists, on disk too, once this returns. A crash or a full disk leaves all of its folder or none. */
  create(record: AgentRecord, ...marks: string[]): Agent {
    const [draft, folder] = [join(this.folder, '.new'), join(this.folder, record.name)]
    rmSync(draft, { recursive: true, force: true })
    mkdirSync(draft, { recursive: true, mode: 0o700 })
    new FactLog(draft).begin(record)
    writeFileSync(join(draft, 'agent.json'), textOf(record))
    for (const mark of marks) writeFileSync(join(draft, mark), '')
    renameSync(draft, folder)
    const log = new FactLog(folder)
    // The log begins with the record. By then the agent may be gone, and then there is nothing to keep.
    setTimeout(() => void log.flush().catch(nullIfMissing), FLUSH_AFTER_MS)
    return this.admit(folder, record, log)
  }

  /** Removes an agent in which nothing has run. */
  discard(agent: Agent): void {
    rmSync(agent.folder, { recursive: true, force: true })
    this.dismiss(agent)
  }

  /** An agent whose folder is elsewhere, to be looked at only. */
  read(folder: string): Agent {
    const { record, log } = readFolder(folder)
    const agent = new Agent(folder, record, log, programFor(this.config.current, record), this.config, () => {})
    agent.close()
    return agent
  }

  moveOut(agent: Agent, to: string): void {
    renameSync(agent.folder, to)
    this.dismiss(agent)
  }

  /** It keeps its ports, unless another agent has them by now. */
  moveIn(from: string, wanted: AgentRecord): Agent {
    const isTaken = this.all.some(({ record }) => record.port === wanted.port)
    const record = isTaken ? { ...wanted, port: this.freePort() } : wanted
    const folder = join(this.folder, record.name)
    replaceFile(join(from, 'agent.json'), textOf(record))
    mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    renameSync(from, folder)
    return this.admit(folder, record, new FactLog(folder))
  }

  private dismiss(agent: Agent): void {
    agent.close()
    this.agents.delete(agent.name.toLowerCase())
    this.emit('change', agent)
  }

  private admit(folder: string, record: AgentRecord, log: FactLog): Agent {
    const agent = new Agent(
      folder,
      record,
      log,
      programFor(this.config.current, record),
      this.config,
      (changed) => this.emit('change', changed),
      // It has resumed or forked another agent's conversation.
      ({ id, at }) =>
        at < (log.knowledge.latest.conversation?.at ?? 0) &&
        [...this.agents.values()].some((other) => other.record !== record && other.knowledge.spending.has(id)),
    )
    this.agents.set(record.name.toLowerCase(), agent)
    this.emit('change', agent)
    return agent
  }
}

function textOf(record: AgentRecord): string {
  return `${JSON.stringify(record, null, 2)}\n`
}

function readFolder(folder: string): { record: AgentRecord; log: FactLog; isDamaged: boolean } {
  const log = new FactLog(folder)
  const stored = parseJson(agentRecord, readText(join(folder, 'agent.json')))
  const record = stored ?? log.record
  if (!record) throw new Error('its agent.json is damaged, or from a newer Muster')
  return { record, log, isDamaged: !stored }
}
