import type { Socket } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import type { ViewerApi, ViewerEvents } from '../shared/host-protocol'
import { socketPath } from '../shared/node/home'
import { rpc, tryConnect, type Peer } from '../shared/node/rpc'

const RETRY_MS = 50

/** One page's connection to the pty host. The core starts the host, so this only waits for it. */
export class HostLink {
  private link: { host: Peer<ViewerApi>; socket: Socket } | null = null
  private closed = false

  constructor(home: string, events: ViewerEvents, onConnected: () => void) {
    void this.stayConnected(socketPath(home, 'host'), events, onConnected)
  }

  /** Dropped while there is no host: keys must not arrive late, at a screen that the user has not seen. */
  send<Name extends keyof ViewerApi>(name: Name, ...args: Parameters<ViewerApi[Name]>): void {
    void this.link?.host.$callEvent(name, ...args)
  }

  close(): void {
    this.closed = true
    this.link?.socket.destroy()
  }

  private async stayConnected(path: string, events: ViewerEvents, onConnected: () => void): Promise<void> {
    while (!this.closed) {
      const socket = await tryConnect(path)
      if (this.closed) socket?.destroy()
      else if (socket) {
        this.link = { host: rpc<ViewerApi>(socket, events), socket }
        onConnected()
        await new Promise((resolve) => socket.once('close', resolve))
        this.link = null
      }
      await sleep(RETRY_MS)
    }
  }
}
