import type { AgentView } from '../../shared/agent'
import type { Environment } from '../../shared/core-protocol'
import type { ConfigFile } from '../config/config-file'
import { loginEnvironment } from '../system/login-shell'
import { Remote } from './remote'
import type { RemoteBoard } from './schemas'

/** The hosts in config.yaml, each with its link. */
export class Remotes {
  private readonly byName = new Map<string, Remote>()
  private agentSocket: string | undefined
  private isStarted = false

  constructor(
    private readonly home: string,
    private readonly config: ConfigFile,
    private readonly onChange: () => void,
  ) {}

  get all(): Remote[] {
    return [...this.byName.values()]
  }

  start(): void {
    this.isStarted = true
    this.reconfigured()
  }

  reconfigured(): void {
    if (!this.isStarted) return
    const { hosts } = this.config.current
    for (const remote of this.all.filter(({ name, destination }) => hosts[name]?.ssh !== destination)) {
      remote.close()
      remote.mirror.forget()
      this.byName.delete(remote.name)
    }
    const services = { home: this.home, sshEnv: () => this.sshEnv(), onChange: this.onChange }
    for (const [name, { ssh }] of Object.entries(hosts))
      if (!this.byName.has(name)) this.byName.set(name, new Remote(name, ssh, services))
    this.onChange()
  }

  get(name: string): Remote {
    const remote = this.byName.get(name.toLowerCase())
    if (!remote) throw new Error(`There is no host "${name}". "muster host list" lists them.`)
    return remote
  }

  find(agent: string): AgentView | undefined {
    return this.each('agents').find(({ name }) => name.toLowerCase() === agent.toLowerCase())
  }

  /** One part of every host's board. */
  each<Part extends keyof RemoteBoard>(part: Part): RemoteBoard[Part][number][] {
    return this.all.flatMap(({ board }): RemoteBoard[Part][number][] => board[part])
  }

  /** The ssh-agent of the user's latest shell, since this core may be older than their login. */
  offer({ SSH_AUTH_SOCK }: Environment): void {
    this.agentSocket = SSH_AUTH_SOCK ?? this.agentSocket
  }

  async sshEnv(): Promise<Environment> {
    const { PATH = '', SSH_AUTH_SOCK } = await loginEnvironment()
    const socket = this.agentSocket ?? SSH_AUTH_SOCK
    return { PATH, ...(socket && { SSH_AUTH_SOCK: socket }) }
  }

  /** As this core ends. */
  close(): void {
    for (const remote of this.all) {
      if (remote.isConnected) remote.mirror.save()
      remote.close()
    }
  }
}
