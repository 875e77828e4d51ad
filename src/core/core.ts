import type { OwnerApi } from '../shared/host-protocol'
import type { Peer } from '../shared/node/rpc'
import type { Fleet } from './agents/fleet'
import type { Clients } from './clients'
import type { ConfigFile } from './config/config-file'
import type { Accounts } from './cost/accounts'
import type { Budgets } from './cost/budgets'
import type { Events } from './events'
import type { Phone } from './phone/phone'
import type { Courier } from './prompts/courier'
import type { Poller } from './pulls/poller'
import type { Pulls } from './pulls/pulls'
import type { Radar } from './radar/radar'
import type { Remotes } from './remote/remotes'
import type { Services } from './services/services'
import type { FileWatches } from './system/watch'
import type { Runs } from './teams/run'

/** What commands work with. */
export interface Core {
  home: string
  config: ConfigFile
  host: Peer<OwnerApi>
  fleet: Fleet
  /** The pid of each open shell, by terminal. */
  shells: Map<string, number>
  clients: Clients
  courier: Courier
  events: Events
  services: Services
  pulls: Pulls
  poller: Poller
  remotes: Remotes
  phone: Phone
  runs: Runs
  /** By project. */
  radars: Map<string, Radar>
  accounts: Accounts
  budgets: Budgets
  /** On the push guard's files. */
  guardWatches: FileWatches
  /** It is handing over or stopping, and must begin nothing by itself. */
  isLeaving(): boolean
  /** Finishes the commands in hand and `lastStep`, then ends the clients, the pty host and this core. */
  shutDown(lastStep: () => Promise<void>): Promise<void>
}
