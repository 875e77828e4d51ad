import { z } from 'zod'
import { oneLine } from '../../../shared/text'
import type { Fact } from '../../attention/facts'
import { digestOf } from '../../prompts/text'
import { parseJson } from '../../system/files'
import type { LogEntry } from '../program'

const count = z.number().catch(0)
// Further parts hold the files that a prompt mentions.
const firstPart = z.array(z.object({ text: z.string().optional() })).transform((parts) => parts[0]?.text ?? '')
const content = z.union([z.string(), firstPart])

/** A reply is written again under the same id whenever one of its tool calls moves on. */
const message = z.object({
  id: z.string(),
  timestamp: z.string(),
  type: z.enum(['user', 'gemini', 'info', 'error']),
  content,
  displayContent: content.optional(),
  model: z.string().default(''),
  tokens: z.object({ input: count, output: count, cached: count, thoughts: count }).nullish(),
  toolCalls: z
    .array(z.object({ name: z.string(), args: z.record(z.string(), z.unknown()), status: z.string() }))
    .optional(),
})
type Message = z.output<typeof message>

/** Written when it takes up a conversation again. */
const resumed = z.object({ $set: z.object({ sessionId: z.string() }) })

function promptOf({ type, content: text, displayContent }: Message): string {
  return type === 'user' && !text.startsWith('<session_context>') ? (displayContent ?? text) : ''
}

export function readTranscript(line: Buffer, readAt: number): Fact[] {
  const record = parseJson(message, line)
  if (!record) return parseJson(resumed, line) ? [{ kind: 'resuming', at: readAt, done: true }] : []
  const at = Date.parse(record.timestamp) || readAt
  switch (record.type) {
    case 'user': {
      const prompt = promptOf(record)
      if (!prompt) return []
      return [
        { kind: 'received', at, digest: digestOf(prompt) },
        { kind: 'turn', at, phase: 'started', text: oneLine(prompt) },
      ]
    }
    case 'gemini':
      // One that names no model is a filler, written before the prompt that follows an interrupted turn.
      return record.model ? replyFacts(record, at) : []
    case 'info':
      return record.content === 'Request cancelled.' ? [{ kind: 'turn', at, phase: 'interrupted', text: '' }] : []
    case 'error':
      return [{ kind: 'turn', at, phase: 'failed', text: record.content }]
  }
}

/** No record ends a turn. A reply without tool calls stands for one, and counts once the title says "Ready". */
function replyFacts({ id, model, content: text, tokens, toolCalls }: Message, at: number): Fact[] {
  if (toolCalls) return [{ kind: 'turn', at, phase: 'started', text: '' }]
  const facts: Fact[] = text ? [{ kind: 'message', at, text }] : []
  if (tokens) {
    const { input, output, cached, thoughts } = tokens
    const used = { input: input - cached, output: output + thoughts, cacheRead: cached, cacheWrite: 0 }
    facts.push({ kind: 'usage', at, id, model, tokens: used })
  }
  return [...facts, { kind: 'reply', at, text }, { kind: 'turn', at, phase: 'finished', text: '' }]
}

export function readLog(line: Buffer): LogEntry[] {
  const record = parseJson(message, line)
  if (!record) return []
  const { timestamp: at, type, toolCalls } = record
  if (toolCalls) {
    const calls = toolCalls.every(({ status }) => status === 'scheduled') ? toolCalls : []
    return calls.map(({ name, args }) => ({ at, kind: 'tool', text: `${name} ${JSON.stringify(args)}` }))
  }
  const text = type === 'user' ? promptOf(record) : record.content
  return text ? [{ at, kind: type === 'user' ? 'prompt' : record.model ? 'reply' : 'event', text }] : []
}
