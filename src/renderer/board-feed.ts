import type { BoardUpdate } from '../shared/board'
import { bridge } from './bridge'
import { receiveBoard } from './state/store'

const TYPING_MS = 300
const HELD_MS = 500

let typedAt = -Infinity
const held: BoardUpdate[] = []
let timer: number | undefined

/** Shows each change of the board at once, except while the user types in a terminal: the echo must not wait for it. */
export function connectBoard(): void {
  bridge.on('board', (update) => {
    held.push(update)
    if (performance.now() - typedAt > TYPING_MS) release()
    else timer ??= window.setTimeout(release, HELD_MS)
  })
}

/** After Enter, what follows from it is what the user waits for. */
export function noteTyping({ key }: { key: string }): void {
  typedAt = key === '\r' ? -Infinity : performance.now()
}

/** Comes before anything that acts on the board. What the action brings, such as a new shell, is not held either. */
export function showHeldBoard(): void {
  typedAt = -Infinity
  release()
}

function release(): void {
  clearTimeout(timer)
  timer = undefined
  if (held.length > 0) receiveBoard(held.splice(0))
}
