import type { Reply } from '../../shared/core-protocol'
import type { Member } from './decisions'

export type Settle = (member: Member) => Promise<Reply>

/** What a key does to an entry: it settles it, for each of its agents, or only shows something. */
export type Move = { key: string; label: string; isMain?: boolean } & ({ settle: Settle } | { show: () => unknown })
