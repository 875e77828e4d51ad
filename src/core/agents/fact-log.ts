import { appendFileSync, statSync } from 'node:fs'
import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { messageOf } from '../../shared/text'
import { factSchema, type Fact } from '../attention/facts'
import { isNews, learn, noKnowledge, noticeClock } from '../attention/knowledge'
import { Tail } from '../system/tail'
import { Chatter, chatterKey } from './chatter'
import { agentRecord, type AgentRecord } from './record'

/** How far a file, or a pty host's events, had been read. */
export interface Cursor {
  source: string
  position: number
  /** Reading it again would take time, so the position is logged even when nothing was learnt. */
  isCostly?: boolean
}

// Facts and their cursor share a line, so after a crash a source is read again exactly where its facts are missing.
const entry = z.object({
  record: agentRecord.optional(),
  source: z.string().optional(),
  position: z.number().default(0),
  facts: z.array(factSchema).default([]),
})

type Line = Partial<z.output<typeof entry>>

/** Muster acts on these, so one that cannot be logged is refused. All others have happened, logged or not. */
function isIntent(fact: Fact): boolean {
  return fact.kind === 'prompt' || fact.kind === 'launching' || (fact.kind === 'delivery' && fact.stage === 'typing')
}

/** All of a log's facts but those of usage, which are most of it. */
export function factsIn(path: string): Fact[] {
  const found: Fact[] = []
  for (const { facts } of new Tail(path).records(entry))
    for (const fact of facts) if (fact.kind !== 'usage') found.push(fact)
  return found
}

/** An agent's facts.jsonl, and what is known from it. */
export class FactLog {
  readonly knowledge = noKnowledge()
  /** The first line repeats agent.json, so that either can stand in for the other. */
  record: AgentRecord | null = null
  /** Why some of what is known is not on disk yet. */
  problem: string | null = null
  private readonly unwritten: Line[] = []
  private readonly path: string
  private readonly positions = new Map<string, number>()
  private endsInMidLine: boolean
  private chatter: Chatter | null = null

  constructor(folder: string) {
    this.path = join(folder, 'facts.jsonl')
    const tail = new Tail(this.path)
    for (const { record, source, position, facts } of tail.records(entry)) {
      this.record ??= record ?? null
      if (source) this.positions.set(source, position)
      for (const fact of facts) learn(this.knowledge, fact)
    }
    this.endsInMidLine = tail.offset < (statSync(this.path, { throwIfNoEntry: false })?.size ?? 0)
  }

  position(source: string): number {
    return this.positions.get(source) ?? 0
  }

  begin(record: AgentRecord): void {
    this.write({ record })
  }

  /** True when anything was new. */
  append(observed: Fact[], cursor?: Cursor): boolean {
    const candidates = [...noticeClock(this.knowledge, Date.now()), ...observed]
    const isAhead = candidates.some(isIntent)
    if (isAhead) {
      this.catchUp()
      this.write({ facts: candidates })
    }
    const facts: Fact[] = []
    for (const fact of candidates) {
      if (!isAhead && !isNews(this.knowledge, fact)) continue
      learn(this.knowledge, fact)
      facts.push(fact)
    }
    if (cursor) this.positions.set(cursor.source, cursor.position)
    if (!isAhead && (facts.length > 0 || cursor?.isCostly))
      this.unwritten.push({ source: cursor?.source, position: cursor?.position, facts })
    this.retry()
    return facts.length > 0
  }

  /** Writes what a full disk has held back, if there is room by now. */
  private retry(): void {
    try {
      this.catchUp()
      this.problem = null
    } catch (error) {
      this.problem = `${this.path} cannot be written, so a crash would lose its latest history: ${messageOf(error)}`
    }
  }

  /** Makes the log safe from a power cut. */
  async flush(): Promise<void> {
    const file = await open(this.path, 'a')
    await file.datasync().finally(() => file.close())
  }

  private catchUp(): void {
    for (let line; (line = this.unwritten[0]); this.unwritten.shift()) this.write(line)
  }

  private write(line: Line): void {
    const [text, key] = [JSON.stringify(line), chatterKey(line.facts ?? [])]
    const start = this.endsInMidLine ? '\n' : ''
    this.chatter = key && !start ? (this.chatter ?? new Chatter(this.path)) : null
    this.endsInMidLine = true
    if (!this.chatter?.absorb(`${line.source} ${key}`, text)) appendFileSync(this.path, `${start}${text}\n`)
    this.endsInMidLine = false
  }
}
