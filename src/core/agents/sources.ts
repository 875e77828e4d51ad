import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Fact } from '../attention/facts'
import { workingSubagents } from '../attention/knowledge'
import { withPrice } from '../cost/price'
import type { Program } from '../programs/program'
import { readText } from '../system/files'
import { Tail } from '../system/tail'
import type { FactLog } from './fact-log'

/** The files that a program writes about itself: hook spool, state file and transcripts. */
export class Sources {
  private readonly tails = new Map<string, Tail>()
  /** Transcripts by the id of their conversation. */
  private readonly found = new Map<string, string>()
  private readonly spool: string
  private stateText: string | null = null

  constructor(
    folder: string,
    private readonly log: FactLog,
    private readonly program: Program,
    private readonly configFolder: string | null,
  ) {
    this.spool = join(folder, 'hooks.jsonl')
  }

  /** Those worth watching. */
  get paths(): string[] {
    const transcript = this.log.knowledge.latest.conversation?.transcript
    const subagents = workingSubagents(this.log.knowledge).map((id) => this.find(id))
    return [this.program.readHook && this.spool, this.stateFile, transcript, ...subagents].flatMap((path) => path ?? [])
  }

  private get stateFile(): string | null {
    const { started, exited, slept } = this.log.knowledge.latest
    if (!started || exited || slept || !this.configFolder) return null
    return this.program.stateFile?.path(this.configFolder, started.pid) ?? null
  }

  /** Reads a bounded piece of each. True when there may be more. */
  read(): boolean {
    const { knowledge } = this.log
    const now = Date.now()
    if (this.program.readHook && this.readPiece(this.spool, (line) => this.program.readHook?.(line, now) ?? []))
      return true
    this.readStateFile(now)
    if (!this.program.readTranscript) return false
    this.findTranscript(now)
    const current = knowledge.latest.conversation?.transcript
    const sides = [...knowledge.transcripts].flatMap((path) => this.program.sideTranscripts?.(path) ?? [])
    const subagents = new Map([...knowledge.subagents.keys()].map((id) => [this.find(id) ?? '', id]))
    subagents.delete('')
    return [...new Set([...knowledge.transcripts, ...sides, ...subagents.keys()])].some((path) =>
      this.readPiece(path, (line) => {
        const facts = this.program.readTranscript?.(line, now) ?? []
        if (path === current) return facts
        const id = subagents.get(path)
        return facts.flatMap((fact): Fact[] => {
          if (id && fact.kind === 'turn')
            return [{ kind: 'subagent', at: fact.at, id, working: fact.phase === 'started' }]
          return ['usage', 'subagent', 'request', 'settled'].includes(fact.kind) ? [fact] : []
        })
      }),
    )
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
    if (lines?.length)
      this.log.append(lines.flatMap(toFacts).map(withPrice), { source: path, position: tail.offset, isCostly: true })
    return lines !== null
  }
}
