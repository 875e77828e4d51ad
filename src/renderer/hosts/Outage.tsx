import { Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeOutage, splitName } from '../../shared/remote'
import { openDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'

/** Null for this machine, and for a host that is connected. */
export function useOutage(host: string | null): string | null {
  return useStore(({ board, now }) => {
    const remote = board.remotes.find(({ name }) => name === host)
    return remote ? describeOutage(remote, now) : null
  })
}

const showHosts = (): void => openDialog({ kind: 'hosts' })

export function OutageLink({ project }: { project: string }): ReactNode {
  const outage = useOutage(splitName(project).host)
  if (!outage) return null
  return (
    <button type="button" className="approval-link attention" onClick={showHosts}>
      <Unplug size={14} />
      {outage}
    </button>
  )
}

/** Lies over a screen that is no longer live. */
export function OutageBanner({ host }: { host: string }): ReactNode {
  const outage = useOutage(host)
  if (!outage) return null
  return (
    <div className="resume-banner overlay" role="status">
      <span>{outage}. Keys are not sent.</span>
      <Button onClick={showHosts}>Details…</Button>
    </div>
  )
}
