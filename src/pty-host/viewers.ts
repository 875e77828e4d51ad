import type { FrameBody, Position, Size } from '../shared/host-protocol'
import type { Screen } from './screen'

// In characters. Past this, a snapshot costs the viewer less than the frames that it missed.
const MAX_BACKLOG = 256 * 1024
const MAX_DEPARTED = 8
// Output that soon follows other output is gathered for this long, since each frame costs two hops to the window.
const GATHER_MS = 8
// While the user types in one terminal, the others are drawn only about twice a second, and not all in one frame.
const TYPING_MS = 1000
const GATHER_BESIDE_TYPING_MS = 400

let typing: { in: Viewers | null; at: number } = { in: null, at: 0 }

/** One connection's view of one terminal. */
export interface Viewer {
  send(body: FrameBody, position: Position): void
}

interface Progress {
  sent: number
  drawn: number
  /** Frames were withheld, so the next one must be a snapshot. */
  skipped: boolean
  screenOnly: boolean
}

/** Sends a screen's changes to those who watch it, without ever waiting for them. */
export class Viewers {
  private readonly epoch = Math.random()
  private offset = 0
  private readonly watching = new Map<Viewer, Progress>()
  /** The frames that a viewer may still need, each with the offset at its start. */
  private readonly recent: { body: FrameBody; from: number }[] = []
  private gathering: NodeJS.Timeout | null = null
  /** Of the latest viewers that have left, until they are back. */
  private departed: Progress[] = []
  /** The offsets after the latest resize, and after the latest that reached the screen's packed lines. */
  private resizedAt = 0
  private outgrownAt = 0

  constructor(private readonly screen: Screen) {}

  get count(): number {
    return this.watching.size
  }

  has(viewer: Viewer): boolean {
    return this.watching.has(viewer)
  }

  add(viewer: Viewer, from: Position | null, screenOnly: boolean): void {
    const sent = from?.epoch === this.epoch ? from.offset : -1
    const progress = { sent, drawn: sent, skipped: false, screenOnly }
    const earlier = this.departed.findIndex((each) => each.drawn <= sent && sent <= each.sent)
    if (earlier >= 0) this.departed.splice(earlier, 1)
    this.watching.set(viewer, progress)
    this.catchUp(viewer, progress)
  }

  remove(viewer: Viewer): void {
    const progress = this.watching.get(viewer)
    if (progress) this.departed = [...this.departed, progress].slice(-MAX_DEPARTED)
    this.watching.delete(viewer)
  }

  drawn(viewer: Viewer, offset: number): void {
    const progress = this.watching.get(viewer)
    if (!progress) return
    progress.drawn = offset
    this.catchUp(viewer, progress)
  }

  output(data: string): void {
    this.append({ kind: 'data', data }, data.length)
  }

  resized(size: Size): void {
    this.resizedAt = this.offset + 1
    if (this.screen.hasOnlyPackedScrollback) this.outgrownAt = this.resizedAt
    this.append({ kind: 'size', size }, 1)
  }

  /** The echo of a key must not wait behind the gathering. */
  expectEcho(): void {
    typing = { in: this, at: Date.now() }
    if (this.gathering) clearTimeout(this.gathering)
    this.gathering = null
    this.flush()
  }

  private append(body: FrameBody, length: number): void {
    this.recent.push({ body, from: this.offset })
    this.offset += length
    this.dropUnneeded()
    if (!this.gathering && this.watching.size > 0) this.flushAndGather()
  }

  private dropUnneeded(): void {
    const positions = [...this.departed, ...this.watching.values()].map(({ drawn }) => drawn)
    const needed = Math.min(...positions.filter((at) => this.offset - at <= MAX_BACKLOG))
    const first = this.recent.findIndex((_, index) => (this.recent[index + 1]?.from ?? this.offset) > needed)
    this.recent.splice(0, first < 0 ? Infinity : first)
  }

  private flushAndGather(): void {
    this.flush()
    const flushed = this.offset
    const isBesideTyping = typing.in !== this && Math.abs(Date.now() - typing.at) < TYPING_MS
    this.gathering = setTimeout(
      () => {
        this.gathering = null
        if (this.offset > flushed) this.flushAndGather()
      },
      isBesideTyping ? GATHER_BESIDE_TYPING_MS * (1 + Math.random()) : GATHER_MS,
    )
  }

  private flush(): void {
    for (const [viewer, progress] of this.watching) this.catchUp(viewer, progress)
  }

  private catchUp(viewer: Viewer, progress: Progress): void {
    if (progress.sent === this.offset) return
    progress.skipped ||= this.offset - progress.drawn > MAX_BACKLOG
    progress.skipped ||= progress.sent < (this.recent[0]?.from ?? this.offset)
    // A resize can bring lines back from the scrollback, so it ends alike only where both sides have the same.
    progress.skipped ||= progress.sent < (progress.screenOnly ? this.resizedAt : this.outgrownAt)
    if (progress.skipped && progress.drawn < progress.sent) return
    if (progress.skipped) {
      const { screen } = this
      const lacksScrollback = (progress.screenOnly &&= screen.hasScrollback)
      const data = screen.snapshot(lacksScrollback ? 0 : undefined)
      viewer.send({ kind: 'snapshot', size: screen.size, data, lacksScrollback }, this.at(this.offset))
      Object.assign(progress, { skipped: false, drawn: this.offset - 1 })
    } else {
      const missed = this.recent.slice(this.recent.findLastIndex(({ from }) => from <= progress.sent))
      let data = ''
      for (const [index, { body }] of missed.entries()) {
        const next = missed[index + 1]
        if (body.kind === 'data') data += body.data
        if (body.kind === 'data' && next?.body.kind === 'data') continue
        viewer.send(body.kind === 'data' ? { kind: 'data', data } : body, this.at(next?.from ?? this.offset))
        data = ''
      }
    }
    progress.sent = this.offset
  }

  private at(offset: number): Position {
    return { epoch: this.epoch, offset }
  }
}
