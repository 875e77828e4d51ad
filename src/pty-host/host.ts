import type { Socket } from 'node:net'
import type { Environment } from '../shared/core-protocol'
import {
  HOST_PROTOCOL,
  type HostEvent,
  type HostEventBody,
  type OwnerApi,
  type OwnerEvents,
  type TerminalInfo,
  type ViewerApi,
  type ViewerEvents,
} from '../shared/host-protocol'
import { rpc, type Peer } from '../shared/node/rpc'
import { Ownership } from './ownership'
import { forgetScreen } from './saved-screens'
import { colors } from './screen'
import { Terminal } from './terminal'
import type { Viewer } from './viewers'

// Per terminal, while no core takes them. The oldest reports go first; starts and exits stay.
const MAX_KEPT_EVENTS = 500
const LINGER_MS = 3000

/** The terminals of one home, and the connections to them. */
export class Host {
  private readonly id = `${process.pid}-${Date.now()}`
  private readonly terminals = new Map<string, Terminal>()
  private readonly environments = new Map<string, Environment>()
  private readonly kept = new Map<string, HostEvent[]>()
  private readonly ownership = new Ownership(() => this.isRunning() || this.kept.size > 0 || this.isCoreNeeded)
  private isCoreNeeded = false
  private seq = 0
  private connections = 0
  private readonly linger = setTimeout(() => {
    if (this.connections === 0 && !this.isRunning() && !this.isCoreNeeded) this.end()
  }, LINGER_MS)

  constructor(private readonly end: () => void) {}

  accept(socket: Socket): void {
    const viewers = new Map<string, Viewer>()
    const closed = new Promise((resolve) => socket.once('close', resolve))
    const api = {}
    const peer = rpc<ViewerEvents & OwnerEvents>(socket, api)
    Object.assign(api, this.viewerApi(peer, viewers), this.ownerApi(peer, closed))
    this.connections++
    void closed.then(() => {
      for (const [id, viewer] of viewers) this.use(id, (terminal) => terminal.viewers.remove(viewer))
      this.connections--
      this.linger.refresh()
    })
  }

  saveScreens(): void {
    for (const terminal of this.terminals.values()) if (terminal.isRunning) terminal.save()
  }

  private viewerApi(peer: Peer<ViewerEvents>, viewers: Map<string, Viewer>): ViewerApi {
    const as = (id: string, act: (terminal: Terminal, viewer: Viewer) => void): void => {
      const viewer = viewers.get(id) ?? {
        send: (body, position) => void peer.$callEvent('frame', { ...body, terminal: id, position }),
      }
      viewers.set(id, viewer)
      this.use(id, (terminal) => act(terminal, viewer))
    }
    return {
      watch: (id, from, screenOnly = false) =>
        as(id, (terminal, viewer) => terminal.viewers.add(viewer, from, screenOnly)),
      unwatch: (id) => as(id, (terminal, viewer) => terminal.viewers.remove(viewer)),
      drawn: (id, offset) => as(id, (terminal, viewer) => terminal.viewers.drawn(viewer, offset)),
      input: (id, data, binary) =>
        as(id, (terminal, viewer) => terminal.input(viewer, binary ? Buffer.from(data, 'latin1') : data)),
      resize: (id, size) => as(id, (terminal, viewer) => terminal.resize(viewer, size)),
      setColors: (theme) => {
        if (theme.background === colors.background && theme.foreground === colors.foreground) return
        Object.assign(colors, theme)
        for (const terminal of this.terminals.values()) terminal.reportColorScheme()
      },
    }
  }

  private ownerApi(peer: Peer<OwnerEvents>, closed: Promise<unknown>): OwnerApi {
    return {
      claim: async ({ protocol, kind, successor }) => {
        if (protocol !== HOST_PROTOCOL) {
          throw new Error(
            `Agents are running under another version of Muster. When they can rest, run "kill ${process.pid}". They then sleep, and "muster resume" wakes them.`,
          )
        }
        if (!(await this.ownership.claim({ peer, kind, successor, closed }))) return null
        this.isCoreNeeded = false
        return { host: this.id, running: this.running(), events: [...this.kept.values()].flat() }
      },
      run: (id, launch) => {
        this.environments.set(id, launch.env)
        return this.use(id, (terminal) => terminal.run(launch))
      },
      environment: (id) => this.environments.get(id) ?? null,
      keepEnvironment: (id, env) => void this.environments.set(id, env),
      running: () => this.running(),
      text: (id, lines) => this.use(id, (terminal) => terminal.screen.text(lines)),
      look: async (id) => this.terminals.get(id)?.look() ?? null,
      type: async (id, typing) => this.terminals.get(id)?.keyboard?.type(typing) ?? 'refused',
      redraw: async (id, narrowMs) => this.terminals.get(id)?.redraw(narrowMs),
      isWatched: (id) => (this.terminals.get(id)?.viewers.count ?? 0) > 0,
      acknowledge: (id, seq) => {
        const rest = this.kept.get(id)?.filter((event) => event.seq > seq) ?? []
        if (rest.length > 0) this.kept.set(id, rest)
        else this.kept.delete(id)
      },
      freeze: (id) => this.use(id, (terminal) => terminal.freeze()),
      forget: (id) => {
        this.environments.delete(id)
        forgetScreen(id)
      },
      needCore: (isNeeded) => void (this.isCoreNeeded = isNeeded),
      shutDown: this.end,
    }
  }

  /** A terminal is in memory only while it runs or is watched. Otherwise it is its saved screen. */
  private use<Result>(id: string, act: (terminal: Terminal) => Result): Result {
    const terminal =
      this.terminals.get(id) ??
      new Terminal(id, {
        event: (body) => this.publish(id, body),
        activity: (info) => void this.ownership.owner?.peer.$callEvent('activity', info),
      })
    this.terminals.set(id, terminal)
    try {
      return act(terminal)
    } finally {
      if (!terminal.isRunning && terminal.viewers.count === 0) {
        this.terminals.delete(id)
        terminal.screen.dispose()
      }
    }
  }

  private publish(terminal: string, body: HostEventBody): void {
    const event = { ...body, terminal, seq: ++this.seq, at: Date.now() }
    const kept = this.kept.get(terminal) ?? []
    this.kept.set(terminal, kept)
    if (kept.push(event) > MAX_KEPT_EVENTS)
      kept.splice(
        Math.max(
          0,
          kept.findIndex(({ kind }) => kind === 'osc'),
        ),
        1,
      )
    void this.ownership.owner?.peer.$callEvent('event', event)
    if (body.kind === 'exit') this.use(terminal, () => this.linger.refresh())
  }

  private running(): TerminalInfo[] {
    return [...this.terminals.values()].flatMap((terminal) => terminal.info ?? [])
  }

  private isRunning(): boolean {
    return [...this.terminals.values()].some((terminal) => terminal.isRunning)
  }
}
