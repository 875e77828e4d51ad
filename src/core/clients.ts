import type { AgentView } from '../shared/agent'
import type { Board, BoardUpdate } from '../shared/board'
import type { CoreEvents, Subscription } from '../shared/core-protocol'
import type { Peer } from '../shared/node/rpc'
import type { Agent } from './agents/agent'
import { agentView } from './agents/view'
import { ownPart } from './remote/names'

// A change of attention goes out at once. So does one of state, but a burst of them, as in a large spawn, would keep the
// window from drawing the user's typing. The rest, such as an agent's last line, is gathered.
const STATES_EVERY_MS = 250
const GATHER_MS = 400
// Each costs a redraw of the window and the tray, so one agent's flood of them is gathered too.
const CALLS_AT_ONCE_A_SECOND = 4
const NO_ATTENTION = JSON.stringify([[], null, null])

export interface Client {
  peer: Pick<Peer<CoreEvents>, '$callEvent'>
  subscription: Subscription | null
  /** It is a window that the user has left. */
  isAway?: boolean
}

type Describe = () => Board & { all: Agent[] }

/** Those connected to the core, and what they have been told. */
export class Clients {
  readonly all = new Set<Client>()
  private readonly dirty = new Set<Agent>()
  private readonly told = new WeakMap<Agent, ReturnType<typeof gistOf> & { view: string }>()
  private toldRemote = new Set<AgentView>()
  /** When each agent's latest changes of attention went out. */
  private readonly calledAt = new WeakMap<Agent, number[]>()
  /** Each other part of the board, as JSON. */
  private readonly toldParts = new Map<string, string>()
  private timer: NodeJS.Timeout | undefined
  private dueAt = Infinity
  private publishedAt = 0
  private wanted: string | null = null

  constructor(private readonly describe: Describe) {}

  subscribe(client: Client, subscription: Subscription): void {
    this.publish()
    client.subscription = subscription
    const { all, ...rest } = this.describe()
    this.toldParts.clear()
    const agents = [...all.map(agentView), ...rest.agents]
    send(client, { ...rest, names: agents.map(({ name }) => name), agents })
    if (this.wanted) this.focus(this.wanted)
  }

  /** Subscribes a client inside this process, until the signal aborts. */
  follow(receive: (update: BoardUpdate) => void, signal: AbortSignal): void {
    const $callEvent = (event: string, ...[update]: unknown[]): Promise<void> =>
      Promise.resolve(event === 'board' ? receive(update as BoardUpdate) : undefined)
    const client: Client = { peer: { $callEvent }, subscription: null }
    this.all.add(client)
    signal.addEventListener('abort', () => this.all.delete(client))
    this.subscribe(client, { window: false })
  }

  get isUserAtDesk(): boolean {
    return this.subscribers.some(({ subscription, isAway }) => subscription?.window && !isAway)
  }

  /** False when no window runs. The next one then opens on that agent. */
  focus(agent: string): boolean {
    const windows = this.subscribers.filter(({ subscription }) => subscription?.window)
    this.publish()
    for (const { peer } of windows) void peer.$callEvent('focus', agent)
    this.wanted = windows.length > 0 ? null : agent
    return windows.length > 0
  }

  showTeam(agent: string): void {
    this.publish()
    for (const { peer, subscription } of this.subscribers) if (subscription?.window) void peer.$callEvent('team', agent)
  }

  /** With no agent, something else on the board has changed. */
  changed(agent?: Agent): void {
    if (agent) this.dirty.add(agent)
    if (this.subscribers.length === 0) return
    const dueAt = performance.now() + this.delayFor(agent)
    if (dueAt >= this.dueAt) return
    this.dueAt = dueAt
    clearTimeout(this.timer)
    this.timer = setTimeout(() => this.publish(), Math.max(0, dueAt - performance.now()))
  }

  private delayFor(agent: Agent | undefined): number {
    if (!agent) return 0
    const [told, now] = [this.told.get(agent), gistOf(agent)]
    if (now.attention !== (told?.attention ?? NO_ATTENTION))
      return Math.max(
        0,
        (this.calledAt.get(agent)?.at(-CALLS_AT_ONCE_A_SECOND) ?? -Infinity) + 1000 - performance.now(),
      )
    return now.state === told?.state ? GATHER_MS : Math.max(0, this.publishedAt + STATES_EVERY_MS - performance.now())
  }

  publish(): void {
    clearTimeout(this.timer)
    this.dueAt = Infinity
    this.publishedAt = performance.now()
    if (this.subscribers.length === 0) return
    const { all, agents: remote, ...rest } = this.describe()
    const agents = all.flatMap((agent) => {
      if (!this.dirty.has(agent)) return []
      const view = agentView(agent)
      const [before, now] = [this.told.get(agent), { ...gistOf(agent), view: JSON.stringify(view) }]
      this.told.set(agent, now)
      if (now.attention !== (before?.attention ?? NO_ATTENTION))
        this.calledAt.set(agent, [...(this.calledAt.get(agent) ?? []), this.publishedAt].slice(-CALLS_AT_ONCE_A_SECOND))
      return now.view === before?.view ? [] : view
    })
    this.dirty.clear()
    agents.push(...remote.filter((view) => !this.toldRemote.has(view)))
    this.toldRemote = new Set(remote)
    const names = [...all, ...remote].map(({ name }) => name)
    const parts = Object.entries({ ...rest, names }).filter(([key, part]) => {
      const [before, text] = [this.toldParts.get(key), JSON.stringify(part)]
      this.toldParts.set(key, text)
      return text !== before
    })
    if (agents.length === 0 && parts.length === 0) return
    for (const client of this.subscribers) send(client, { ...Object.fromEntries(parts), names, agents })
  }

  private get subscribers(): Client[] {
    return [...this.all].filter(({ subscription }) => subscription)
  }
}

function send({ peer, subscription }: Client, update: BoardUpdate): void {
  void peer.$callEvent('board', subscription?.relayed ? ownPart(update) : update)
}

function gistOf(agent: Agent): { attention: string; state: string } {
  const { state, attention, owesTurn } = agent.assess()
  return {
    attention: JSON.stringify([attention, agent.dialogId(), agent.request()?.id]),
    state: `${state} ${owesTurn}`,
  }
}
