// An MCP server whose tools only append their calls to the file that it is given.
import { appendFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

const tools = ['post_message', 'query'].map((name) => ({ name, inputSchema: { type: 'object', properties: {} } }))

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (method === 'tools/call') appendFileSync(String(process.argv[2]), `${JSON.stringify(params.arguments)}\n`)
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'echo', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'ok' }] },
  }[method]
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }))
}
