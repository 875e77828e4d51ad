import { EventEmitter, once } from 'node:events'
import PQueue from 'p-queue'
import { attentionKey, type AgentState, type AgentView, type FleetEvent } from '../shared/agent'
import type { Agent } from './agents/agent'
import type { Fleet } from './agents/fleet'
import type { Config } from './config/schema'
import { loginEnvironment } from './system/login-shell'
import { run } from './system/run'
import { Turns } from './system/turns'

const KEPT_EVENTS = 2000
const HANDLER_LIMIT_MS = 60_000
const MAX_HANDLERS_FOR_AGENT = 100

type Change = FleetEvent extends infer Each
  ? Each extends unknown
    ? Omit<Each, 'cursor' | 'at' | 'agent' | 'project'>
    : never
  : never

/** Turns changes in the fleet into events, and keeps the latest for those who ask. */
export class Events {
  /** From the clock, so that a cursor still means something to the next core. */
  cursor = Date.now()
  private readonly recent: FleetEvent[] = []
  /** An agent of another machine is known by its name. */
  private readonly known = new Map<Agent | string, { state: AgentState; attention: string[] }>()
  private remote: AgentView[] | null = null
  private readonly news = new EventEmitter().setMaxListeners(0)

  constructor(
    private readonly fleet: Fleet,
    private readonly onEvent: (event: FleetEvent) => void,
  ) {}

  /** What the agents' logs say at this point was announced by an earlier core. */
  start(): void {
    for (const agent of this.fleet.all) this.changesOf(agent, agent.assess())
    this.fleet.on('change', (agent) => {
      for (const change of this.changesOf(agent, this.fleet.has(agent) ? agent.assess() : null))
        this.onEvent(this.announce(change, agent.record))
    })
  }

  /** These run no handler, since nothing that another machine sends may start a command here. */
  noteRemote(agents: AgentView[]): void {
    const [before, names] = [this.remote, new Set(agents.map(({ name }) => name))]
    this.remote = agents
    for (const agent of [...agents, ...(before ?? []).filter(({ name }) => !names.has(name))])
      for (const change of this.changesOf(agent.name, names.has(agent.name) ? agent : null))
        if (before) this.announce(change, agent)
  }

  /** Waits for at least one, unless `signal` aborts first. */
  async after(cursor: number, isWanted: (event: FleetEvent) => boolean, signal: AbortSignal): Promise<FleetEvent[]> {
    const found = (): FleetEvent[] =>
      this.recent.slice(this.recent.findLastIndex((event) => event.cursor <= cursor) + 1).filter(isWanted)
    while (found().length === 0 && !signal.aborted) await once(this.news, 'event', { signal }).catch(() => {})
    return found()
  }

  private announce(change: Change, { name, project }: Pick<AgentView, 'name' | 'project'>): FleetEvent {
    this.cursor = Math.max(this.cursor + 1, Date.now())
    const event = { ...change, agent: name, project, at: new Date().toISOString(), cursor: this.cursor }
    if (this.recent.push(event) > KEPT_EVENTS) this.recent.shift()
    this.news.emit('event')
    return event
  }

  private changesOf(agent: Agent | string, now: Pick<AgentView, 'state' | 'attention'> | null): Change[] {
    const before = this.known.get(agent)
    if (!now) return this.known.delete(agent) ? [{ event: 'removed' }] : []
    const { state, attention } = now
    this.known.set(agent, { state, attention: attention.map(attentionKey) })
    return [
      ...(before ? [] : [{ event: 'added' as const }]),
      ...(state === before?.state ? [] : [{ event: 'state' as const, state, from: before?.state ?? null }]),
      ...attention
        .filter((each) => !before?.attention.includes(attentionKey(each)))
        .map(({ reason, detail }) => ({ event: 'attention' as const, reason, detail })),
    ]
  }
}

const handlers = new PQueue({ concurrency: 4 })
const turns = new Turns()
/** By agent: the commands that wait or run, and whether one has been skipped since there were none. */
const backlogs = new Map<string, { count: number; hasSkipped: boolean }>()

/** Runs the commands under `on` in config.yaml. The event is on stdin, never in the command's text. */
export function runHandlers(home: string, config: Config, event: FleetEvent): void {
  const names: string[] = [event.event, 'state' in event ? event.state : '', 'reason' in event ? event.reason : '']
  for (const handler of config.on.filter((each) => names.includes(each.event))) {
    const backlog = backlogs.get(event.agent) ?? { count: 0, hasSkipped: false }
    backlogs.set(event.agent, backlog)
    if (backlog.count >= MAX_HANDLERS_FOR_AGENT) {
      if (!backlog.hasSkipped) console.error(`Too many events of ${event.agent} are waiting, so some are skipped.`)
      backlog.hasSkipped = true
      return
    }
    backlog.count++
    // Each agent's events keep their order, and one agent's flood stays out of the others' way.
    void turns
      .take([event.agent], () => handlers.add(() => runHandler(home, handler.run, event)))
      .catch(console.error)
      .finally(() => --backlog.count || backlogs.delete(event.agent))
  }
}

async function runHandler(home: string, script: string, event: FleetEvent): Promise<void> {
  const base = await loginEnvironment()
  const env = { ...base, MUSTER_HOME: home, MUSTER_EVENT_AGENT: event.agent, PATH: `${home}/bin:${base.PATH}` }
  const input = `${JSON.stringify(event)}\n`
  const { exit, stderr } = await run('/bin/sh', ['-c', script], { cwd: home, env, input, timeoutMs: HANDLER_LIMIT_MS })
  if (exit !== 0) console.error(`"${script}" failed with ${exit ?? 'no exit status'}: ${stderr}`)
}
