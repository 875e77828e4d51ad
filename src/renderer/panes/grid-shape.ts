import type { GridSize } from '../../shared/bridge'

export interface Room {
  width: number
  height: number
}

// In pixels: 80 columns and a dozen rows, under a header.
const SMALLEST_PANE: Room = { width: 600, height: 230 }
// Programs need width more than height, so a pane of these proportions is the most useful for its area.
const BEST_ASPECT = 1.3

/** `all` pages once panes would be too small to read, but never shows fewer than the largest fixed grid. */
export function panesPerPage(grid: GridSize, { width, height }: Room): number {
  if (grid !== 'all') return grid
  return Math.max(9, Math.floor(width / SMALLEST_PANE.width) * Math.floor(height / SMALLEST_PANE.height))
}

export function columnsFor(count: number, { width, height }: Room): number {
  const usefulSize = (columns: number): number =>
    Math.min(width / columns, (height / Math.ceil(count / columns)) * BEST_ASPECT)
  const choices = Array.from({ length: count }, (_, index) => index + 1)
  return choices.reduce((best, columns) => (usefulSize(columns) > usefulSize(best) ? columns : best), 1)
}

/** Moves the divider after track `index` to `to`, a share of the whole. Only its two neighbours change. */
export function moveDivider(shares: number[], index: number, to: number): number[] {
  const start = dividerAt(shares, index - 1)
  const both = dividerAt(shares, index + 1) - start
  // A third of an even share keeps a pane's header usable.
  const least = Math.min(1 / shares.length / 3, both / 2)
  const first = Math.max(least, Math.min(both - least, to - start))
  return shares.toSpliced(index, 2, first, both - first)
}

export function dividerAt(shares: number[], index: number): number {
  return shares.slice(0, index + 1).reduce((sum, share) => sum + share, 0)
}
