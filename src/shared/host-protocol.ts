import type { Exit } from './agent'
import type { Environment } from './core-protocol'

/** A host outlives upgrades, so raise this with any change that a running host would misread. */
export const HOST_PROTOCOL = 1

export const SCROLLBACK_LINES = 5000

/** The sequence with which programs report their state. */
export const STATUS_OSC = 7501
/** The code under which a window title is passed on. */
export const TITLE_OSC = 2

export interface Size {
  cols: number
  rows: number
}

/**
 * A place in one terminal's stream of frames. Data advances the offset by its length, and a size by 1. Offsets of
 * different epochs are unrelated.
 */
export interface Position {
  epoch: number
  offset: number
}

/**
 * What a viewer applies to its own terminal, strictly in order. A snapshot replaces everything. A viewer changes
 * size only on a frame, so that it parses each byte at the same size as the host did.
 */
export type FrameBody =
  | { kind: 'snapshot'; size: Size; data: string; lacksScrollback?: boolean }
  | { kind: 'size'; size: Size }
  | { kind: 'data'; data: string }
export type Frame = FrameBody & { terminal: string; position: Position }

/** What a window may ask. A terminal that has ended shows its last screen, and goes on when it is run again. */
export interface ViewerApi {
  /**
   * Starts frames: from the last position that the viewer applied where possible, else with a snapshot. A viewer that
   * does without the scrollback says `screenOnly`. It then gets snapshots without it, also in place of a size.
   */
  watch(terminal: string, from: Position | null, screenOnly?: boolean): void
  unwatch(terminal: string): void
  /** Tells how far the viewer has drawn. One that falls far behind is skipped ahead with a snapshot. */
  drawn(terminal: string, offset: number): void
  /** `binary` is for xterm.js's `onBinary`: one byte a character. */
  input(terminal: string, data: string, binary: boolean): void
  /** The size that this viewer has room for. The viewer that typed last gets its way. */
  resize(terminal: string, size: Size): void
  /** The colours, as #rrggbb, to report to programs that ask. */
  setColors(colors: { foreground: string; background: string }): void
}

export interface ViewerEvents {
  frame(frame: Frame): void
}

export interface Launch {
  file: string
  args: string[]
  cwd: string
  env: Environment
  /** A regular expression. The part of a window title that matches counts as a status report when it changes. */
  titles?: string
}

export interface TerminalInfo {
  terminal: string
  pid: number
  lastLine: string | null
  /** The latest stretch of output that was neither an echo nor a redraw after a resize. */
  output: { from: number; to: number } | null
  /** When the user last pressed a key in it. */
  keyAt: number
}

/** A terminal at one moment. */
export interface Look {
  /** The visible rows. Dim text, which programs use for placeholders, is blank. */
  rows: string[]
  cursor: { x: number; y: number; visible: boolean }
  bracketedPaste: boolean
  keyAt: number
  /** When the program first printed after the user's latest text. Null until it has, and the screen has changed. */
  echoAt: number | null
  /** The user has typed since their last Enter. */
  lineOpen: boolean
  /** Changes with each key and each status report. */
  stamp: number
  /** The ids of the latest typing that this process was given. */
  typed: string[]
}

export interface Typing {
  /** Each id is typed once, however often it is asked for. */
  id: string
  /** That of the look on which this was decided. Null types whatever has happened. */
  stamp: number | null
  text: string
  /** Null for no Enter. */
  enterAfterMs: number | null
  /** The wait for the Enter begins when the text shows at the cursor. It is left out if the text does not. */
  awaitsEcho?: 'at-visible-cursor' | 'at-hidden-cursor'
  /** Only one of these counts as that echo, for a program whose half-drawn dialogs leave the cursor anywhere. */
  echoes?: string[]
  /** It counts as the user's own keys. */
  asUser?: boolean
}

/**
 * `refused`: nothing was written. `no-enter`: the text was, but its Enter was not safe. `dropped`: the text met a dialog,
 * got no Enter, and may be typed again.
 */
export type Typed = 'typed' | 'refused' | 'no-enter' | 'dropped'

export type HostEventBody =
  | { kind: 'started'; pid: number }
  | { kind: 'osc'; code: number; payload: string }
  | { kind: 'exit'; exit: Exit; lastLine: string | null }
export type HostEvent = HostEventBody & { terminal: string; seq: number; at: number }

/** In rising order: a core yields the home to one of a later kind. */
export const CORE_KINDS = ['background', 'app', 'serve'] as const
export type CoreKind = (typeof CORE_KINDS)[number]

export interface Grant {
  /** Event numbers count within one host. */
  host: string
  running: TerminalInfo[]
  /** Those that no core has acknowledged. */
  events: HostEvent[]
}

/** What the core that owns the home may ask. */
export interface OwnerApi {
  /** Null when another core keeps the home. `successor` is started if this core goes while terminals run. */
  claim(claim: { protocol: number; kind: CoreKind; successor: Launch }): Promise<Grant | null>
  run(terminal: string, launch: Launch): number
  running(): TerminalInfo[]
  /** That of the terminal's last run. It may hold secrets, so it is never on disk. */
  environment(terminal: string): Environment | null
  /** For a launch that is yet to come. */
  keepEnvironment(terminal: string, env: Environment): void
  text(terminal: string, lines: number): string[]
  /** Null when nothing runs in it. */
  look(terminal: string): Promise<Look | null>
  type(terminal: string, typing: Typing): Promise<Typed>
  /** Makes the program draw its whole screen again, by telling it for a while that it has one column less. */
  redraw(terminal: string, narrowMs: number): Promise<void>
  /** Whether a visible pane, or `attach`, shows it. */
  isWatched(terminal: string): boolean
  acknowledge(terminal: string, seq: number): void
  /** Keeps the screen as it is until the process ends, since a full-screen program wipes it on the way out. */
  freeze(terminal: string): void
  /** Drops the screen and environment of a terminal that has ended. */
  forget(terminal: string): void
  /** Has a successor follow this core even if no terminal runs. */
  needCore(isNeeded: boolean): void
  shutDown(): void
}

export interface OwnerEvents {
  event(event: HostEvent): void
  activity(info: TerminalInfo): void
  yieldHome(): void
}
