import { useEffect, useRef, useState } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { report } from '../state/store'

interface Commands {
  busy: boolean
  /** The reply of the last command, if that failed and did nothing. */
  failed: Reply | null
  /** Tells whether it did anything, with its view still there. */
  run: (command: () => Promise<Reply>) => Promise<boolean>
}

/** Runs a view's commands, one at a time. An outcome that the view cannot show becomes a notice. */
export function useCommands(): Commands {
  const [busy, setBusy] = useState(false)
  const [failed, setFailed] = useState<Reply | null>(null)
  const isShown = useRef(false)
  useEffect(() => {
    isShown.current = true
    return () => void (isShown.current = false)
  }, [])

  const run: Commands['run'] = async (command) => {
    if (busy) return false
    setBusy(true)
    const reply = await command()
    const didNothing = reply.failure && (reply.value === null || (Array.isArray(reply.value) && !reply.value.length))
    setBusy(false)
    setFailed(didNothing ? reply : null)
    if (!didNothing || !isShown.current) report(reply)
    return !didNothing && isShown.current
  }
  return { busy, failed, run }
}
