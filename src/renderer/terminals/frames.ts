import type { Terminal } from '@xterm/xterm'
import type { Frame, Position } from '../../shared/host-protocol'

// CAN ends a sequence that was cut short. A full reset leaves a hidden cursor hidden.
const RESET = '\x18\x1bc\x1b[?25h'

/** Applies the host's frames to a terminal, in order and each character once. */
export class FrameWriter {
  /** Where the frames that were handed to the terminal end. */
  position: Position | null = null

  constructor(
    private readonly terminal: Pick<Terminal, 'write' | 'resize'>,
    private readonly onDrawn: (offset: number) => void,
  ) {}

  apply(frame: Frame): void {
    const { terminal } = this
    const { position } = frame
    // Frames that were on their way when a pane was hidden come again if it is shown at once.
    const fresh = position.epoch === this.position?.epoch ? position.offset - this.position.offset : Infinity
    if (fresh <= 0 && frame.kind !== 'snapshot') return
    // A reset makes xterm.js draw every row once more, and a new terminal needs none.
    const resets = frame.kind === 'snapshot' && this.position !== null
    this.position = position
    if (frame.kind !== 'data') {
      const { cols, rows } = frame.size
      terminal.write(resets ? RESET : '', () => terminal.resize(cols, rows))
    }
    const data = frame.kind === 'size' ? '' : frame.kind === 'data' ? frame.data.slice(-fresh) : frame.data
    terminal.write(data, () => {
      if (this.position === position) this.onDrawn(position.offset)
    })
  }
}
