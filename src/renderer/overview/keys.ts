import type { KeyboardEvent } from 'react'
import { clearMarks } from '../sidebar/marks'
import { store } from '../state/store'

const ARROWS: Record<string, [across: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
}

/** The keys that move among the cards, filter them or mark all that are `shown`. */
export function onKey(event: KeyboardEvent, shown: string[]): void {
  const { key, target, currentTarget: view } = event
  const isTyping = target instanceof HTMLInputElement && target.type === 'search'
  const cards = [...view.querySelectorAll<HTMLElement>('[data-card]')]
  const step = ARROWS[key]
  if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return
  if (isTyping && key !== 'ArrowDown' && key !== 'Enter') return
  if (isTyping) cards[0]?.focus()
  else if (step)
    neighbour(
      cards,
      cards.findIndex((card) => card.parentElement?.contains(document.activeElement)),
      step,
    )?.focus()
  else if (key === '/') view.querySelector<HTMLElement>('[type="search"]')?.focus()
  else if (key === 'a') store.setState({ marked: shown })
  else if (key === 'Escape' && store.getState().marked.length > 0) clearMarks()
  else return
  event.preventDefault()
}

/** Groups begin new rows, so the card above or below is found by where it is drawn. */
function neighbour(cards: HTMLElement[], place: number, [across, down]: [number, number]): HTMLElement | undefined {
  const from = cards[place]?.getBoundingClientRect()
  if (!from || across) return cards[from ? place + across : 0]
  const distance = (card: HTMLElement): number => {
    const { x, y } = card.getBoundingClientRect()
    return (y - from.y) * down > 0 ? Math.abs(y - from.y) * 1000 + Math.abs(x - from.x) : Infinity
  }
  return cards.filter((card) => distance(card) < Infinity).sort((a, b) => distance(a) - distance(b))[0]
}
