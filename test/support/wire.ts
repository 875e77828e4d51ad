// What the wire formats of the scripted model share.
import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import type { Output } from './model'

export function hangUpSignal(response: ServerResponse): AbortSignal {
  const closed = new AbortController()
  response.on('close', () => closed.abort())
  return closed.signal
}

/** One server-sent event, named by its `type` if it has one. */
export function sendEvent(response: ServerResponse, event: { type?: string; [field: string]: unknown }): void {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' })
  response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
}

export function sendError(response: ServerResponse, { status, message }: Extract<Output, { kind: 'error' }>): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }))
}

export async function* asTitle(outputs: AsyncIterable<Output>): AsyncGenerator<Output> {
  for await (const output of outputs) {
    if (output.kind !== 'text') continue
    for await (const title of output.pieces) yield { kind: 'text', pieces: [JSON.stringify({ title })] }
  }
}

export function uniqueId(): string {
  return randomUUID().replaceAll('-', '')
}
