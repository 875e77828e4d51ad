import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { CLI } from './paths'
import type { Sandbox } from './sandbox'

/** The official client, on `muster mcp`. */
export async function connectMcp(sandbox: Sandbox, env: Record<string, string> = {}, ...flags: string[]) {
  const client = new Client({ name: 'test', version: '1' })
  const server = { command: process.execPath, args: [CLI, 'mcp', ...flags], env: { ...sandbox.env, ...env } }
  await client.connect(new StdioClientTransport(server))
  const call = async (name: string, input: Record<string, unknown> = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input })
    return { text: (content as { text: string }[])[0]?.text ?? '', isError }
  }
  return { call, tools: (await client.listTools()).tools, close: () => client.close() }
}
