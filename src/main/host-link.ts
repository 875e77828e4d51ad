import type { Duplex } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ViewerApi, ViewerEvents } from '../shared/host-protocol'
import { rpc, type Peer } from '../shared/node/rpc'

type Connect = () => Promise<Duplex | null>

/** One page's connection to a pty host. A core starts the host, so this only waits for it. */
export class HostLink {
  private link: { host: Peer<ViewerApi>; socket: Duplex } | null = null
  private closed = false

  constructor(connect: Connect, retryMs: number, events: ViewerEvents, onConnected: () => void) {
    void this.stayConnected(connect, retryMs, events, onConnected)
  }

  /** Dropped while there is no host: keys must not arrive late, at a screen that the user has not seen. */
  send<Name extends keyof ViewerApi>(name: Name, ...args: Parameters<ViewerApi[Name]>): void {
    void this.link?.host.$callEvent(name, ...args)
  }

  close(): void {
    this.closed = true
    this.link?.socket.destroy()
  }

  private async stayConnected(
    connect: Connect,
    retryMs: number,
    events: ViewerEvents,
    onConnected: () => void,
  ): Promise<void> {
    while (!this.closed) {
      const socket = await connect()
      if (this.closed) socket?.destroy()
      else if (socket) {
        this.link = { host: rpc<ViewerApi>(socket, events), socket }
        onConnected()
        await new Promise((resolve) => socket.once('close', resolve))
        this.link = null
      }
      await sleep(retryMs)
    }
  }
}
