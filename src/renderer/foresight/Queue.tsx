import './foresight.css'
import { ArrowDownToLine, ArrowUpToLine } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { call } from '../bridge'
import { goTo, report, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { IconButton } from '../ui/IconButton'

export async function moveInQueue(names: string[], to: 'first' | 'last'): Promise<void> {
  if (names.length > 0) report(await call('queue', { [to]: names }))
}

/** Its place in line, and the ways to change that. */
export function QueueControls({ name, onStart }: { name: string; onStart?: () => void }): ReactNode {
  const place = useStore(({ board }) => board.queue.indexOf(name) + 1)
  const length = useStore(({ board }) => board.queue.length)
  const start = async (): Promise<void> => {
    onStart?.()
    report(await call('resume', { agents: [name] }))
  }
  return (
    <div className="queue-controls" role="group" aria-label={`Place of ${name} in the queue`}>
      <output className="grow muted" aria-live="off">{`${place} of ${length}`}</output>
      <IconButton icon={ArrowUpToLine} label="Move to the front" onClick={() => void moveInQueue([name], 'first')} />
      <IconButton icon={ArrowDownToLine} label="Move to the end" onClick={() => void moveInQueue([name], 'last')} />
      <Button onClick={start}>Start anyway</Button>
    </div>
  )
}

export function QueueBanner({ agent: { name, step } }: { agent: AgentView }): ReactNode {
  return (
    <div className="resume-banner overlay">
      <span>{step ?? 'Queued'}</span>
      <QueueControls name={name} onStart={() => goTo(name)} />
    </div>
  )
}
