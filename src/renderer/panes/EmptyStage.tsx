import { FolderGit2, SquarePen } from 'lucide-react'
import type { ReactNode } from 'react'
import { perform } from '../actions'
import { shortcutOf } from '../shortcuts'
import { useStore } from '../state/store'

const NO_PROJECT = {
  Icon: FolderGit2,
  title: 'Start with a project',
  text: 'Choose a git repository or any other folder, or drop one on this window.',
  button: 'Add a project',
  action: 'addProject',
} as const

const NO_AGENT = {
  Icon: SquarePen,
  title: 'Put an agent to work',
  text: 'Each one gets its own branch, worktree and terminal. Muster calls you when it needs you.',
  button: 'Start an agent',
  action: 'newAgent',
} as const

export function EmptyStage(): ReactNode {
  const { Icon, title, text, button, action } = useStore(({ board }) => (board.projects[0] ? NO_AGENT : NO_PROJECT))
  return (
    <div className="empty-stage">
      <Icon size={32} strokeWidth={1.25} />
      <h2>{title}</h2>
      <p>{text}</p>
      <button className="button primary" onClick={() => perform(action)}>
        {button}
      </button>
      <kbd>{shortcutOf(action)}</kbd>
    </div>
  )
}
