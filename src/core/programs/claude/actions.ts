import { z } from 'zod'
import type { Fact } from '../../attention/facts'
import { editFact, outcomeFact, ranFact, reportsFailure } from '../../loops/actions'
import { parseJson } from '../../system/files'

const text = z.string().optional().catch(undefined)
const block = z.object({
  type: z.string(),
  id: text,
  name: text,
  input: z.object({ command: text, file_path: text, old_string: text, new_string: text, content: text }).optional(),
  tool_use_id: text,
  is_error: z.boolean().optional(),
  content: text,
})
const record = z.object({
  type: z.enum(['user', 'assistant']),
  timestamp: text,
  // A tool that the user refused has not failed.
  toolDenialKind: z.undefined().optional(),
  message: z.object({ content: z.array(block) }),
})

/** Its commands and edits, and how each went. */
export function readActions(line: Buffer, readAt: number): Fact[] {
  // Copies of requests repeat every call, and are most of a transcript.
  const found = line.includes('"tool_') && !line.includes('"type":"api-request') ? parseJson(record, line) : null
  const at = Date.parse(found?.timestamp ?? '') || readAt
  return (found?.message.content ?? []).flatMap(
    ({ id, name, input, tool_use_id: call, is_error: hasFailed, content = '' }) => {
      // Of the tools that went well, only Bash has the flag.
      if (call)
        return outcomeFact(at, call, hasFailed || (hasFailed === false && reportsFailure(content)) ? content : null)
      if (id && name === 'Bash' && input?.command) return ranFact(at, id, input.command)
      const to = input?.new_string ?? input?.content
      return id && input?.file_path && to !== undefined
        ? editFact(at, id, input.file_path, input.old_string ?? '', to)
        : []
    },
  )
}
