import { EventEmitter, once } from 'node:events'
import type { Duplex } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import type { CoreApi, CoreEvents, Environment, RelayEvents, Reply, Request } from '../../shared/core-protocol'
import { Disconnected, rpc, type Peer } from '../../shared/node/rpc'
import { NotInstalled, openLink } from '../../shared/node/ssh'
import { describeOutage, type RemoteView } from '../../shared/remote'
import { messageOf } from '../../shared/text'
import { ownBuild } from './install'
import { Mirror } from './mirror'
import { qualify } from './names'
import { remoteReply, type RemoteBoard } from './schemas'

const PING_EVERY_MS = 3000
/** A link is given up after this many pings in which nothing at all arrived. */
const MAX_SILENT_PINGS = 3
const RETRY_MS = { first: 250, longest: 15_000 }
const CONNECT_WITHIN_MS = 15_000
/** How long a call that was cut off waits for the link to come back. */
const MEND_WITHIN_MS = 30_000
/** How long a call to all hosts waits for a sign of life from one. */
const PROMPT_MS = { connected: 2000, connecting: 5000 }

interface Services {
  home: string
  sshEnv(): Promise<Environment>
  onChange(): void
}

/** The core of another machine. Calls go out to it; all that it can send back is its board and replies. */
export class Remote {
  readonly mirror: Mirror
  private state: RemoteView['state'] = 'connecting'
  private problem: string | null = null
  private sshEnv: Environment = {}
  private link: { core: Peer<CoreApi>; stream: Duplex } | null = null
  private isTrying = false
  private isClosed = false
  private retry: NodeJS.Timeout | undefined
  private retryMs = RETRY_MS.first
  /** An attempt to connect has ended, one way or the other. */
  private readonly attempts = new EventEmitter().setMaxListeners(0)

  constructor(
    readonly name: string,
    readonly destination: string,
    private readonly services: Services,
  ) {
    this.mirror = new Mirror(services.home, name)
    this.connect()
  }

  get isConnected(): boolean {
    return this.state === 'connected'
  }

  get board(): RemoteBoard {
    return this.isConnected ? this.mirror.live : this.mirror.unlinked
  }

  get view(): RemoteView {
    const { name, destination, state, sshEnv, mirror } = this
    const problem = this.problem ?? this.board.problems[0] ?? null
    const staleSince = this.isConnected || !mirror.heardAt ? null : new Date(mirror.heardAt).toISOString()
    return { name, destination, state, problem, staleSince, sshEnv }
  }

  get outage(): string {
    return [`${describeOutage(this.view, Date.now()) ?? `${this.name} is slow to answer`}.`, this.problem ?? []]
      .flat()
      .join(' ')
  }

  /** Waits for no host that is known to be away, and for no other for long. */
  async isPrompt(): Promise<boolean> {
    if (this.state === 'connecting') await this.attempt(PROMPT_MS.connecting)
    if (!this.isConnected) return false
    const pong = this.link?.core.ping().then(
      () => true,
      () => false,
    )
    return (await Promise.race([pong, sleep(PROMPT_MS.connected, false, { ref: false })])) ?? false
  }

  /** Tries at once, whatever the pause that it is in. */
  async reach(withinMs = CONNECT_WITHIN_MS): Promise<boolean> {
    if (!this.isConnected) {
      this.connect()
      await this.attempt(withinMs)
    }
    return this.isConnected
  }

  /** A call that is cut off is sent again with its id, so it is done once. `signal` ends what it waits for. */
  async call(request: Request, isReadOnly: boolean, signal: AbortSignal): Promise<Reply> {
    // The window asks questions by itself, and those must not undo a stop.
    if ((isReadOnly && this.state === 'stopped') || !(await this.reach()))
      throw new Error(`${this.outage} Nothing was sent to it.`)
    const sentAt = performance.now()
    const cancel = (): void => void this.link?.core.$callEvent('cancel', request.id, String(signal.reason))
    signal.addEventListener('abort', cancel)
    try {
      do {
        const waitedMs = (request.waitedMs ?? 0) + performance.now() - sentAt
        const replying = this.link?.core.call({ ...request, waitedMs })
        // The call is written only after a few promises have settled.
        if (signal.aborted) setImmediate(cancel)
        const reply = await replying?.catch((error: unknown) => {
          if (!(error instanceof Disconnected)) throw error
        })
        if (reply) return qualify(remoteReply.parse(reply), this.name)
      } while (await this.mended(signal))
    } finally {
      signal.removeEventListener('abort', cancel)
    }
    if (isReadOnly) throw new Error(this.outage)
    throw new Error(
      `The link to ${this.name} broke during "${request.command}", which may or may not have been done. Look before you repeat it.`,
    )
  }

