import { powerMonitor } from 'electron'
import type { PhoneView } from '../shared/phone'

// The system has no event for idleness.
const LOOK_EVERY_MS = 2000

/** Tells whether the user has left the desk. It looks only while a phone is paired. */
export class Presence {
  isAway = false
  private timer: NodeJS.Timeout | undefined

  constructor(private readonly onChange: (isAway: boolean) => void) {}

  follow({ account, awayAfter }: PhoneView): void {
    clearInterval(this.timer)
    const look = (): void => {
      const isAway = account !== null && ['idle', 'locked'].includes(powerMonitor.getSystemIdleState(awayAfter))
      if (isAway !== this.isAway) this.onChange((this.isAway = isAway))
    }
    if (account) this.timer = setInterval(look, LOOK_EVERY_MS)
    look()
  }
}
