import { useEffect, useRef, type RefObject } from 'react'

/** Scrolls the element into view when it becomes the selected one. */
export function useReveal<Target extends Element>(selected: boolean): RefObject<Target | null> {
  const element = useRef<Target>(null)
  useEffect(() => {
    if (selected) element.current?.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }, [selected])
  return element
}
