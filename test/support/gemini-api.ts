// The wire format of the Gemini API, as far as Gemini CLI uses it.
import type { IncomingMessage, ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { z } from 'zod'
import type { Model, ModelRequest, Output } from './model'
import { hangUpSignal, sendError, sendEvent } from './wire'

const content = z.object({ role: z.string(), parts: z.array(z.object({ text: z.string().optional() })) })
const bodySchema = z.object({ contents: z.array(content) })

/** What every reply claims to have used. */
const USAGE = { promptTokenCount: 1100, cachedContentTokenCount: 1000, candidatesTokenCount: 15, thoughtsTokenCount: 5 }

// Text that Gemini CLI adds around a prompt.
const CONTEXT = /^(<session_context>|\[The previous response was interrupted)/

export async function serveGemini(model: Model, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { contents } = bodySchema.parse(await json(request))
  const history = contents.flatMap(historyOf)
  // No request names its conversation, but each begins with a text about the folder that it runs in.
  const sessionId = /temporary directory is: (.*)/.exec(contents[0]?.parts[0]?.text ?? '')?.[1] ?? ''
  const outputs = model.answer(
    { purpose: 'turn', sessionId, fromSubagent: false, instructions: '', history },
    hangUpSignal(response),
  )
  const send = (part: object, last = {}): void =>
    sendEvent(response, { candidates: [{ content: { role: 'model', parts: [part] }, ...last }], usageMetadata: USAGE })
  for await (const output of outputs) {
    if (output.kind === 'error') return sendError(response, output)
    if (output.kind === 'tool') send({ functionCall: asGeminiCall(output) })
    else for await (const text of output.pieces) send({ text })
  }
  send({ text: '' }, { finishReason: 'STOP' })
  response.end()
}

function historyOf({ role, parts }: z.infer<typeof content>): ModelRequest['history'] {
  if (role === 'model') return [{ kind: 'reply' }]
  return parts.flatMap(({ text }) => (text && !CONTEXT.test(text) ? { kind: 'prompt', text: text.trimEnd() } : []))
}

/** Scripts name tools as Claude Code does. */
function asGeminiCall({ name, input }: Extract<Output, { kind: 'tool' }>): object {
  if (name === 'Bash') return { name: 'run_shell_command', args: { command: input.command } }
  return { name: name === 'Write' ? 'write_file' : name, args: input }
}
