import type { Terminal } from '@xterm/xterm'

/** A terminal starts with its screen alone. This fetches the lines above it when the user reaches for them. */
export class Scrollback {
  isMissing = false
  /** What is to be done once it is here. Null unless it has been asked for. */
  private waiting: (() => void)[] | null = null

  constructor(
    private readonly terminal: Terminal,
    element: HTMLElement,
    private readonly request: () => void,
  ) {
    // A program that has the whole screen does its own scrolling.
    const isWanted = (): boolean => this.isMissing && terminal.buffer.active.type === 'normal'
    const early = { capture: true, passive: true }
    // The pointer comes before the scroll bar and a selection.
    element.addEventListener('pointermove', () => isWanted() && this.load(), early)
    element.addEventListener(
      'wheel',
      ({ deltaY }) => {
        if (!isWanted() || deltaY >= 0 || terminal.modes.mouseTrackingMode !== 'none') return
        this.load(() => terminal.scrollLines(Math.floor((deltaY * terminal.rows) / element.clientHeight)))
      },
      early,
    )
    element.addEventListener(
      'keydown',
      ({ key, shiftKey }) => isWanted() && shiftKey && key === 'PageUp' && this.load(() => terminal.scrollPages(-1)),
      early,
    )
  }

  get isAwaited(): boolean {
    return this.waiting !== null
  }

  load(then: () => void = () => {}): void {
    if (!this.isMissing) return then()
    if (!this.waiting) this.request()
    ;(this.waiting ??= []).push(then)
  }

  cancel(): void {
    this.waiting = null
  }

  /** Wraps the writing of a snapshot. One that only adds the scrollback leaves the selection where it is. */
  replace(lacksScrollback: boolean, write: () => void): void {
    const { terminal } = this
    const selection = this.waiting && terminal.getSelectionPosition()
    const { baseY } = terminal.buffer.active
    write()
    this.isMissing ||= lacksScrollback
    terminal.write('', () => {
      this.isMissing = lacksScrollback
      if (lacksScrollback) return
      if (selection) {
        const { start, end } = selection
        const length = (end.y - start.y) * terminal.cols + end.x - start.x
        terminal.select(start.x, start.y + terminal.buffer.active.baseY - baseY, length)
      }
      const waiting = this.waiting ?? []
      this.waiting = null
      // After this write has been announced: the search addon would take it for new output, and search again later.
      for (const then of waiting) queueMicrotask(then)
    })
  }
}
