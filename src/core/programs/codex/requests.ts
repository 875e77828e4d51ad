import { basename } from 'node:path'
import { z } from 'zod'
import type { Fact } from '../../attention/facts'
import { patchedFiles, questionFacts } from '../../inbox/request'
import { parseJson } from '../../system/files'

export const toolCall = z.discriminatedUnion('type', [
  z.object({
    type: z.literal(['function_call', 'custom_tool_call']),
    call_id: z.string(),
    namespace: z.string().nullish(),
    name: z.string(),
    arguments: z.string().optional(),
    input: z.string().optional(),
  }),
  z.object({ type: z.literal(['function_call_output', 'custom_tool_call_output']), call_id: z.string() }),
])
const fields = z.record(z.string(), z.unknown())

/** The transcript does not say which calls ask, so each that could is noted with what its dialog would show. */
export function callFacts(item: z.output<typeof toolCall>, at: number): Fact[] {
  if (!('name' in item)) return [{ kind: 'settled', at, call: item.call_id }]
  const { name, namespace } = item
  const input = item.arguments === undefined ? { input: item.input } : parseJson(fields, item.arguments)
  if (!input) return []
  const call = { kind: 'request', at, call: item.call_id, tool: name, input } as const
  if (namespace?.startsWith('mcp__'))
    return [{ ...call, tool: `${namespace}__${name}`, line: `to run tool "${name}"?`, isHint: true }]
  if (name === 'request_user_input') return questionFacts(call)
  const command = name === 'apply_patch' ? input.input : input.cmd
  if (typeof command !== 'string') return []
  const files = patchedFiles(command)
  if (!files) return [{ ...call, line: `$ ${command}` }]
  // Codex chooses the order in which it lists several files.
  return [{ ...call, line: `Edit: ${files.length === 1 ? basename(files.join()) : ''}`, isHint: true }]
}
