import type { ReactNode } from 'react'
import { useShallow } from 'zustand/react/shallow'
import { perform } from '../actions'
import { selectedPane, useStore, type State } from '../state/store'
import { Button } from '../ui/Button'
import { Check } from '../ui/Check'
import { hasOwnBranch } from './agent-actions'

interface Work {
  name: string
  reactions: boolean
  onGitHub: boolean
  /** The number of its open PR. */
  open: number | null
}

function selectedWork(state: State): Work | null {
  const agent = selectedPane(state)?.agent
  if (!agent || !hasOwnBranch(agent)) return null
  const { name, project, reactions, pr } = agent
  const onGitHub = state.board.hosts.some(({ projects }) => projects.includes(project ?? ''))
  return { name, reactions, onGitHub, open: pr?.state === 'open' ? pr.number : null }
}

/** The ways to ship the selected agent's branch. */
export function SelectedWork(): ReactNode {
  const work = useStore(useShallow(selectedWork))
  if (!work) return null
  const { name, reactions, onGitHub, open } = work
  return (
    <footer role="group" aria-label={`Work of ${name}`}>
      <div>
        <b className="cut">{name}</b>
        <span className="cut grow faint">{open ? `has PR #${open}` : 'has no open PR'}</span>
        <Check
          label="Reactions"
          title="Muster sends it failed checks, reviews and conflicts"
          checked={reactions}
          onChange={() => perform('toggleReactions')}
        />
      </div>
      <div>
        {onGitHub && <Button onClick={() => perform('createPull')}>{open ? 'Push…' : 'Create PR…'}</Button>}
        {!open && <Button onClick={() => perform('land')}>Land…</Button>}
        <Button onClick={() => perform('diff')}>Changes</Button>
        <Button title="A second program reviews its diff" onClick={() => perform('review')}>
          Get a review
        </Button>
      </div>
    </footer>
  )
}
