import type { Socket } from 'node:net'
import type { CoreApi, CoreEvents, Reply, Request } from '../core-protocol'
import { connectOrStart, type Start } from './connect-or-start'
import { socketPath } from './home'
import { Disconnected, rpc, type Peer } from './rpc'

export interface CoreClientOptions {
  home: string
  /** Called when no core answers. Starting one too many is harmless: it finds the home taken, and ends. */
  startCore: Start
  /** Makes this a long-lived client, which subscribes again to each new core. */
  subscribe?: { window: boolean; events: CoreEvents; onLost: (error: unknown) => void }
}

// A command that brings down every core that runs it must not go round for ever.
const MAX_ATTEMPTS = 4

/** Reaches whichever core owns the home, across handovers and crashes. */
export class CoreClient {
  private link: Promise<{ core: Peer<CoreApi>; socket: Socket }> | null = null
  private ended = false
  private isAway = false

  constructor(private readonly options: CoreClientOptions) {
    if (options.subscribe) this.connect().catch(options.subscribe.onLost)
  }

  async call(request: Omit<Request, 'id'>): Promise<Reply> {
    const id = `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`
    const sentAt = performance.now()
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (this.ended) throw new Error('Muster was stopped.')
      try {
        return await (await this.connect()).core.call({ ...request, id, waitedMs: performance.now() - sentAt })
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error
        // Let the socket's close event clear the link.
        await new Promise(setImmediate)
      }
    }
    throw new Error(`The core went away during "${request.command}". See muster.log in ${this.options.home}.`)
  }

  /** Also tells each later core. */
  reportPresence(isAway: boolean): void {
    this.isAway = isAway
    this.link?.then(({ core }) => core.$callEvent('presence', isAway)).catch(() => {})
  }

  close(): void {
    this.ended = true
    this.link?.then(({ socket }) => socket.destroy()).catch(() => {})
  }

  private connect(): NonNullable<CoreClient['link']> {
    this.link ??= this.open().catch((error: unknown) => {
      this.link = null
      throw error
    })
    return this.link
  }

  private async open(): NonNullable<CoreClient['link']> {
    const { home, startCore, subscribe } = this.options
    const socket = await connectOrStart(socketPath(home, 'core'), (giveUp) => this.ended || startCore(giveUp))
    const stopped = (): void => {
      this.ended = true
      subscribe?.events.stopped()
    }
    const core = rpc<CoreApi>(socket, { ...subscribe?.events, stopped })
    socket.on('close', () => {
      this.link = null
      if (subscribe && !this.ended) this.connect().catch(subscribe.onLost)
    })
    if (subscribe) void core.$callEvent('subscribe', { window: subscribe.window })
    if (this.isAway) void core.$callEvent('presence', true)
    return { core, socket }
  }
}
