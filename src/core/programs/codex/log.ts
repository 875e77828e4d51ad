import { z } from 'zod'
import { parseJson } from '../../system/files'
import type { LogEntry } from '../program'
import { event, texts } from './transcript'

const call = z.discriminatedUnion('type', [
  z.object({
    type: z.literal(['function_call', 'custom_tool_call']),
    namespace: z.string().nullish(),
    name: z.string(),
    arguments: z.string().optional(),
    input: z.string().optional(),
  }),
  z.object({
    type: z.literal(['function_call_output', 'custom_tool_call_output']),
    output: z.union([z.string(), texts]),
  }),
])
const record = z.object({ timestamp: z.string().optional(), payload: z.union([event, call]) })
const command = z.object({ cmd: z.string() })

// Timings and counts that Codex puts before a tool's output.
const PREAMBLE = /^(Chunk ID|Wall time): .*?Output:\n?/s

export function readLog(line: Buffer): LogEntry[] {
  const { timestamp: at = null, payload } = parseJson(record, line) ?? {}
  switch (payload?.type) {
    case 'item_completed': {
      const { item } = payload
      return 'content' in item
        ? [{ at, kind: item.type === 'UserMessage' ? 'prompt' : 'reply', text: item.content }]
        : []
    }
    case 'function_call':
    case 'custom_tool_call': {
      const given = payload.arguments ?? payload.input ?? ''
      const name = [payload.namespace ?? [], payload.name].flat().join('__')
      return [
        {
          at,
          kind: payload.name === 'spawn_agent' ? 'subagent' : 'tool',
          text: `${name} ${parseJson(command, given)?.cmd ?? given}`,
        },
      ]
    }
    case 'function_call_output':
    case 'custom_tool_call_output':
      return [{ at, kind: 'result', text: payload.output.replace(PREAMBLE, '') }]
    case 'turn_aborted':
      return [{ at, kind: 'event', text: 'Interrupted' }]
    case 'task_complete':
      return payload.error ? [{ at, kind: 'event', text: payload.error.message }] : []
    case 'task_started':
    case undefined:
      return []
  }
}
