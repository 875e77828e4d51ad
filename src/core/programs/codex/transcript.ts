import { z } from 'zod'
import { oneLine } from '../../../shared/text'
import type { Fact } from '../../attention/facts'
import { digestOf } from '../../prompts/text'
import { parseJson } from '../../system/files'
import { modeOf } from './modes'
import { callFacts, toolCall } from './requests'

const count = z.number().catch(0)
export const texts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map(({ text }) => text ?? '').join(''))

// Prompts are read from these, since user messages among the response items include text that Codex adds.
const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['UserMessage', 'AgentMessage']), content: texts }),
  z.object({ type: z.literal('CollabAgentToolCall'), receiver_thread_ids: z.array(z.uuid()) }),
])

export const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['task_started', 'turn_aborted']) }),
  z.object({ type: z.literal('item_completed'), item }),
  z.object({
    type: z.literal('task_complete'),
    last_agent_message: z.string().nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
])

const quotaWindow = z
  .object({ used_percent: z.number(), window_minutes: z.number(), resets_at: z.number().nullish() })
  .nullable()
  .catch(null)
const quota = z.object({
  type: z.literal('token_count'),
  rate_limits: z.object({ primary: quotaWindow, secondary: quotaWindow }),
})

const timestamp = z.string().optional()

// Records of any other type or shape are skipped.
const transcriptRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('event_msg'), timestamp, payload: z.union([event, quota]) }),
  z.object({ type: z.literal('response_item'), timestamp, payload: toolCall }),
  z.object({
    type: z.literal('turn_context'),
    timestamp,
    payload: z.object({
      approval_policy: z.string().catch(''),
      approvals_reviewer: z.string().default('user'),
      sandbox_policy: z.object({ type: z.string() }),
    }),
  }),
  // The running totals elsewhere are repeated by aborts and forks. A response's id lets it count once.
  z.object({
    type: z.literal('token_usage_record'),
    timestamp,
    payload: z.object({
      response_id: z.string(),
      model: z.string(),
      usage: z.object({
        input_tokens: count,
        cached_input_tokens: count,
        cache_write_input_tokens: count,
        output_tokens: count,
      }),
    }),
  }),
])

export function readTranscript(line: Buffer, readAt: number): Fact[] {
  const record = parseJson(transcriptRecord, line)
  if (!record) return []
  const at = Date.parse(record.timestamp ?? '') || readAt
  switch (record.type) {
    case 'event_msg':
      return record.payload.type === 'token_count' ? quotaFacts(record.payload, at) : eventFacts(record.payload, at)
    case 'response_item':
      return callFacts(record.payload, at)
    case 'turn_context': {
      const { sandbox_policy: sandbox, approval_policy: approval, approvals_reviewer: reviewer } = record.payload
      return [{ kind: 'mode', at, mode: modeOf({ sandbox: sandbox.type, approval, reviewer }) }]
    }
    case 'token_usage_record': {
      const { response_id: id, model, usage } = record.payload
      const { cached_input_tokens: cacheRead, cache_write_input_tokens: cacheWrite, output_tokens: output } = usage
      const tokens = { input: usage.input_tokens - cacheRead - cacheWrite, output, cacheRead, cacheWrite }
      return [{ kind: 'usage', at, id, model, tokens }]
    }
  }
}

function quotaFacts({ rate_limits: { primary, secondary } }: z.output<typeof quota>, at: number): Fact[] {
  const windows = [primary, secondary].flatMap((used) =>
    used
      ? {
          minutes: used.window_minutes,
          usedPercent: used.used_percent,
          resetsAt: used.resets_at ? used.resets_at * 1000 : null,
        }
      : [],
  )
  return windows.length > 0 ? [{ kind: 'quota', at, windows }] : []
}

function eventFacts(payload: z.output<typeof event>, at: number): Fact[] {
  switch (payload.type) {
    case 'task_started':
      return [{ kind: 'turn', at, phase: 'started', text: '' }]
    case 'turn_aborted':
      return [{ kind: 'turn', at, phase: 'interrupted', text: '' }]
    case 'task_complete':
      if (payload.error) return [{ kind: 'turn', at, phase: 'failed', text: payload.error.message }]
      return [
        { kind: 'reply', at, text: payload.last_agent_message ?? '' },
        { kind: 'turn', at, phase: 'finished', text: '' },
      ]
    case 'item_completed':
      return itemFacts(payload.item, at)
  }
}

function itemFacts(done: z.output<typeof item>, at: number): Fact[] {
  switch (done.type) {
    case 'UserMessage':
      return [
        { kind: 'received', at, digest: digestOf(done.content) },
        { kind: 'turn', at, phase: 'started', text: oneLine(done.content) },
      ]
    case 'AgentMessage':
      return [{ kind: 'message', at, text: done.content }]
    case 'CollabAgentToolCall':
      return done.receiver_thread_ids.map((id) => ({ kind: 'subagent', at, id }))
  }
}
