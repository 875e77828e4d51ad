import type { Reply } from '../../shared/core-protocol'
import type { InboxEntry } from '../../shared/inbox'
import { splitName } from '../../shared/remote'
import { call } from '../bridge'
import type { Move } from '../inbox/move'
import { openView, store } from '../state/store'
import { remediesFor } from './remedies'

/** The inbox's moves for trouble that Muster has seen coming. Each deals with its entry. */
export function foresightMoves({ reason, detail }: InboxEntry, agent: string): Move[] {
  if (reason === 'looping') {
    const unstick = (how: 'nudge' | 'interrupt' | 'restart') => (): Promise<Reply> => call('unstick', { agent, how })
    return [
      { key: 'N', label: 'Nudge', isMain: true, settle: unstick('nudge') },
      { key: 'I', label: 'Interrupt', settle: unstick('interrupt') },
      { key: 'M', label: 'Restart on a stronger model', settle: unstick('restart') },
    ]
  }
  if (reason !== 'conflict') return []
  // It may also conflict with others that the entry does not name, such as a rival from its own spawn.
  const named = detail.split(/[\s,]+/)
  const conflict = store
    .getState()
    .board.conflicts.find(
      ({ agents, base, files }) =>
        files.length > 0 && agents.at(-1) === agent && named.includes(base ?? splitName(agents[0]).own),
    )
  return [
    ...(conflict ? remediesFor(agent, conflict) : []).map(({ key, label, input }, place) => ({
      key,
      label,
      isMain: place === 0,
      settle: () => call('reconcile', input),
    })),
    { key: 'V', label: 'Open the radar', show: () => openView({ kind: 'radar' }) },
  ]
}
