import { z } from 'zod'
import { oneLine } from '../../../shared/text'
import type { Fact } from '../../attention/facts'
import { digestOf } from '../../prompts/text'
import { parseJson } from '../../system/files'

const count = z.number().catch(0)
const content = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))])
const timed = { timestamp: z.string().optional(), isSidechain: z.boolean().optional() }

// Records of any other type or shape are skipped.
const transcriptRecord = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('user'),
    ...timed,
    origin: z.object({ kind: z.string() }).optional(),
    message: z.object({ content }),
  }),
  z.object({
    type: z.literal('assistant'),
    ...timed,
    isApiErrorMessage: z.boolean().optional(),
    message: z.object({
      id: z.string(),
      model: z.string(),
      stop_reason: z.string().nullish(),
      content,
      usage: z
        .object({
          input_tokens: count,
          output_tokens: count,
          cache_read_input_tokens: count,
          cache_creation_input_tokens: count,
          cache_creation: z.object({ ephemeral_1h_input_tokens: count }).nullish(),
        })
        .optional(),
    }),
  }),
  z.object({
    type: z.literal('system'),
    ...timed,
    subtype: z.literal('turn_duration'),
    pendingBackgroundAgentCount: count,
  }),
  z.object({ type: z.literal('ai-title'), ...timed, aiTitle: z.string() }),
  z.object({ type: z.literal('custom-title'), ...timed, customTitle: z.string() }),
  z.object({ type: z.literal('permission-mode'), ...timed, permissionMode: z.string() }),
])
type TranscriptRecord = z.output<typeof transcriptRecord>

function textOf(blocks: z.output<typeof content>): string {
  return typeof blocks === 'string'
    ? blocks
    : blocks.flatMap(({ type, text }) => (type === 'text' && text) || []).join('\n')
}

export function modeFact(mode: string | undefined, at: number): Fact[] {
  return mode ? [{ kind: 'mode', at, mode: mode === 'default' ? 'manual' : mode }] : []
}

// Claude Code defuses that tag where it is part of the prompt itself.
const ESCAPED_TAG = /[‹<]\\(?=\/?pasted_content)/g

export function receivedFact(prompt: string, at: number): Fact {
  return {
    kind: 'received',
    at,
    digest: digestOf(prompt.replace(/<\/?pasted_content id="\w+">/g, '').replace(ESCAPED_TAG, '<')),
  }
}

export function readTranscript(line: Buffer, readAt: number): Fact[] {
  const record = parseJson(transcriptRecord, line)
  if (!record) return []
  const facts = factsOf(record, Date.parse(record.timestamp ?? '') || readAt)
  return record.isSidechain ? facts.filter(({ kind }) => kind === 'usage') : facts
}

function factsOf(record: TranscriptRecord, at: number): Fact[] {
  switch (record.type) {
    case 'user': {
      const text = textOf(record.message.content)
      const command = slashCommandIn(text)
      if (command) return [receivedFact(command.join(''), at)]
      if (record.origin?.kind === 'human')
        return [receivedFact(text, at), { kind: 'turn', at, phase: 'started', text: oneLine(text) }]
      if (record.origin) return [{ kind: 'turn', at, phase: 'started', text: '' }]
      return text.startsWith('[Request interrupted by user')
        ? [{ kind: 'turn', at, phase: 'interrupted', text: '' }]
        : []
    }
    case 'assistant': {
      const { id, model, usage } = record.message
      const text = textOf(record.message.content)
      if (record.isApiErrorMessage) return [{ kind: 'turn', at, phase: 'failed', text }]
      if (model === '<synthetic>') return []
      const facts: Fact[] = text ? [{ kind: 'message', at, text }] : []
      if (!usage) return facts
      const tokens = {
        input: usage.input_tokens,
        output: usage.output_tokens,
        cacheRead: usage.cache_read_input_tokens,
        cacheWrite: usage.cache_creation_input_tokens,
      }
      const cacheWriteHour = usage.cache_creation?.ephemeral_1h_input_tokens || undefined
      const goesOn = record.message.stop_reason ? record.message.stop_reason === 'tool_use' : undefined
      return [...facts, { kind: 'usage', at, id, model, tokens, cacheWriteHour, goesOn }]
    }
    case 'system':
      return record.pendingBackgroundAgentCount > 0 ? [] : [{ kind: 'turn', at, phase: 'finished', text: '' }]
    case 'ai-title':
      return [{ kind: 'title', at, text: record.aiTitle, byUser: false }]
    case 'custom-title':
      return [{ kind: 'title', at, text: record.customTitle, byUser: true }]
    case 'permission-mode':
      return modeFact(record.permissionMode, at)
  }
}

/** Its name and its arguments. */
export function slashCommandIn(text: string): string[] | undefined {
  if (!text.startsWith('<command-')) return undefined
  return /<command-name>(.*?)<\/command-name>(?:.*<command-args>(.*)<\/command-args>)?/s.exec(text)?.slice(1)
}
