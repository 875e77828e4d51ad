import type { BoardUpdate } from '../shared/board'
import type { CoreEvents } from '../shared/core-protocol'
import type { Peer } from '../shared/node/rpc'
import type { Agent } from './agents/agent'
import { agentView } from './agents/view'

// Changes of state or attention go out at once. The rest, such as an agent's last line, are gathered.
const GATHER_MS = 400

export interface Client {
  peer: Peer<CoreEvents>
  subscription: { window: boolean } | null
}

/** Everything on the board but the agents, and those. */
type Describe = () => Omit<BoardUpdate, 'agents' | 'names'> & { all: Agent[] }

/** Those connected to the core, and what they have been told. */
export class Clients {
  readonly all = new Set<Client>()
  private readonly dirty = new Set<Agent>()
  private readonly told = new WeakMap<Agent, { urgent: string; view: string }>()
  private toldRest = ''
  private timer: NodeJS.Timeout | undefined
  private isUrgent = false
  private wanted: string | null = null

  constructor(private readonly describe: Describe) {}

  subscribe(client: Client, subscription: { window: boolean }): void {
    this.publish()
    client.subscription = subscription
    const { all, ...rest } = this.describe()
    this.toldRest = ''
    void client.peer.$callEvent('board', {
      ...rest,
      names: all.map(({ name }) => name),
      agents: all.map(agentView),
    })
    if (this.wanted) this.focus(this.wanted)
  }

  /** False when no window runs. The next one then opens on that agent. */
  focus(agent: string): boolean {
    const windows = this.subscribers.filter(({ subscription }) => subscription?.window)
    this.publish()
    for (const { peer } of windows) void peer.$callEvent('focus', agent)
    this.wanted = windows.length > 0 ? null : agent
    return windows.length > 0
  }

  /** With no agent, something else on the board has changed. */
  changed(agent?: Agent): void {
    if (agent) this.dirty.add(agent)
    if (this.subscribers.length === 0 || this.isUrgent) return
    if (agent && this.told.get(agent)?.urgent === urgentPart(agent))
      this.timer ??= setTimeout(() => this.publish(), GATHER_MS)
    else {
      this.isUrgent = true
      setImmediate(() => this.publish())
    }
  }

  publish(): void {
    clearTimeout(this.timer)
    this.timer = undefined
    this.isUrgent = false
    if (this.subscribers.length === 0) return
    const { all, ...rest } = this.describe()
    const agents = all.flatMap((agent) => {
      if (!this.dirty.has(agent)) return []
      const view = agentView(agent)
      const [before, text] = [this.told.get(agent)?.view, JSON.stringify(view)]
      this.told.set(agent, { urgent: urgentPart(agent), view: text })
      return text === before ? [] : view
    })
    this.dirty.clear()
    const update = { ...rest, names: all.map(({ name }) => name) }
    const before = this.toldRest
    this.toldRest = JSON.stringify(update)
    if (agents.length === 0 && before === this.toldRest) return
    for (const { peer } of this.subscribers) void peer.$callEvent('board', { ...update, agents })
  }

  private get subscribers(): Client[] {
    return [...this.all].filter(({ subscription }) => subscription)
  }
}

function urgentPart(agent: Agent): string {
  const { state, attention, owesTurn } = agent.assess()
  return JSON.stringify([state, attention, owesTurn, agent.dialogId()])
}
