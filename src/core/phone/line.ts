import type { Board } from '../../shared/board'
import type { Reply, Request } from '../../shared/core-protocol'
import type { PhoneRecord } from './record'

/** All that the bot has of the core. */
export interface Line {
  record: PhoneRecord
  /** Writes the record, and shows what changed. */
  save(): void
  board(): Board
  isAtDesk(): boolean
  /** Runs a command as any client's is run. */
  call: (request: Request, gone: AbortSignal) => Promise<Reply>
  /** Does work that a handover waits for, unless one is under way. */
  beforeLeaving: (work: () => Promise<void>) => Promise<void>
  /** Null says that this subject is well again. */
  report(subject: 'receiving' | 'sending' | 'pairing', problem: string | null): void
  lifetime: AbortSignal
}
