import type { Duplex } from 'node:stream'
import { z } from 'zod'
import type { Frame, ViewerApi } from '../shared/host-protocol'
import { socketPath } from '../shared/node/home'
import { tryConnect } from '../shared/node/rpc'
import { openLink } from '../shared/node/ssh'
import { LOCAL, onHost, splitName, type RemoteView } from '../shared/remote'
import { HostLink } from './host-link'

const RETRY_MS = { local: 50, remote: 1000 }
const MAX_CELLS = 2000

const cells = z.int().min(1).max(MAX_CELLS)
const size = z.object({ cols: cells, rows: cells })
const place = { terminal: z.string(), position: z.object({ epoch: z.number(), offset: z.number() }) }
const remoteFrame: z.ZodType<Frame> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('snapshot'), size, data: z.string(), lacksScrollback: z.boolean().optional(), ...place }),
  z.object({ kind: z.literal('size'), size, ...place }),
  z.object({ kind: z.literal('data'), data: z.string(), ...place }),
])

type AboutTerminal = Exclude<keyof ViewerApi, 'setColors'>

/** One page's links to the pty host of each machine. They do not pass through a core, so typing never waits for one. */
export class TerminalLinks {
  private readonly links = new Map<string, HostLink>()

  constructor(
    home: string,
    private readonly onFrame: (frame: Frame) => void,
    private readonly onConnected: () => void,
  ) {
    const connect = (): Promise<Duplex | null> => tryConnect(socketPath(home, 'host'))
    this.links.set(LOCAL, new HostLink(connect, RETRY_MS.local, { frame: onFrame }, onConnected))
  }

  /** A host that the core has lost loses this link too, so that no key reaches it late. */
  follow(remotes: RemoteView[]): void {
    const connected = remotes.filter(({ state }) => state === 'connected')
    for (const [host, link] of this.links) {
      if (host === LOCAL || connected.some(({ name }) => name === host)) continue
      link.close()
      this.links.delete(host)
    }
    for (const { name, destination, sshEnv } of connected.filter((remote) => !this.links.has(remote.name))) {
      const connect = async (): Promise<Duplex | null> =>
        (await openLink(destination, 'host', sshEnv).catch(() => null))?.stream ?? null
      const frame = (message: unknown): void => {
        const { data } = remoteFrame.safeParse(message)
        if (data) this.onFrame({ ...data, terminal: onHost(data.terminal, name) })
      }
      this.links.set(name, new HostLink(connect, RETRY_MS.remote, { frame }, this.onConnected))
    }
  }

  send<Name extends AboutTerminal>(name: Name, ...[terminal, ...rest]: Parameters<ViewerApi[Name]>): void {
    const { own, host } = splitName(terminal)
    this.links.get(host ?? LOCAL)?.send(name, ...([own, ...rest] as Parameters<ViewerApi[Name]>))
  }

  setColors(...colors: Parameters<ViewerApi['setColors']>): void {
    for (const link of this.links.values()) link.send('setColors', ...colors)
  }

  close(): void {
    for (const link of this.links.values()) link.close()
  }
}
