import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { serveChat } from './chat-api'
import { serveGemini } from './gemini-api'
import { serveMessages } from './messages-api'
import { Model } from './model'
import { serveResponses } from './responses-api'

export * from './script'

export type ScriptedModel = Model & { url: string; close(): void }

const ROUTES = [
  [/^\/v1\/messages(\?|$)/, serveMessages],
  [/^\/v1\/responses$/, serveResponses],
  [/^\/v1\/chat\/completions$/, serveChat],
  [/:streamGenerateContent\?/, serveGemini],
] as const

/** A model on loopback that does what each prompt's script says, and answers "Done." to any other. */
export async function startScriptedModel(): Promise<ScriptedModel> {
  const model = new Model()
  const server = createServer((request, response) => {
    const [, serve] = ROUTES.find(([path]) => path.test(request.url ?? '')) ?? []
    if (!serve) return void response.writeHead(404).end()
    serve(model, request, response).catch((error: unknown) => {
      // A program hangs up when its turn is interrupted.
      if (!response.destroyed) console.error('The scripted model failed:', error)
      response.destroy()
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return Object.assign(model, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  })
}
