import './archive.css'
import { GitBranch, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ArchivedAgent } from '../../shared/archive'
import { formatBytes } from '../../shared/text'
import { call } from '../bridge'
import { goTo, useStore } from '../state/store'
import { Age } from '../ui/Age'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { IconButton } from '../ui/IconButton'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'

/** With no `agent`, it is the whole archive. */
interface Emptying {
  agent?: string
  size: string
}

function sizeOf(entries: ArchivedAgent[]): string {
  return formatBytes(entries.reduce((sum, { bytes }) => sum + bytes, 0))
}

export function ArchiveDialog(): ReactNode {
  const [emptying, setEmptying] = useState<Emptying | null>(null)
  return emptying ? <EmptyDialog {...emptying} back={() => setEmptying(null)} /> : <ArchiveList empty={setEmptying} />
}

function ArchiveList({ empty }: { empty: (emptying: Emptying) => void }): ReactNode {
  const fleetSize = useStore((state) => state.board.agents.length)
  const reply = useQuery('archive list', {}, fleetSize)
  const { busy, failed, run } = useCommands()
  const [chosen, setChosen] = useState('')
  const entries = reply?.value ?? []
  const restore = async (agent: string): Promise<void> => {
    if (!busy) setChosen(agent)
    if (await run(() => call('restore', { agent }))) goTo(agent)
  }
  return (
    <Dialog
      wide
      title="Archive"
      footer={
        <>
          {entries.length > 0 && (
            <Button look="danger" onClick={() => empty({ size: sizeOf(entries) })}>
              Empty the archive ({sizeOf(entries)})…
            </Button>
          )}
          <CloseButton />
        </>
      }
    >
      <p className="muted">
        {reply?.value?.length === 0 && 'The archive is empty. '}
        An agent that you kill is kept here, with its commits, its files and its conversation.
      </p>
      {!reply && <b>Reading the archive…</b>}
      <ul className="archive">
        {entries.map((entry) => (
          <li key={entry.name} aria-label={entry.name}>
            <b className="cut">{entry.name}</b>
            <span className="cut muted" title={entry.summary ?? undefined}>
              {entry.summary}
            </span>
            <span className="mono cut faint" title={entry.branch ?? undefined}>
              {entry.branch && <GitBranch size={11} />}
              {entry.branch}
            </span>
            <Age since={entry.archivedAt} />
            <span className="size">{sizeOf([entry])}</span>
            <Button aria-disabled={busy && chosen === entry.name} onClick={() => restore(entry.name)}>
              Restore
            </Button>
            <IconButton
              icon={Trash2}
              label={`Empty ${entry.name}…`}
              onClick={() => empty({ agent: entry.name, size: sizeOf([entry]) })}
            />
          </li>
        ))}
      </ul>
      <Outcome reply={failed ?? reply} />
    </Dialog>
  )
}

function EmptyDialog({ agent, size, back }: Emptying & { back: () => void }): ReactNode {
  const { busy, failed, run } = useCommands()
  const empty = async (): Promise<void> => {
    if (await run(() => call('archive empty', { agents: agent ? [agent] : [] }))) back()
  }
  return (
    <Dialog
      title={agent ? `Empty the archive of ${agent}?` : 'Empty the archive?'}
      footer={
        <>
          <Button look="danger" aria-disabled={busy} onClick={empty}>
            Empty and free up to {size}
          </Button>
          <Button data-first look="primary" onClick={back}>
            Keep
          </Button>
        </>
      }
    >
      <p>
        <b>Lost for good:</b> ignored files, such as <span className="mono">.env</span>, and Muster’s copy of the
        conversation.{agent && ' So is work that no git ref can hold, such as a nested repository.'}
      </p>
      <p className="muted">
        Commits, edits and untracked files stay in the repository, and <span className="mono">muster restore</span>{' '}
        still brings them back.{!agent && ' An agent with work that no git ref can hold is left as it is.'}
      </p>
      <Outcome reply={failed} />
    </Dialog>
  )
}
