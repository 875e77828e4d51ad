import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js'
import { version } from '../../package.json'
import { byUrgency, describeAttention, type AgentView } from '../shared/agent'
import type { CommandSpec } from '../shared/core-protocol'
import { PROOF_LABELS } from '../shared/foresight'
import { formatAge, messageOf, oneLine } from '../shared/text'
import { connect, openWindowFor } from './call'

const toolName = ({ name }: CommandSpec): string => name.replace(/[ -]/g, '_')

/** Serves the commands that this caller may run as tools, on stdin and stdout. The core checks each call again. */
export async function serveMcp(specs: CommandSpec[], isManager: boolean): Promise<void> {
  const offered = specs.filter(({ callers }) => callers === 'anyone' || (callers === 'managers' && isManager))
  const tools = offered.map((spec): Tool => ({
    name: toolName(spec),
    description: spec.description,
    inputSchema: spec.schema as Tool['inputSchema'],
    annotations: { readOnlyHint: spec.readOnly },
  }))
  const core = connect({ mcp: true })
  // The higher-level server wants zod schemas, which only the core loads.
  const server = new Server({ name: 'muster', version }, { capabilities: { tools: {} } })
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }): Promise<CallToolResult> => {
    const spec = offered.find((candidate) => toolName(candidate) === params.name)
    try {
      if (!spec) throw new Error(`There is no tool "${params.name}" for this caller.`)
      const reply = await core.call(spec.name, params.arguments ?? {})
      const { value, notes, failure } = reply
      const parts = [
        value === null ? [] : compact(spec, value),
        notes,
        await openWindowFor(spec.name, reply),
        failure?.message ?? [],
      ].flat()
      return { content: [{ type: 'text', text: parts.join('\n') }], isError: failure !== null }
    } catch (error) {
      return { content: [{ type: 'text', text: messageOf(error) }], isError: true }
    }
  })
  process.stdin.on('end', () => process.exit())
  await server.connect(new StdioServerTransport())
}

/** A model pays for every token, so what is empty or of no use to it is left out. */
function compact({ prints }: CommandSpec, value: unknown): string {
  const items: unknown[] = [value].flat()
  if (prints === 'text') return items.join('\n')
  const shown = items.every(isAgent) ? items.sort(byUrgency).map((agent) => brief(agent, items.length === 1)) : value
  return JSON.stringify(shown, (key, part: unknown) =>
    key && (part === null || (Array.isArray(part) && part.length === 0)) ? undefined : part,
  )
}

function isAgent(item: unknown): item is AgentView {
  return typeof item === 'object' && item !== null && 'attention' in item
}

function brief(agent: AgentView, inFull: boolean): object {
  const {
    name,
    project,
    state,
    step,
    summary,
    status,
    branch,
    worktree,
    issue,
    pr,
    warnings,
    lastMessage,
    lastActivityAt,
  } = agent
  return {
    name,
    project,
    state,
    attention: agent.attention.map(
      (attention) => `${describeAttention(attention)} (${formatAge(attention.since, Date.now())})`,
    ),
    summary,
    step,
    status,
    issue,
    checks: agent.proof && PROOF_LABELS[agent.proof.state],
    pr: pr?.url ?? pr?.number,
    branch: branch === name ? null : branch,
    worktree,
    active: lastActivityAt && formatAge(lastActivityAt, Date.now()),
    prompts: agent.prompts.map(({ id, delivery, text }) => ({ id, delivery, text: oneLine(text, 80) })),
    warnings,
    lastMessage: inFull ? lastMessage : lastMessage && oneLine(lastMessage, 160),
  }
}