  close(): void {
    this.isClosed = true
    clearTimeout(this.retry)
    this.link?.stream.destroy()
  }

  private async mended(signal: AbortSignal): Promise<boolean> {
    const deadline = performance.now() + MEND_WITHIN_MS
    const isWorthWaiting = (): boolean => !signal.aborted && !this.isClosed && this.state !== 'stopped'
    const isLinked = (): boolean => this.isConnected && this.link?.stream.destroyed === false
    while (!isLinked() && isWorthWaiting() && performance.now() < deadline)
      await this.attempt(Math.ceil(deadline - performance.now()))
    return isLinked() && isWorthWaiting()
  }

  private async attempt(withinMs: number): Promise<void> {
    await once(this.attempts, 'end', { signal: AbortSignal.timeout(Math.max(0, withinMs)) }).catch(() => {})
  }

  private connect(): void {
    if (this.isTrying || this.isClosed) return
    clearTimeout(this.retry)
    this.isTrying = true
    void this.stayLinked()
      .catch(
        (error: unknown) => [error instanceof NotInstalled ? 'outdated' : 'unreachable', messageOf(error)] as const,
      )
      .then(([state, problem]) => {
        if (this.isConnected && !this.isClosed) this.mirror.save()
        this.isTrying = false
        const remedy = `"muster host add ${this.name} --install" installs the matching Muster.`
        this.become(state, state === 'outdated' ? remedy : problem)
        // What the user has stopped stays so until a command is meant for it.
        if (this.isClosed || state === 'stopped') return
        this.retry = setTimeout(() => this.connect(), this.retryMs)
        this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.longest)
      })
  }

  /** Settles when the link has closed, with the reason. */
  private async stayLinked(): Promise<readonly [RemoteView['state'], string | null]> {
    this.sshEnv = await this.services.sshEnv()
    const link = await openLink(this.destination, 'core', this.sshEnv)
    const { stream } = link
    const closed = new Promise((resolve) => stream.once('close', resolve))
    let reason: Awaited<ReturnType<Remote['stayLinked']>> | undefined
    const end = (...why: NonNullable<typeof reason>): void => {
      reason ??= why
      stream.destroy()
    }
    const events: Pick<CoreEvents, 'board' | 'stopped'> & RelayEvents = {
      receiving: () => {},
      board: (update) => {
        if (stream.destroyed) return
        try {
          this.mirror.apply(update)
        } catch (error) {
          console.error(`The board of ${this.name} was refused: ${messageOf(error)}`)
          return end('unreachable', 'Its core may be of another version: quit it. muster.log here has the cause.')
        }
        this.retryMs = RETRY_MS.first
        this.become('connected', null)
      },
      stopped: () => (reason = ['stopped', 'A command that changes something there starts it again.']),
    }
    let silentPings = 0
    stream.on('data', () => ([silentPings, this.mirror.heardAt] = [0, Date.now()]))
    const core = rpc<CoreApi>(stream, events)
    const pings = setInterval(() => {
      if (++silentPings > MAX_SILENT_PINGS) end('unreachable', 'It has stopped answering.')
      else core.ping().catch(() => {})
    }, PING_EVERY_MS)
    this.link = { core, stream }
    if (link.build !== ownBuild() || this.isClosed) end('outdated', null)
    else void core.$callEvent('subscribe', { window: false, relayed: true })
    await closed
    clearInterval(pings)
    this.link = null
    return reason ?? ['unreachable', link.problem()]
  }

  private become(state: RemoteView['state'], problem: string | null): void {
    const isNews = state !== 'connected' || !this.isConnected
    ;[this.state, this.problem] = [state, problem]
    this.services.onChange()
    if (isNews) this.attempts.emit('end')
  }
}
