import { useEffect, useRef, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react'
import { closeDialog } from '../state/store'

/** The keyboard starts at the element marked `data-first`, or else on no control, where Enter does nothing. */
export function Modal(props: ComponentProps<'dialog'>): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => {
    dialog.current?.showModal()
    ;(dialog.current?.querySelector<HTMLElement>('[data-first]') ?? dialog.current)?.focus()
  }, [])
  // The event `close` comes a frame after Esc, and a shortcut in between would be lost.
  return <dialog ref={dialog} onCancel={closeDialog} onKeyDownCapture={ignoreHeldEnter} {...props} />
}

/** The Enter that opened a dialog may still be down, and must not submit it. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.repeat && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault()
}
