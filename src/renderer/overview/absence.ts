import { create } from 'zustand'
import { summarizeDigest, type Digest } from '../../shared/history'
import { call } from '../bridge'
import { openView, showNote, store } from '../state/store'

const AWAY_AFTER_MS = 15 * 60_000
// Storage is synchronous, and must not be written for each key.
const NOTE_EVERY_MS = 10_000
// Shared by all windows, and kept over a restart.
const PRESENT_AT = 'presentAt'

const offer = { label: 'Show', run: (): void => openView({ kind: 'overview' }) }

/** What happened during the user's last absence. */
export const useAbsence = create<{ digest: Digest | null }>(() => ({ digest: null }))

/** Offers a summary when the user comes back. It takes no focus. */
export function noticeAbsences(): void {
  let notedAt = 0
  const note = (): void => {
    const now = Date.now()
    if (Math.abs(now - notedAt) < NOTE_EVERY_MS) return
    const leftAt = Number(localStorage.getItem(PRESENT_AT) ?? now)
    localStorage.setItem(PRESENT_AT, `${(notedAt = now)}`)
    if (now - leftAt >= AWAY_AFTER_MS) void sumUp(leftAt)
  }
  // The notice would cover the overview's own summary.
  store.subscribe(({ view, notice }) => {
    if (view?.kind === 'overview' && notice?.offer === offer) store.setState({ notice: null })
  })
  for (const event of ['keydown', 'pointermove', 'focus']) window.addEventListener(event, note, { capture: true })
}

async function sumUp(leftAt: number): Promise<void> {
  const { value: digest } = await call('digest', { since: new Date(leftAt).toISOString() })
  const summary = digest && summarizeDigest(digest)
  useAbsence.setState({ digest })
  if (summary) showNote(`Since you left: ${summary}.`, offer)
}
