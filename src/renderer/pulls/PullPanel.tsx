import './pulls.css'
import { CircleDot, RefreshCw, TriangleAlert } from 'lucide-react'
import { memo, useState, type KeyboardEvent, type ReactNode } from 'react'
import { call } from '../bridge'
import { arrange, focusSelected, openDialog, report, useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { Edge } from '../ui/Edge'
import { IconButton } from '../ui/IconButton'
import { stepThroughRows } from '../ui/rows'
import { Checked } from './Checked'
import { PullList } from './PullList'
import { SelectedWork } from './SelectedWork'

const MIN_WIDTH = 300

export const PullPanel = memo(function PullPanel(): ReactNode {
  const width = useStore((state) => state.layout.pullsWidth)
  return (
    <aside className="panel pulls" aria-label="Pull requests" style={{ width }} onKeyDown={moveFocus}>
      <Header />
      {/* A click leaves the keyboard in the terminal. */}
      <div className="pulls-body" onMouseDown={(event) => event.preventDefault()}>
        <PullList />
        {/* What comes and goes is under the list, where it moves no row. */}
        <HostProblems />
        <SelectedWork />
      </div>
      <Edge side="right" width={width} min={MIN_WIDTH} resize={(pullsWidth) => arrange({ pullsWidth })} />
    </aside>
  )
})

function Header(): ReactNode {
  const [busy, setBusy] = useState(false)
  const oldest = useStore(({ board }) => board.hosts.flatMap(({ checkedAt }) => checkedAt ?? []).toSorted()[0])
  const refresh = async (): Promise<void> => {
    setBusy(true)
    const reply = await call('prs', { refresh: true })
    // Its notes are the hosts' problems, which the panel shows anyway.
    report({ ...reply, notes: [] })
    setBusy(false)
  }
  return (
    <header className="bar">
      <h2>Pull requests</h2>
      <span className="cut grow faint">{busy ? 'Checking…' : oldest && <Checked at={oldest} />}</span>
      <IconButton icon={RefreshCw} label="Refresh" aria-busy={busy} onClick={() => busy || void refresh()} />
      <ActionButton icon={CircleDot} action="issues" />
    </header>
  )
}

function HostProblems(): ReactNode {
  const hosts = useStore((state) => state.board.hosts)
  return hosts
    .filter(({ problem, needsToken }) => problem || needsToken)
    .map(({ host, problem, needsToken }) => (
      <div key={host} className="host-problem" role="status">
        <TriangleAlert size={14} className="attention" />
        <p className="grow">{problem ?? `Muster has no login for ${host}.`}</p>
        {needsToken && <Button onClick={() => openDialog({ kind: 'connect', service: host })}>Connect…</Button>}
      </div>
    ))
}

function moveFocus(event: KeyboardEvent): void {
  if (event.key === 'Escape') focusSelected()
  stepThroughRows(event)
}
