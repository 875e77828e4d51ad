import { z } from 'zod'
import type { Fact } from '../../attention/facts'
import { editFact, outcomeFact, ranFact, reportsFailure } from '../../loops/actions'
import { parseJson } from '../../system/files'

const change = z.object({ unified_diff: z.string().optional(), content: z.string().optional() })
const item = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('CommandExecution'),
    id: z.string(),
    command: z.array(z.string()),
    exit_code: z.number(),
    aggregated_output: z.string().nullish(),
  }),
  z.object({
    type: z.literal('FileChange'),
    id: z.string(),
    status: z.literal('completed'),
    changes: z.record(z.string(), change),
  }),
])
const record = z.object({
  timestamp: z.string().optional(),
  payload: z.object({ type: z.literal('item_completed'), item }),
})

/** Its commands and edits, and how each went. */
export function readActions(line: Buffer, readAt: number): Fact[] {
  const found = line.includes('"CommandExecution"') || line.includes('"FileChange"') ? parseJson(record, line) : null
  if (!found) return []
  const at = Date.parse(found.timestamp ?? '') || readAt
  const done = found.payload.item
  if (done.type === 'CommandExecution') {
    const output = done.aggregated_output ?? ''
    const failure = done.exit_code !== 0 || reportsFailure(output) ? `${done.exit_code} ${output}` : null
    return [ranFact(at, done.id, done.command.at(-1) ?? ''), outcomeFact(at, done.id, failure)]
  }
  return Object.entries(done.changes).flatMap(([path, { unified_diff: diff = '', content }]) => {
    const side = (mark: string): string =>
      diff
        .split('\n')
        .flatMap((each) => (each.startsWith(mark) ? each.slice(1) : []))
        .join('\n')
    return [editFact(at, done.id, path, side('-'), content ?? side('+')), outcomeFact(at, done.id, null)]
  })
}
