import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import { parseJson } from '../../system/files'
import type { LogEntry } from '../program'
import { slashCommandIn } from './transcript'

const texts = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))])
const block = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  content: texts.optional(),
})

const record = z.object({
  type: z.enum(['user', 'assistant', 'attachment']),
  timestamp: z.string().optional(),
  isMeta: z.literal(false).optional(),
  origin: z.object({ kind: z.string() }).optional(),
  message: z.object({ model: z.string().optional(), content: z.union([z.string(), z.array(block)]) }).optional(),
  attachment: z.object({ type: z.literal('queued_command'), prompt: texts }).optional(),
})

function join(content: z.output<typeof texts> = ''): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text ?? '[image]').join('\n')
}

/** A slash command and its coloured output are recorded in tags. */
function plainEvent(text: string): string {
  const command = slashCommandIn(text)?.join(' ').trim()
  return command ?? stripVTControlCharacters(text.replace(/<\/?local-command-std(out|err)>/g, '')).trim()
}

export function readLog(line: Buffer): LogEntry[] {
  const { type, timestamp: at = null, origin, message, attachment } = parseJson(record, line) ?? {}
  if (attachment) return [{ at, kind: 'prompt', text: join(attachment.prompt) }]
  if (!message) return []
  const spoken =
    type === 'user'
      ? origin?.kind === 'human'
        ? 'prompt'
        : 'event'
      : message.model === '<synthetic>'
        ? 'event'
        : 'reply'
  const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content
  return blocks.flatMap((part: z.output<typeof block>): LogEntry[] => {
    if (part.type === 'tool_result') return [{ at, kind: 'result', text: join(part.content) }]
    if (part.type !== 'tool_use') {
      const text = part.text && (spoken === 'event' ? plainEvent(part.text) : part.text)
      return text ? [{ at, kind: spoken, text }] : []
    }
    const subject = part.input?.command ?? part.input?.file_path ?? part.input?.description
    return [
      {
        at,
        kind: part.name === 'Agent' ? 'subagent' : 'tool',
        text: `${part.name} ${typeof subject === 'string' ? subject : JSON.stringify(part.input)}`,
      },
    ]
  })
}
