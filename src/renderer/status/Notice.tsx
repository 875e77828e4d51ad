import { X } from 'lucide-react'
import { useEffect, type ReactNode } from 'react'
import { store, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { IconButton } from '../ui/IconButton'
import { Outcome } from '../ui/Outcome'

const NOTES_SHOWN_MS = 12_000

/** Notes go by themselves. A failure stays until the user closes it. */
export function Notice(): ReactNode {
  const notice = useStore((state) => state.notice)
  useEffect(() => {
    const timer = notice && !notice.failure ? setTimeout(dismissNotice, NOTES_SHOWN_MS) : undefined
    return () => clearTimeout(timer)
  }, [notice])
  if (!notice) return null
  const { offer } = notice
  return (
    <div className="notice overlay">
      <Outcome reply={notice} />
      {offer && (
        <Button
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => {
            dismissNotice()
            offer.run()
          }}
        >
          {offer.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss" onClick={dismissNotice} />
    </div>
  )
}

export function dismissNotice(): void {
  store.setState({ notice: null })
}
