import PQueue from 'p-queue'
import type { AgentState, FleetEvent } from '../shared/agent'
import type { Agent } from './agents/agent'
import type { Fleet } from './agents/fleet'
import { until } from './agents/wait'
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
  private readonly known = new Map<Agent, { state: AgentState | null; attention: string[] }>()

  constructor(
    private readonly fleet: Fleet,
    private readonly onEvent: (event: FleetEvent) => void,
  ) {}

  /** What the agents' logs say at this point was announced by an earlier core. */
  start(): void {
    for (const agent of this.fleet.all) this.changesOf(agent)
    this.fleet.on('change', (agent) => {
      for (const change of this.changesOf(agent)) {
        this.cursor = Math.max(this.cursor + 1, Date.now())
        const event = {
          ...change,
          agent: agent.name,
          project: agent.record.project,
          at: new Date().toISOString(),
          cursor: this.cursor,
        }
        if (this.recent.push(event) > KEPT_EVENTS) this.recent.shift()
        this.onEvent(event)
      }
    })
  }

  /** Waits for at least one, unless `signal` aborts first. */
  async after(cursor: number, isWanted: (event: FleetEvent) => boolean, signal: AbortSignal): Promise<FleetEvent[]> {
    const found = (): FleetEvent[] =>
      this.recent.slice(this.recent.findLastIndex((event) => event.cursor <= cursor) + 1).filter(isWanted)
    await until(this.fleet, () => found().length > 0, signal)
    return found()
  }

  private changesOf(agent: Agent): Change[] {
    const before = this.known.get(agent)
    if (!this.fleet.has(agent)) return this.known.delete(agent) ? [{ event: 'removed' }] : []
    const { state, attention } = agent.assess()
    const keyOf = ({ reason, since }: (typeof attention)[number]): string => reason + since
    this.known.set(agent, { state, attention: attention.map(keyOf) })
    return [
      ...(before ? [] : [{ event: 'added' as const }]),
      ...(state === before?.state ? [] : [{ event: 'state' as const, state, from: before?.state ?? null }]),
      ...attention
        .filter((each) => !before?.attention.includes(keyOf(each)))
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
