import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { ACTIONS, type Action } from '../../shared/actions'
import { perform } from '../actions'
import { shortcutOf } from '../shortcuts'
import { goTo } from '../state/store'
import { IconButton } from './IconButton'

/** With `terminal`, the action applies to that pane. */
export function ActionButton(props: { icon: LucideIcon; action: Action; terminal?: string }): ReactNode {
  const { icon, action, terminal } = props
  const onClick = (): void => {
    if (terminal) goTo(terminal)
    perform(action)
  }
  const label = ACTIONS[action].label.replace('…', '')
  return <IconButton icon={icon} label={label} data-action={action} shortcut={shortcutOf(action)} onClick={onClick} />
}
