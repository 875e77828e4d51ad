import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { allAttention, type Request } from '../../shared/agent'
import type { HostEvent, Look, TerminalInfo } from '../../shared/host-protocol'
import { oneLine } from '../../shared/text'
import { assess, type Assessment } from '../attention/assess'
import type { Fact, FactOf } from '../attention/facts'
import type { Knowledge } from '../attention/knowledge'
import type { ConfigFile } from '../config/config-file'
import type { Prices } from '../cost/spending'
import { gitFolder, liveBranch } from '../git/head'
import { describeRequest } from '../inbox/request'
import type { Loop } from '../loops/progress'
import { OscReader } from '../programs/osc'
import type { Program } from '../programs/program'
import { checksOf } from '../proof/checks'
import { lastWake } from '../system/sleep-watch'
import { FileWatches } from '../system/watch'
import { explainDrift } from '../worktrees/drift'
import type { FactLog } from './fact-log'
import type { AgentRecord } from './record'
import { Sources } from './sources'

// Reading goes on for this long before the core attends to others.
const SLICE_MS = 8

/** Keeps what is known about one agent up to date, and says when that changes. */
export class Agent {
  terminal: TerminalInfo | null = null
  branch: string | null = null
  drift: string | null = null
  isBeingChecked = false
  /** It is being killed. */
  isLeaving = false
  /** Settles when the processes of its last run have been ended. */
  ending: Promise<unknown> | null = null
  /** A usage limit of its account is in force. */
  isHeld = false
  /** It has been given room, and is yet to be launched. */
  isAdmitted = false
  /** What `drift` was worked out for. */
  private driftKey = ''
  private readonly sources: Sources
  private readonly osc: OscReader
  private readonly watches = new FileWatches(() => void this.refresh())
  private timer: NodeJS.Timeout | undefined
  private closed = false

  constructor(
    readonly folder: string,
    readonly record: AgentRecord,
    private readonly log: FactLog,
    readonly program: Program,
    private readonly config: ConfigFile,
    private readonly onChange: (agent: Agent) => void,
    isInherited?: (usage: FactOf<'usage'>) => boolean,
  ) {
    this.osc = new OscReader(record.worktree, program, record.configFolder)
    this.sources = new Sources(folder, log, program, record.configFolder, isInherited)
  }

  get name(): string {
    return this.record.name
  }

  get knowledge(): Knowledge {
    return this.log.knowledge
  }

  get logProblem(): string | null {
    return this.log.problem
  }

  /** Null unless its process runs. */
  get pid(): number | null {
    const { started, exited } = this.knowledge.latest
    return started && !exited ? (this.terminal?.pid ?? null) : null
  }

  /** Whether it gets automatic prompts. */
  get reacts(): boolean {
    const { projects, reactions } = this.config.current
    return this.knowledge.latest.reactions?.on ?? projects[this.record.project ?? '']?.reactions ?? reactions.enabled
  }

  /** Its own, in dollars. */
  get budget(): number | null {
    return this.knowledge.latest.budget?.usd ?? this.config.current.budgets.agent ?? null
  }

  get prices(): Prices {
    return this.config.current.prices
  }

  /** By name. */
  get checks(): Record<string, string> {
    return checksOf(this.config.current, this.record.project)
  }

  /** Its last turn is over, and its project's checks have yet to look at the result. */
  awaitsProof(): boolean {
    const { turns, latest } = this.knowledge
    const turn = turns.at(-1)
    const isDue = turn?.to && latest.checked?.turn !== turn.from && !latest.slept && !latest.exited
    return Boolean(isDue) && !(this.record.duty ?? this.record.follows) && Object.keys(this.checks).length > 0
  }

  loop(): Loop | null {
    return this.knowledge.progress.loop(this.config.current.loopAfterUsd, this.prices)
  }

  /** Its last turn has finished, and its project's review loop has yet to look at the result. */
  awaitsReview(): boolean {
    const { record, knowledge } = this
    if (!this.config.current.projects[record.project ?? '']?.reviewLoop || record.duty || record.team || !record.start)
      return false
    const turn = knowledge.turns.at(-1)
    return (
      this.hasFinished() &&
      knowledge.pulls.size === 0 &&
      turn !== undefined &&
      knowledge.latest.review?.turn !== turn.from
    )
  }

  /** Its last turn ran to its end: it did not fail, and nobody interrupted it. */
  hasFinished(): boolean {
    const { status, turn } = this.knowledge.latest
    return status?.state === 'done' || (status?.state === 'at-rest' && turn?.phase === 'finished')
  }

  assess(): Assessment {
    const evidence = {
      knowledge: this.knowledge,
      reportsState: this.program.reportsState,
      missesTurnEnds: this.program.missesTurnEnds,
      readsScreen: this.program.readScreen !== undefined,
      output: this.terminal?.output ?? null,
      staleAfterMs: this.config.current.staleAfter * 1000,
      wokeAt: lastWake(),
      isFollowedUp: this.isFollowedUp(),
      loop: this.loop(),
    }
    return assess(evidence, Date.now())
  }

