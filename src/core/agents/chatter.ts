import { closeSync, fstatSync, openSync, writeSync } from 'node:fs'
import type { Fact } from '../attention/facts'

const MAX_IN_A_ROW = 1000
// A program can cause any number of these at no cost, and of each only the latest matters.
const KINDS = new Set<Fact['kind']>(['notice', 'said', 'status', 'setup', 'screen', 'waiting', 'seen'])

/** The same for two facts of which the later makes the earlier needless. Null for one that must stay. */
export function chatterKey(facts: Fact[]): string | null {
  const [fact] = facts
  if (!fact || facts.length > 1 || !KINDS.has(fact.kind)) return null
  return [fact.kind, 'state' in fact ? fact.state : '', ...Object.keys(fact)].join()
}

/** An unbroken run of such facts in a log. Once it is long, the log's end is written over and the file stops growing. */
export class Chatter {
  private count = 0
  /** Oldest first. */
  private readonly latest = new Map<string, string>()
  private start: number | undefined

  constructor(private readonly path: string) {}

  /** False when the run is still short, and the line is to be appended as usual. */
  absorb(key: string, line: string): boolean {
    if (++this.count <= MAX_IN_A_ROW) return false
    this.latest.delete(key)
    this.latest.set(key, line)
    const file = openSync(this.path, 'r+')
    try {
      const { size } = fstatSync(file)
      this.start = Math.min(this.start ?? size, size)
      const text = [...this.latest.values()].join('\n')
      // Padded, since a crash could come between a write and a truncation.
      const padding = ' '.repeat(Math.max(0, size - this.start - Buffer.byteLength(text) - 1))
      const bytes = Buffer.from(`${text}${padding}\n`)
      if (writeSync(file, bytes, 0, bytes.length, this.start) < bytes.length) throw new Error('the disk is full')
    } finally {
      closeSync(file)
    }
    return true
  }
}
