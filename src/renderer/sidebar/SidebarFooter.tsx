import { Archive, CircleDollarSign, GitBranchPlus, Megaphone, Radar, Settings, Stethoscope, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { perform } from '../actions'
import { useStore } from '../state/store'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { IconButton } from '../ui/IconButton'
import { clearMarks } from './marks'

/** The fleet's actions, or those for the marked agents. */
export function SidebarFooter(): ReactNode {
  const marked = useStore((state) => state.marked.length)
  return marked > 0 ? (
    <footer className="bar" data-marked>
      <b className="cut grow">{marked} marked</b>
      <Button onClick={() => perform('tell')}>Prompt…</Button>
      <Button onClick={() => perform('kill')}>Kill</Button>
      <IconButton icon={X} label="Clear the marks" onClick={clearMarks} />
    </footer>
  ) : (
    <footer className="bar">
      <ActionButton icon={Megaphone} action="broadcast" />
      <ActionButton icon={GitBranchPlus} action="adopt" />
      <ActionButton icon={Radar} action="radar" />
      <ActionButton icon={CircleDollarSign} action="costs" />
      <span className="grow" />
      <ActionButton icon={Archive} action="archive" />
      <ActionButton icon={Stethoscope} action="doctor" />
      <ActionButton icon={Settings} action="settings" />
    </footer>
  )
}