  /** A key in the terminal may have answered one dialog and shown a next that looks the same, so it changes the id. */
  dialogId(): string | null {
    const now = this.assess()
    return now.state === 'blocked'
      ? `${Date.parse(allAttention(now)[0]?.since ?? '').toString(36)}-${this.terminal?.keyAt.toString(36)}`
      : null
  }

  /** All that the open dialog asks, where that is beyond doubt. */
  request(): Request | null {
    const [first] = allAttention(this.assess())
    if (first?.reason !== 'permission' && first?.reason !== 'question') return null
    const { requests, latest } = this.knowledge
    const [one, ...others] = requests.behind(latest).map((fact) => describeRequest(fact, this.record.worktree))
    return one && others.every((other) => other?.id === one.id) ? one : null
  }

  /** `text` is what the program's adapter saw in the input box. */
  noteDraft(text: string | null, { keyAt }: Look): void {
    if (text === '' && !this.knowledge.latest.draft?.present) return
    this.add({ kind: 'draft', at: Date.now(), present: text !== '', text: oneLine(text ?? '', 80), keyAt })
  }

  noteScreen(look: Look): void {
    if (this.knowledge.latest.status?.state === 'loading' && this.program.input.draft(look) !== null)
      this.add({ kind: 'status', at: Date.now(), state: 'idle', text: '' })
    const { status } = this.knowledge.latest
    const page = status?.dialog === 'question' ? this.program.readPage?.(look, status.text) : null
    const { dialog = null, text = '' } = page ?? this.program.readScreen?.(look) ?? {}
    if (!dialog && !this.knowledge.latest.screen) return
    this.add({ kind: 'screen', at: Date.now(), dialog, text: oneLine(text.replaceAll(`${this.record.worktree}/`, '')) })
  }

  flush(): Promise<void> {
    return this.log.flush()
  }

  add(...facts: Fact[]): void {
    if (this.log.append(facts)) this.changed()
  }

  note(text: string): void {
    this.add({ kind: 'note', at: Date.now(), text })
  }

  sawTerminal(info: TerminalInfo): void {
    if (info.pid === this.pid) this.terminal = info
  }

  /** Applies an event of the pty host, unless an earlier core has. */
  receive(host: string, event: HostEvent): void {
    const source = `host ${host}`
    if (event.seq <= this.log.position(source)) return
    this.log.append(this.factsOf(event), { source, position: event.seq })
  }

  /** Reads all that the program has written about itself. */
  async catchUp(): Promise<void> {
    for (let until = performance.now() + SLICE_MS; !this.closed && this.sources.read();) {
      if (performance.now() < until) continue
      this.changed()
      await nextTurn()
      until = performance.now() + SLICE_MS
    }
  }

  /** Reads all that the program's files and git have to say. Never rejects. */
  async refresh(): Promise<void> {
    try {
      // Even with nothing to add, the log notices a clock that was set back, and room on the disk.
      if (!this.closed) this.log.append([])
      await this.catchUp()
      this.branch = await liveBranch(this.record.worktree)
      const git = gitFolder(this.record.worktree)
      const driftKey = JSON.stringify([this.branch, git && existsSync(git), existsSync(this.record.worktree)])
      if (this.knowledge.everStarted && driftKey !== this.driftKey) {
        this.drift = await explainDrift(this.record, this.branch)
        this.driftKey = driftKey
      }
      if (!this.closed) this.watches.set([...(this.pid ? this.sources.paths : []), ...(git ? [join(git, 'HEAD')] : [])])
    } catch (error) {
      console.error(this.name, error)
    }
    this.changed()
  }

  close(): void {
    this.closed = true
    this.watches.set([])
    clearTimeout(this.timer)
  }

  private isFollowedUp(): boolean {
    const { pulls, sinceUser, turns, latest } = this.knowledge
    const hasOpenedItsPull = latest.ticket !== undefined && turns.length === 1 && pulls.size > 0
    const { team, follows } = this.record
    const hasReacted =
      sinceUser.reaction !== undefined && (pulls.has(sinceUser.reaction.pull ?? '') || (team ?? follows) !== undefined)
    return (
      this.record.duty === 'reviewer' || hasOpenedItsPull || hasReacted || this.awaitsProof() || this.awaitsReview()
    )
  }

  private factsOf(event: HostEvent): Fact[] {
    const { at } = event
    switch (event.kind) {
      case 'started':
        this.terminal ??= { terminal: this.name, pid: event.pid, lastLine: null, output: null, keyAt: 0 }
        return [{ kind: 'started', at, pid: event.pid }]
      case 'exit':
        this.terminal = null
        return [{ kind: 'exited', at, exit: event.exit, lastLine: event.lastLine }]
      case 'osc':
        return this.osc.read(event.code, event.payload, at)
    }
  }

  private changed(): void {
    if (this.closed) return
    const { changesAt } = this.assess()
    clearTimeout(this.timer)
    if (changesAt !== null) this.timer = setTimeout(() => this.changed(), Math.max(0, changesAt - Date.now()))
    this.onChange(this)
  }
}
