// The wire format of OpenAI's Responses API, as far as Codex uses it.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { Model, ModelRequest, Output } from './model'
import { asTitle, hangUpSignal, sendError, sendEvent, uniqueId } from './wire'

const item = z.object({
  type: z.string(),
  id: z.string().optional(),
  role: z.string().optional(),
  content: z.array(z.object({ text: z.string().optional() })).nullish(),
})
const bodySchema = z.object({
  prompt_cache_key: z.string(),
  text: z.object({ format: z.unknown().optional() }).optional(),
  input: z.array(item),
})
type Item = z.infer<typeof item>

/** What every reply claims to have used. */
const USAGE = {
  input_tokens: 1100,
  input_tokens_details: { cached_tokens: 1000 },
  output_tokens: 20,
  output_tokens_details: { reasoning_tokens: 5 },
  total_tokens: 1120,
}

// Text that Codex adds around a prompt.
const CONTEXT = /^(<(environment_context|turn_aborted|user_shell_command)>|# AGENTS\.md)/
const COMPACTION = /^You are performing a CONTEXT CHECKPOINT COMPACTION/
const NOTICE = /^(Another language model started to solve|<subagent_notification>)/

export async function serveResponses(model: Model, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = bodySchema.parse(await json(request))
  const purpose = body.text?.format ? 'title' : COMPACTION.test(textOf(body.input.at(-1))) ? 'compaction' : 'turn'
  const outputs = model.answer(
    {
      purpose,
      sessionId: String(request.headers['thread-id'] ?? body.prompt_cache_key),
      fromSubagent: 'x-openai-subagent' in request.headers,
      instructions: body.input.flatMap((entry) => (entry.role === 'developer' ? textOf(entry) : [])).join('\n'),
      history: body.input.flatMap((entry, index) => historyOf(entry, body.input[index + 1])),
    },
    hangUpSignal(response),
  )
  await respond(response, purpose === 'title' ? asTitle(outputs) : outputs)
}

function textOf(entry: Item | undefined): string {
  return entry?.content?.flatMap(({ text }) => text ?? []).join('\n') ?? ''
}

function historyOf(entry: Item, next: Item | undefined): ModelRequest['history'] {
  if (entry.type.endsWith('_call')) return [{ kind: 'reply' }]
  // Words and the call after them are one reply.
  if (entry.role === 'assistant') return next?.type.endsWith('_call') ? [] : [{ kind: 'reply' }]
  const text = textOf(entry)
  if (entry.role !== 'user' || CONTEXT.test(text)) return []
  return [{ kind: NOTICE.test(text) ? 'notice' : 'prompt', text: text.trimEnd() }]
}

/** Scripts name tools as Claude Code does. */
function asCodexCall({ name, input }: Extract<Output, { kind: 'tool' }>): object {
  const [, namespace, tool] = /^(mcp__.+?)__(.+)$/.exec(name) ?? []
  if (namespace) return { namespace, name: tool, arguments: JSON.stringify(input) }
  const run = (fields: object) => ({ name: 'exec_command', arguments: JSON.stringify(fields) })
  switch (name) {
    case 'Bash':
      return run({
        cmd: input.command,
        login: false,
        ...(input.dangerouslyDisableSandbox
          ? { sandbox_permissions: 'require_escalated', justification: 'May I?' }
          : {}),
      })
    case 'Write': {
      const added = String(input.content).replace(/^/gm, '+')
      const patch = `*** Begin Patch\n*** Add File: ${String(input.file_path)}\n${added}\n*** End Patch`
      return run({ cmd: `apply_patch <<'EOF'\n${patch}\nEOF` })
    }
    case 'Agent':
      return { namespace: 'multi_agent_v1', name: 'spawn_agent', arguments: JSON.stringify({ message: input.prompt }) }
    case 'AskUserQuestion': {
      const questions = (input.questions as object[]).map((question, index) => ({ id: `q${index}`, ...question }))
      return { name: 'request_user_input', arguments: JSON.stringify({ questions }) }
    }
    default:
      return { name, arguments: JSON.stringify(input) }
  }
}

async function respond(response: ServerResponse, outputs: AsyncIterable<Output>): Promise<void> {
  const send = (type: string, fields: object): void => sendEvent(response, { type, ...fields })
  const id = `resp_${uniqueId()}`
  for await (const output of outputs) {
    if (output.kind === 'error') return sendError(response, output)
    if (!response.headersSent) send('response.created', { response: { id } })
    if (output.kind === 'tool') {
      const call = { type: 'function_call', call_id: `call_${uniqueId()}`, ...asCodexCall(output) }
      send('response.output_item.done', { item: call })
      continue
    }
    const message = { type: 'message', role: 'assistant', id: `msg_${uniqueId()}` }
    send('response.output_item.added', { item: { ...message, content: [] } })
    let text = ''
    for await (const delta of output.pieces) {
      text += delta
      send('response.output_text.delta', { item_id: message.id, delta })
    }
    send('response.output_item.done', { item: { ...message, content: [{ type: 'output_text', text }] } })
  }
  send('response.completed', { response: { id, usage: USAGE } })
  response.end()
}
