import { setTimeout as sleep } from 'node:timers/promises'
import type { Look, OwnerApi } from '../../shared/host-protocol'
import type { Peer } from '../../shared/node/rpc'
import type { Agent } from '../agents/agent'

// A program that is short of CPU can miss a brief change of size, so each try is slower than the last.
const TRIES = [
  { afterMs: 1000, narrowMs: 250 },
  { afterMs: 4000, narrowMs: 1000 },
  { afterMs: 16_000, narrowMs: 4000 },
]
// Gemini CLI draws once more, 300 ms after a change of size.
const SETTLE_MS = 500

interface Doubt {
  /** The process and its latest key. A change of either begins the tries anew. */
  about: string
  next: number
  since: number
  timer?: NodeJS.Timeout
}

/**
 * Programs repaint only what they have changed, so stray output, such as a warning on stderr, stays on their input box
 * and reads as a draft. A redraw removes it and leaves a real draft or dialog as it is, since no key is pressed.
 */
export class Redraws {
  private readonly doubts = new WeakMap<Agent, Doubt>()
  private readonly underWay = new WeakMap<Agent, Promise<void>>()

  constructor(
    private readonly host: Peer<OwnerApi>,
    private readonly lookAgain: (agent: Agent) => void,
  ) {}

  /** Its box does not look free. If that lasts, it is made to redraw. */
  doubt(agent: Agent, { keyAt, lineOpen }: Look): void {
    if (!agent.program.reportsState || this.underWay.has(agent)) return
    const about = `${agent.pid} ${keyAt}`
    if (this.doubts.get(agent)?.about !== about) this.forget(agent)
    // After the user's own typing the draft is most likely real, and a redraw would only disturb them.
    const doubt = this.doubts.get(agent) ?? { about, next: lineOpen ? 1 : 0, since: performance.now() }
    this.doubts.set(agent, doubt)
    clearTimeout(doubt.timer)
    const step = TRIES[doubt.next]
    if (!step) return
    const wait = doubt.since + step.afterMs - performance.now()
    if (wait > 0) doubt.timer = setTimeout(() => this.lookAgain(agent), wait)
    else this.underWay.set(agent, this.redraw(agent, doubt, step.narrowMs))
  }

  forget(agent: Agent): void {
    clearTimeout(this.doubts.get(agent)?.timer)
    this.doubts.delete(agent)
  }

  async finished(agent: Agent): Promise<void> {
    await this.underWay.get(agent)
  }

  private async redraw(agent: Agent, doubt: Doubt, narrowMs: number): Promise<void> {
    await this.host.redraw(agent.name, narrowMs).catch(console.error)
    await sleep(SETTLE_MS)
    doubt.next++
    doubt.since = performance.now()
    this.underWay.delete(agent)
    this.lookAgain(agent)
  }
}
