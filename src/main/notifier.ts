import { agentsNeedingAttention, attentionKey, type AttentionReason, type Caller } from '../shared/agent'
import { notificationText } from './wording'

export interface Notice {
  title: string
  body: string
  onClick: () => void
}

interface NotifierOptions {
  /** Shows a notification, and gives the function that withdraws it. */
  post: (notice: Notice) => () => void
  goTo: (agent: string) => void
}

interface Audience {
  watched: string | null
  muted: boolean
  /** The reasons that post nothing. */
  off: AttentionReason[]
}

interface Posted {
  agents: string[]
  withdraw: () => void
}

/** The first call of a burst shows at once. Those that follow within this time join it in one notification. */
export const BURST_MS = 1500

/** Identifies each of an agent's attentions. */
export function attentionKeys({ name, attention }: Caller): string[] {
  return attention.map((each) => `${name} ${attentionKey(each)}`)
}

/** Decides which notifications are on screen: one for each new attention, until it is dealt with. */
export class Notifier {
  /** Null before the first board, whose attention the opening window shows. */
  private known: Set<string> | null = null
  private waiting: Caller[] = []
  private readonly posted = new Set<Posted>()
  private burst: { posted: Posted; held: Set<string>; timer: NodeJS.Timeout } | null = null

  constructor(private readonly options: NotifierOptions) {}

  update(agents: Caller[], { watched, muted, off }: Audience): void {
    const { known } = this
    this.known = new Set(agents.flatMap(attentionKeys))
    const heard = agents.map((agent) => ({
      ...agent,
      attention: agent.attention.filter(({ reason }) => !off.includes(reason)),
    }))
    this.waiting = muted ? [] : agentsNeedingAttention(heard).filter((agent) => agent.name !== watched)
    for (const posted of this.posted) {
      posted.agents = this.stillWaiting(posted.agents).map((agent) => agent.name)
      if (posted.agents.length === 0) this.withdraw(posted)
    }
    const fresh = this.waiting.filter((agent) => known && attentionKeys(agent).some((key) => !known.has(key)))
    if (fresh.length === 0) return
    const names = fresh.map((agent) => agent.name)
    if (this.burst && this.posted.has(this.burst.posted)) for (const name of names) this.burst.held.add(name)
    else this.announce([...names, ...(this.burst?.held ?? [])])
  }

  withdrawAll(): void {
    this.waiting = []
    for (const posted of this.posted) this.withdraw(posted)
  }

  private announce(names: string[]): void {
    const agents = this.stillWaiting(names)
    const [first] = agents
    if (!first) return
    for (const earlier of this.posted) {
      if (earlier.agents.every((name) => names.includes(name))) this.withdraw(earlier)
    }
    const posted: Posted = {
      agents: agents.map((agent) => agent.name),
      withdraw: this.options.post({
        ...notificationText(agents),
        onClick: () => {
          this.withdraw(posted)
          this.options.goTo(this.stillWaiting(posted.agents)[0]?.name ?? first.name)
        },
      }),
    }
    this.posted.add(posted)
    clearTimeout(this.burst?.timer)
    const held = new Set<string>()
    const endBurst = (): void => {
      this.burst = null
      if (this.stillWaiting([...held]).length === 0) return
      this.announce([...held, ...(this.posted.has(posted) ? posted.agents : [])])
    }
    this.burst = { posted, held, timer: setTimeout(endBurst, BURST_MS) }
  }

  private withdraw(posted: Posted): void {
    if (this.posted.delete(posted)) posted.withdraw()
  }

  private stillWaiting(names: string[]): Caller[] {
    return this.waiting.filter((agent) => names.includes(agent.name))
  }
}
