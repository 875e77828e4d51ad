import { CORE_KINDS, type CoreKind, type Launch, type OwnerEvents } from '../shared/host-protocol'
import { startDetached } from '../shared/node/processes'
import type { Peer } from '../shared/node/rpc'

// Long enough for an app that restarts its core to get there first.
const FIRST_SUCCESSOR_MS = 300
const SLOWEST_SUCCESSOR_MS = 30_000

export interface Claimant {
  peer: Peer<OwnerEvents>
  kind: CoreKind
  successor: Launch
  closed: Promise<unknown>
}

/** Grants the home to one connection at a time, so the lock ends with its holder. */
export class Ownership {
  owner: Claimant | null = null
  private succession: NodeJS.Timeout | undefined
  private delay = FIRST_SUCCESSOR_MS

  constructor(private readonly needsCore: () => boolean) {}

  async claim(claimant: Claimant): Promise<boolean> {
    while (this.owner) {
      if (CORE_KINDS.indexOf(claimant.kind) <= CORE_KINDS.indexOf(this.owner.kind)) return false
      void this.owner.peer.$callEvent('yieldHome')
      await this.owner.closed
    }
    clearTimeout(this.succession)
    this.owner = claimant
    const since = performance.now()
    void claimant.closed.then(() => {
      this.owner = null
      // Only a core that keeps failing at start-up is tried ever more slowly.
      if (performance.now() - since > 2000) this.delay = FIRST_SUCCESSOR_MS
      this.startSuccessor(claimant.successor)
    })
    return true
  }

  private startSuccessor(launch: Launch): void {
    this.succession = setTimeout(() => {
      if (!this.needsCore()) return
      this.delay = Math.min(this.delay * 2, SLOWEST_SUCCESSOR_MS)
      this.startSuccessor(launch)
      startDetached(launch)
    }, this.delay)
  }
}
