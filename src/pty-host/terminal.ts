import type { IPty } from 'node-pty'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  STATUS_OSC,
  TITLE_OSC,
  type HostEventBody,
  type Launch,
  type Look,
  type Size,
  type TerminalInfo,
} from '../shared/host-protocol'
import { Keyboard } from './keyboard'
import { answerQuery, startPty } from './pty'
import { loadScreen, saveScreen } from './saved-screens'
import { colors, Screen } from './screen'
import { Viewers, type Viewer } from './viewers'

const UNSEEN_SIZE = { cols: 120, rows: 36 }
// Output this soon after a key or a resize is the program's answer to it, and no sign of work.
const ECHO_MS = 250
const SUSPEND = '\x1a'
const CONTINUE_AFTER_MS = [300, 2000]
const OUTPUT_GAP_MS = 3000
const ACTIVITY_EVERY_MS = 500
// What a report is about is drawn just after it.
const ACTIVITY_AFTER_REPORT_MS = 80
const FRAME_POLL_MS = 10
const FRAME_WITHIN_MS = 200
const MAX_NOTIFICATIONS_A_SECOND = 20
const MAX_REPORTS_A_SECOND = 50
// Enough to see where an agent was after a power cut, and cheap enough to write for a whole fleet.
const CHECKPOINT_EVERY_MS = 20_000
const CHECKPOINT_LINES = 100

// A program that was killed leaves its modes behind. The screen stays, since it is what the user wants to see.
const INPUT_MODES_OFF = '\x18\x1b[?1000;1004;1006;2004;2026;2031;25;1l\x1b[m'
const FRESH_START = '\x1b[?1047l\x1b[!p\x1b[999H'

export interface TerminalListener {
  event(event: HostEventBody): void
  activity(info: TerminalInfo): void
}

/** A screen, its viewers, and the process that runs in it, if any. */
export class Terminal {
  readonly screen: Screen
  readonly viewers: Viewers
  keyboard: Keyboard | null = null
  private pty: IPty | null = null
  private readonly room = new WeakMap<Viewer, Size>()
  private typist: Viewer | null = null
  private isFrozen = false
  private lastStatus = ''
  private disturbedAt = 0
  private output: TerminalInfo['output'] = null
  private activity: NodeJS.Timeout | undefined
  private checkpoint: NodeJS.Timeout | undefined
  private titles: { pattern: RegExp; last?: string } | null = null
  private notifications = { second: 0, count: 0 }
  /** This second's reports, and of those past the limit the latest on each subject. */
  private reports: { count: number; held: Map<string | number, HostEventBody> } | null = null

  constructor(
    readonly id: string,
    private readonly listener: TerminalListener,
  ) {
    const saved = loadScreen(id)
    this.screen = new Screen(saved?.size ?? UNSEEN_SIZE, {
      answer: (data) => this.pty && answerQuery(this.pty, data),
      osc: (code, payload) => this.report(code, payload),
    })
    this.viewers = new Viewers(this.screen)
    if (saved) this.show(saved.data + INPUT_MODES_OFF)
  }

  get isRunning(): boolean {
    return this.pty !== null
  }

  get info(): TerminalInfo | null {
    if (!this.pty || !this.keyboard) return null
    return {
      terminal: this.id,
      pid: this.pty.pid,
      lastLine: this.screen.lastLine(),
      output: this.output,
      keyAt: this.keyboard.keyAt,
    }
  }

  async look(): Promise<Look | null> {
    for (let waited = 0; this.keyboard && this.screen.isDrawing && waited < FRAME_WITHIN_MS; waited += FRAME_POLL_MS)
      await sleep(FRAME_POLL_MS)
    if (!this.keyboard) return null
    const { keyAt, echoAt, lineOpen, stamp, requests } = this.keyboard
    return { ...this.screen.view(), keyAt, echoAt, lineOpen, stamp, typed: [...requests.keys()] }
  }

  run(launch: Launch): number {
    if (this.pty) throw new Error(`${this.id} is running already.`)
    if (this.screen.lastLine()) this.show(`${FRESH_START}${'\n'.repeat(this.screen.size.rows)}\x1b[H`)
    this.output = null
    this.isFrozen = false
    this.lastStatus = ''
    this.reports &&= { count: 0, held: new Map() }
    this.titles = launch.titles ? { pattern: new RegExp(launch.titles) } : null
    this.pty = startPty(launch, this.screen.size, (data) => this.receive(data))
    this.keyboard = new Keyboard(
      (data) => {
        this.disturbedAt = Date.now()
        this.pty?.write(data)
        if (data.toString() === SUSPEND) this.continueSoon()
      },
      () => this.screen.view(),
    )
    this.pty.onExit(({ exitCode, signal }) => {
      this.pty = this.keyboard = null
      this.show(INPUT_MODES_OFF)
      this.save()
      const exit = { code: signal ? 128 + signal : exitCode, signal: signal || null }
      this.listener.event({ kind: 'exit', exit, lastLine: this.screen.lastLine() })
    })
    this.listener.event({ kind: 'started', pid: this.pty.pid })
    return this.pty.pid
  }

