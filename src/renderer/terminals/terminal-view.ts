import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Terminal, type IEvent } from '@xterm/xterm'
import { SCROLLBACK_LINES, type Frame } from '../../shared/host-protocol'
import { setCharacterWidths } from '../../shared/character-widths'
import { ignoreHugeCounts } from '../../shared/huge-counts'
import { limitLinks } from '../../shared/link-limits'
import { noteTyping } from '../board-feed'
import { bridge } from '../bridge'
import { store } from '../state/store'
import { detectAnswers } from './answers'
import { currentLook, fontOptions } from './appearance'
import { attachClipboard } from './clipboard'
import { FrameWriter } from './frames'
import { drawOnGpu, releaseGpu } from './gpu'
import { attachKeys } from './keys'
import { attachMouse } from './mouse'
import { Scrollback } from './scrollback'

// Dragging a divider fires on every frame, and each resize makes the program redraw its whole screen.
const RESIZE_SETTLE_MS = 80

// In the page, since xterm.js draws nowhere else.
const wings = Object.assign(document.createElement('div'), { className: 'terminal-wings', inert: true })
document.body.append(wings)

/** The window's copy of one of the host's terminals. It outlives its pane, and so keeps scroll and selection. */
export class TerminalView {
  /** Empty while it is the spare. */
  id = ''
  readonly xterm = new Terminal({
    ...fontOptions(store.getState().board.settings.font),
    ...currentLook(),
    scrollback: SCROLLBACK_LINES,
    allowProposedApi: true,
    macOptionClickForcesSelection: true,
    // It would send arrow keys, which move through a dialog's options.
    altClickMovesCursor: false,
  })
  private readonly frames = new FrameWriter(this.xterm, (offset) => bridge.drawn(this.id, offset))
  readonly search = new SearchAddon()
  private readonly fit = new FitAddon()
  private readonly element = document.createElement('div')
  readonly scrollback = new Scrollback(this.xterm, this.element, () => bridge.watch(this.id, null, false))
  private settling: number | undefined
  private isMeasured = false
  private readonly observer = new ResizeObserver(() => {
    if (this.isMeasured) this.settle()
    else this.reportRoom()
    this.isMeasured = true
  })

  constructor() {
    const { xterm, element } = this
    element.className = 'terminal-view'
    for (const addon of [this.fit, this.search]) xterm.loadAddon(addon)
    setCharacterWidths(xterm.unicode)
    ignoreHugeCounts(xterm.parser)
    limitLinks(xterm)
    const isAnswer = detectAnswers(xterm.parser)
    xterm.onData((data) => isAnswer() || bridge.input(this.id, data, false))
    xterm.onKey(noteTyping)
    xterm.onBinary((data) => bridge.input(this.id, data, true))
    attachKeys(xterm, element)
    attachMouse(xterm, element)
    attachClipboard(xterm, element, () => this.id)
  }

  /** It measures its font as it opens, for which it must be in the page. Until then it only takes frames. */
  open(): void {
    const { xterm, element } = this
    if (xterm.element) return
    document.body.append(element)
    xterm.open(element)
    element.remove()
  }

  get isShown(): boolean {
    return this.element.isConnected
  }

  /** It holds something of the user's that a snapshot would not bring back. */
  get isBeingRead(): boolean {
    const { viewportY, baseY } = this.xterm.buffer.active
    return viewportY < baseY || this.xterm.hasSelection()
  }

  apply(frame: Frame): void {
    if (frame.kind !== 'snapshot') this.frames.apply(frame)
    else this.scrollback.replace(frame.lacksScrollback === true, () => this.frames.apply(frame))
  }

  show(container: HTMLElement): void {
    this.open()
    container.append(this.element)
    this.applyFont()
    // Measuring here lays out the page once more, which pays only when a snapshot can then come in the right size.
    if (this.frames.position === null) this.reportRoom()
    this.watch()
    // After the first paint, since asking for a context blocks until the GPU process answers.
    requestIdleCallback(() => void drawOnGpu(this.xterm, () => this.reportRoom()), { timeout: 500 })
  }

  /** Draws the screen once, unseen and at the size that it has, so that the first visit is as quick as any other. */
  rehearse(): void {
    this.open()
    wings.append(this.element)
    this.applyFont()
    void this.fetch()
      .then(() => next(this.xterm.onRender))
      .then(() => this.element.parentElement === wings && this.hide())
  }

  /** Asks for frames, and settles when the first is in. */
  fetch(): Promise<void> {
    this.watch()
    return next(this.xterm.onWriteParsed)
  }

  hide(): void {
    this.xterm.blur()
    this.observer.disconnect()
    this.element.remove()
    this.scrollback.cancel()
    bridge.unwatch(this.id)
  }

  /** Asks for frames, unless the whole window is out of sight. */
  watch(): void {
    if (document.hidden) return bridge.unwatch(this.id)
    const { position } = this.frames
    if (this.scrollback.isAwaited) bridge.watch(this.id, null, false)
    else bridge.watch(this.id, position, position === null || this.scrollback.isMissing)
    // An observer that starts reports once, when the page is laid out anyway.
    this.isMeasured = false
    this.observer.disconnect()
    this.observer.observe(this.element)
  }

  /** Only while it is shown, since it measures the font in the page. */
  applyFont(): void {
    this.xterm.options = fontOptions(store.getState().board.settings.font)
  }

  copySelection(): void {
    if (this.xterm.hasSelection()) bridge.copy(this.xterm.getSelection())
  }

  dispose(): void {
    releaseGpu(this.xterm)
    this.xterm.dispose()
  }

  /** Tells the program its size once that has stopped changing, and no divider is held. */
  settle(): void {
    clearTimeout(this.settling)
    this.settling = window.setTimeout(
      () => (document.querySelector('.divider:active, .sidebar-edge:active') ? this.settle() : this.reportRoom()),
      RESIZE_SETTLE_MS,
    )
  }

  /** The size itself changes with a frame from the host. */
  private reportRoom(): void {
    const size = this.isShown && this.element.parentElement !== wings && this.fit.proposeDimensions()
    // With no room at all, it proposes its minimum of 2 by 1, which would cut the cursor's line short for good.
    if (size && size.cols > 2 && size.rows > 1) bridge.resize(this.id, size)
  }
}

function next<Value>(event: IEvent<Value>): Promise<void> {
  return new Promise((resolve) => {
    const listening = event(() => resolve(listening.dispose()))
  })
}
