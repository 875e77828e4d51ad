import { Ellipsis } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import { IconButton } from '../ui/IconButton'
import { stepThroughRows } from '../ui/rows'
import { STEP_LABELS, type Step } from './steps'

export function PullMenu({
  label,
  steps,
  take,
}: {
  label: string
  steps: Step[]
  take: (step: Step) => void
}): ReactNode {
  const id = useId()
  // The steps as it opened, so that none moves into the place of another.
  const [shown, setShown] = useState<Step[]>([])
  return (
    <>
      <IconButton icon={Ellipsis} label={label} aria-haspopup="menu" popoverTarget={id} />
      <div
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        className="menu overlay"
        tabIndex={-1}
        // It takes the keyboard, or the Esc that closes it would also interrupt the agent.
        ref={(menu) => menu?.setAttribute('autofocus', '')}
        onBeforeToggle={({ newState }) => setShown(newState === 'open' ? steps : [])}
        onKeyDown={(event) => {
          event.stopPropagation()
          stepThroughRows(event, '[role="menuitem"]')
        }}
      >
        {shown.map((step) => (
          <button
            key={step}
            role="menuitem"
            disabled={!steps.includes(step)}
            onClick={({ currentTarget }) => {
              currentTarget.parentElement?.hidePopover()
              take(step)
            }}
          >
            {STEP_LABELS[step]}
          </button>
        ))}
      </div>
    </>
  )
}
