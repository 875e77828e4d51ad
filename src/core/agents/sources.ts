import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Fact, FactOf } from '../attention/facts'
import { workingSubagents } from '../attention/knowledge'
import { withPrice } from '../cost/price'
import { STATUS_LINE_FILE, type Program } from '../programs/program'
import { readText } from '../system/files'
import { Tail } from '../system/tail'
import type { FactLog } from './fact-log'

/** The files that a program writes about itself: hook spool, state file, transcripts, status line and task list. */
export class Sources {
  private readonly tails = new Map<string, Tail>()
  /** Transcripts by the id of their conversation. */
  private readonly found = new Map<string, string>()
  private readonly spool: string
  private readonly statusLine: string | undefined
  /** Subagents by their transcripts. */
  private readonly described = new Map<string, FactOf<'subagent'>>()
  private stateText: string | null = null
  private statusText: string | null = null
  private hasRead = false

  constructor(
    folder: string,
    private readonly log: FactLog,
    private readonly program: Program,
    private readonly configFolder: string | null,
    private readonly isInherited: (usage: FactOf<'usage'>) => boolean = () => false,
  ) {
    this.statusLine = program.readStatusLine && join(folder, STATUS_LINE_FILE)
    this.spool = join(folder, 'hooks.jsonl')
  }

  /** Those worth watching. */
  get paths(): string[] {
    const transcript = this.log.knowledge.latest.conversation?.transcript
    const subagents = workingSubagents(this.log.knowledge).map((id) => this.find(id))
    return [this.program.readHook && this.spool, this.stateFile, this.statusLine, transcript, ...subagents].flatMap(
      (path) => path ?? [],
    )
  }

  private get stateFile(): string | null {
    const { started, exited, slept } = this.log.knowledge.latest
    if (!started || exited || slept || !this.configFolder) return null
    return this.program.stateFile?.path(this.configFolder, started.pid) ?? null
  }

  /** Reads a bounded piece of each. True when there may be more. */
  read(): boolean {
    const now = Date.now()
    if (this.program.readHook && this.readPiece(this.spool, (line) => this.program.readHook?.(line, now) ?? []))
      return true
    this.readStateFile(now)
    if (!this.program.readTranscript) return false
    this.findTranscript(now)
    const mayHaveMore = this.readTranscripts(now)
    if (mayHaveMore) this.hasRead = true
    else this.readBeside(now)
    return mayHaveMore
  }

  private readTranscripts(now: number): boolean {
    const { transcripts, subagents, latest } = this.log.knowledge
    const owners = new Map<string, string | undefined>([...transcripts].map((path) => [path, undefined]))
    for (const path of [...transcripts].flatMap((each) => this.program.sideTranscripts?.(each) ?? []))
      owners.set(path, this.ownerOf(path, now))
    for (const id of subagents.keys()) owners.set(this.find(id) ?? '', id)
    owners.delete('')
    return [...owners].some(([path, id]) =>
      this.readPiece(path, (line) => {
        const facts = this.program.readTranscript?.(line, now) ?? []
        if (path === latest.conversation?.transcript)
          return [...facts, ...(this.program.readActions?.(line, now) ?? [])]
        return facts.flatMap((fact): Fact[] => {
          if (id && fact.kind === 'turn')
            return [{ kind: 'subagent', at: fact.at, id, working: fact.phase === 'started' }]
          if (fact.kind === 'usage') return [{ ...fact, subagent: id }]
          return ['subagent', 'request', 'settled'].includes(fact.kind) ? [fact] : []
        })
      }),
    )
  }

  /** Its description may be written after its transcript. */
  private ownerOf(side: string, now: number): string | undefined {
    const subagent = this.described.get(side) ?? this.program.describeSide?.(side, now)
    if (!subagent?.type) return subagent?.id
    this.described.set(side, subagent)
    if (!this.log.knowledge.subagents.get(subagent.id)?.type) this.log.append([subagent])
    return subagent.id
  }

  /** After the transcripts, so that a reported cost follows the messages that it covers. */
  private readBeside(now: number): void {
    const { conversation, todos } = this.log.knowledge.latest
    const text = this.statusLine && readText(this.statusLine)
    if (text && text !== this.statusText) {
      this.statusText = text
      const writtenAt = statSync(this.statusLine ?? '', { throwIfNoEntry: false })?.mtimeMs ?? now
      this.log.append(this.program.readStatusLine?.(text, Math.ceil(writtenAt)) ?? [])
    }
    // Only a tool call changes the list, and each leaves a record.
    const list = this.hasRead && conversation && this.program.readTodos?.(this.configFolder ?? '', conversation.id, now)
    if (list && (todos || list.items.length > 0)) this.log.append([list])
    this.hasRead = false
  }

  private findTranscript(now: number): void {
    const { conversation } = this.log.knowledge.latest
    if (!conversation || !this.program.findTranscript || existsSync(conversation.transcript)) return
    const transcript = this.find(conversation.id)
    if (transcript) this.log.append([{ ...conversation, at: now, transcript }])
  }

  private find(id: string): string | null {
    const path = this.found.get(id) ?? (this.configFolder && this.program.findTranscript?.(this.configFolder, id))
    if (path) this.found.set(id, path)
    return path || null
  }

  private readStateFile(now: number): void {
    const text = this.stateFile && readText(this.stateFile)
    const transcript = this.log.knowledge.latest.conversation?.transcript
    if (!text || !transcript || text === this.stateText) return
    this.stateText = text
    this.log.append(this.program.stateFile?.read(text, transcript, now) ?? [])
  }

  private readPiece(path: string, toFacts: (line: Buffer) => Fact[]): boolean {
    const tail = this.tails.get(path) ?? new Tail(path, this.log.position(path))
    this.tails.set(path, tail)
    const lines = tail.read()
    const facts = lines?.flatMap(toFacts).filter((fact) => fact.kind !== 'usage' || !this.isInherited(fact)) ?? []
    if (lines?.length) this.log.append(facts.map(withPrice), { source: path, position: tail.offset, isCostly: true })
    return lines !== null
  }
}