  input(viewer: Viewer, data: string | Buffer): void {
    this.typist = viewer
    this.resize(viewer, this.room.get(viewer) ?? this.screen.size)
    this.viewers.expectEcho()
    this.keyboard?.press(data)
  }

  resize(viewer: Viewer, size: Size): void {
    this.room.set(viewer, size)
    if (this.typist && this.typist !== viewer && this.viewers.has(this.typist)) return
    if (size.cols === this.screen.size.cols && size.rows === this.screen.size.rows) return
    this.screen.resize(size)
    this.viewers.resized(this.screen.size)
    this.tellSize(this.screen.size)
  }

  /** SIGWINCH alone is not enough: programs ignore it when the size is the same. */
  async redraw(narrowMs: number): Promise<void> {
    const { cols, rows } = this.screen.size
    this.tellSize({ cols: cols - 1, rows })
    await sleep(narrowMs)
    this.tellSize(this.screen.size)
  }

  reportColorScheme(): void {
    const isDark = colors.background < colors.foreground
    if (this.screen.wantsColorScheme) this.pty?.write(`\x1b[?997;${isDark ? 1 : 2}n`)
  }

  freeze(): void {
    this.isFrozen = true
  }

  save(scrollback?: number): void {
    clearTimeout(this.checkpoint)
    this.checkpoint = undefined
    saveScreen(this.id, { format: 1, size: this.screen.size, data: this.screen.snapshot(scrollback) })
  }

  private tellSize({ cols, rows }: Size): void {
    this.disturbedAt = Date.now()
    try {
      this.pty?.resize(cols, rows)
    } catch {
      // The process has just ended, and its exit is on the way.
    }
  }

  /** A program that suspends itself has no shell here to bring it back. A shell's own jobs are in other groups. */
  private continueSoon(): void {
    const { pty } = this
    for (const ms of CONTINUE_AFTER_MS)
      setTimeout(() => pty && this.pty === pty && process.kill(-pty.pid, 'SIGCONT'), ms)
  }

  private show(data: string): void {
    this.screen.write(data)
    this.viewers.output(data)
  }

  private receive(data: string): void {
    if (!data || this.isFrozen) return
    this.show(data)
    this.keyboard?.noteOutput()
    const now = Date.now()
    if (Math.abs(now - this.disturbedAt) > ECHO_MS) {
      this.output = {
        from: this.output && Math.abs(now - this.output.to) < OUTPUT_GAP_MS ? this.output.from : now,
        to: now,
      }
    }
    this.checkpoint ??= setTimeout(() => this.save(CHECKPOINT_LINES), CHECKPOINT_EVERY_MS * (1 + Math.random()))
    if (!this.activity) this.announceActivity(ACTIVITY_EVERY_MS)
  }

  private announceActivity(afterMs: number): void {
    clearTimeout(this.activity)
    this.activity = setTimeout(() => {
      this.activity = undefined
      const { info } = this
      if (info) this.listener.activity(info)
    }, afterMs)
  }

  private report(code: number, payload: string): void {
    if (code === TITLE_OSC) {
      const part = this.titles?.pattern.exec(payload)?.[0]
      if (!this.titles || part === undefined || part === this.titles.last) return
      payload = this.titles.last = part
    }
    const event = { kind: 'osc', code, payload } as const
    if (code !== STATUS_OSC && code !== TITLE_OSC) return this.notify(event)
    this.keyboard?.noteReport(code === STATUS_OSC && payload.includes('state=idle'))
    if (!payload.includes('state=working')) this.announceActivity(ACTIVITY_AFTER_REPORT_MS)
    if (code === STATUS_OSC && payload === this.lastStatus) return
    if (code === STATUS_OSC) this.lastStatus = payload
    // A report with an id is about something else, so only one with the same id replaces it.
    this.reportState(/(?:^|:)id=([^:]*)/.exec(payload)?.[1] ?? code, event)
  }

  private notify(event: HostEventBody): void {
    const second = Math.floor(Date.now() / 1000)
    if (second !== this.notifications.second) this.notifications = { second, count: 0 }
    if (++this.notifications.count <= MAX_NOTIFICATIONS_A_SECOND && this.pty) this.listener.event(event)
  }

  /** Past the limit only a second's last report on a subject is passed on, so the state still ends up true. */
  private reportState(subject: string | number, event: HostEventBody): void {
    if (!this.pty) return
    if (!this.reports) {
      this.reports = { count: 0, held: new Map() }
      setTimeout(() => {
        for (const latest of this.reports?.held.values() ?? []) if (this.pty) this.listener.event(latest)
        this.reports = null
      }, 1000)
    }
    if (++this.reports.count <= MAX_REPORTS_A_SECOND) return this.listener.event(event)
    const { held } = this.reports
    held.delete(subject)
    // The terminal's own state has no id, and is never crowded out.
    if (held.size < MAX_REPORTS_A_SECOND || typeof subject === 'number') held.set(subject, event)
  }
}
