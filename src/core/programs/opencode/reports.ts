import { z } from 'zod'
import { oneLine } from '../../../shared/text'
import { factSchema, time, type Fact, type FactOf } from '../../attention/facts'
import { digestOf } from '../../prompts/text'
import { parseJson } from '../../system/files'
import type { LogEntry } from '../program'

const FACT_KINDS = ['status', 'conversation', 'title', 'message', 'reply', 'usage'] as const
const words = z.object({ kind: z.enum(['prompt', 'tool', 'message']), at: time, text: z.string() })

/** A line that the plugin writes. */
export type Report = FactOf<(typeof FACT_KINDS)[number]> | z.output<typeof words>

export function readHook(line: Buffer): Fact[] {
  const fact = parseJson(factSchema, line)
  if (fact) return FACT_KINDS.some((kind) => kind === fact.kind) ? [fact] : []
  const { kind, at = 0, text = '' } = parseJson(words, line) ?? {}
  if (kind !== 'prompt') return []
  return [
    { kind: 'received', at, digest: digestOf(text) },
    { kind: 'turn', at, phase: 'started', text: oneLine(text) },
  ]
}

export function readLog(line: Buffer): LogEntry[] {
  const entry = parseJson(words, line)
  if (!entry) return []
  return [
    { at: new Date(entry.at).toISOString(), kind: entry.kind === 'message' ? 'reply' : entry.kind, text: entry.text },
  ]
}
