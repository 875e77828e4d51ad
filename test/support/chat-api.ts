// The wire format of OpenAI's Chat Completions API, as far as OpenCode uses it.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { Model, ModelRequest, Output } from './model'
import { hangUpSignal, sendError, sendEvent, uniqueId } from './wire'

const parts = z.array(z.object({ text: z.string().optional() })).transform((all) => all[0]?.text ?? '')
const message = z.object({ role: z.string(), content: z.union([z.string(), parts]).nullish() })
const bodySchema = z.object({ tools: z.array(z.unknown()).optional(), messages: z.array(message) })

/** What every reply claims to have used. */
const USAGE = { prompt_tokens: 1100, prompt_tokens_details: { cached_tokens: 1000 }, completion_tokens: 20 }

export async function serveChat(model: Model, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { tools, messages } = bodySchema.parse(await json(request))
  const outputs = model.answer(
    {
      purpose: tools ? 'turn' : 'title',
      sessionId: String(request.headers['x-session-affinity']),
      fromSubagent: 'x-parent-session-id' in request.headers,
      instructions: messages.flatMap(({ role, content }) => (role === 'system' && content) || []).join('\n'),
      history: messages.flatMap(historyOf),
    },
    hangUpSignal(response),
  )
  const send = (delta: object): void => sendEvent(response, { choices: [{ index: 0, delta }] })
  let reason = 'stop'
  for await (const output of outputs) {
    if (output.kind === 'error') return sendError(response, output)
    if (output.kind === 'text') for await (const content of output.pieces) send({ content })
    else {
      send({ tool_calls: [{ index: 0, id: `call_${uniqueId()}`, type: 'function', function: asOpenCodeCall(output) }] })
      reason = 'tool_calls'
    }
  }
  sendEvent(response, { choices: [{ index: 0, delta: {}, finish_reason: reason }], usage: USAGE })
  response.end('data: [DONE]\n\n')
}

function historyOf({ role, content }: z.infer<typeof message>): ModelRequest['history'] {
  if (role === 'assistant') return [{ kind: 'reply' }]
  return role === 'user' && content ? [{ kind: 'prompt', text: content.trimEnd() }] : []
}

/** Scripts name tools as Claude Code does. */
function asOpenCodeCall({ name, input }: Extract<Output, { kind: 'tool' }>): object {
  const renamed: Record<string, [string, object]> = {
    Bash: ['bash', { command: input.command, description: 'Run it' }],
    Write: ['write', { filePath: input.file_path, content: input.content }],
    AskUserQuestion: ['question', input],
  }
  const [tool, fields] = renamed[name] ?? [name.replace(/^mcp__(.+?)__/, '$1_'), input]
  return { name: tool, arguments: JSON.stringify(fields) }
}
