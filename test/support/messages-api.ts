// The wire format of Anthropic's Messages API, as far as Claude Code uses it.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { Model, ModelRequest, Output } from './model'
import { asTitle, hangUpSignal, sendEvent, uniqueId } from './wire'

const block = z.object({ type: z.string(), text: z.string().optional() })
const bodySchema = z.object({
  model: z.string(),
  tools: z.array(z.unknown()).default([]),
  system: z.array(block).default([]),
  messages: z.array(z.object({ role: z.string(), content: z.union([z.string(), z.array(block)]) })),
})
type Message = z.infer<typeof bodySchema>['messages'][number]

/** What every reply claims to have used. */
export const USAGE = {
  input_tokens: 100,
  output_tokens: 20,
  cache_read_input_tokens: 1000,
  cache_creation_input_tokens: 200,
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
}

// Text that Claude Code adds around a prompt, and text with which it starts a turn by itself.
const CONTEXT = /^\s*(<(system-reminder|local-command-|command-name|command-message|bash-)|\[Request interrupted)/
const NOTICE = /<task-notification>|^This session is being continued from/
const MID_TURN = /^The user sent a new message while you were working:\n(.*)\n\nThis is how Claude Code/s

export async function serveMessages(model: Model, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = bodySchema.parse(await json(request))
  const compacts = textsOf(body.messages.findLast(({ role }) => role === 'user')).some((text) =>
    text.startsWith('CRITICAL:'),
  )
  const purpose = body.tools.length === 0 ? 'title' : compacts ? 'compaction' : 'turn'
  const outputs = model.answer(
    {
      purpose,
      sessionId: String(request.headers['x-claude-code-session-id']),
      fromSubagent: 'x-claude-code-agent-id' in request.headers,
      instructions: body.system.map(({ text }) => text).join('\n'),
      history: body.messages.flatMap(historyOf),
    },
    hangUpSignal(response),
  )
  await respond(response, body.model, purpose === 'title' ? asTitle(outputs) : outputs)
}

function textsOf(message: Message | undefined): string[] {
  const content = message?.content ?? []
  return typeof content === 'string' ? [content] : content.flatMap(({ text }) => text ?? [])
}

function historyOf(message: Message): ModelRequest['history'] {
  if (message.role === 'assistant') return [{ kind: 'reply' }]
  return textsOf(message).flatMap((text): ModelRequest['history'] => {
    if (NOTICE.test(text)) return [{ kind: 'notice', text }]
    if (message.role !== 'user' || CONTEXT.test(text)) return []
    return [{ kind: 'prompt', text: MID_TURN.exec(text)?.[1] ?? text.trimEnd() }]
  })
}

async function respond(response: ServerResponse, model: string, outputs: AsyncIterable<Output>): Promise<void> {
  const send = (type: string, fields: object = {}): void => sendEvent(response, { type, ...fields })
  let index = 0
  let stopReason = 'end_turn'
  for await (const output of outputs) {
    if (output.kind === 'error') return sendError(response, output.status, output.message)
    if (index === 0) {
      const message = { id: `msg_${uniqueId()}`, type: 'message', role: 'assistant', model, content: [], usage: USAGE }
      send('message_start', { message })
    }
    if (output.kind === 'text') {
      send('content_block_start', { index, content_block: { type: 'text', text: '' } })
      for await (const text of output.pieces)
        send('content_block_delta', { index, delta: { type: 'text_delta', text } })
    } else {
      const call = { type: 'tool_use', id: `toolu_${uniqueId()}`, name: output.name, input: {} }
      send('content_block_start', { index, content_block: call })
      send('content_block_delta', {
        index,
        delta: { type: 'input_json_delta', partial_json: JSON.stringify(output.input) },
      })
      stopReason = 'tool_use'
    }
    send('content_block_stop', { index: index++ })
  }
  send('message_delta', { delta: { stop_reason: stopReason, stop_sequence: null }, usage: USAGE })
  send('message_stop')
  response.end()
}

function sendError(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json', 'x-should-retry': 'false' })
  response.end(JSON.stringify({ type: 'error', error: { type: ERROR_TYPES[status] ?? 'api_error', message } }))
}
