import type { KeyboardEvent } from 'react'

const ROW_STEPS: Record<string, number> = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }

/** Arrows, J and K move the keyboard among the handler's elements that match `selector`. */
export function stepThroughRows(event: KeyboardEvent, selector = '[data-row]'): void {
  const step = ROW_STEPS[event.key]
  if (!step) return
  event.preventDefault()
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)]
  // From a control in a list item, the step starts at that item's row.
  const own = document.activeElement?.closest('li, [role="menu"]')?.querySelector(selector)
  const from = rows.find((row) => row === event.target) ?? (event.target === event.currentTarget ? null : own)
  rows[rows.findIndex((row) => row === from) + step]?.focus()
}
