import { basename, join } from 'node:path'
import { z } from 'zod'
import { oneLine } from '../../../shared/text'
import { todo, type Fact, type FactOf } from '../../attention/facts'
import { listFolder, parseJson, readText } from '../../system/files'

const MAX_TODOS = 100

const meta = z.object({ agentType: z.string(), description: z.string().default(''), teamName: z.string().optional() })

export function describeSide(transcript: string, at: number): FactOf<'subagent'> {
  const id = basename(transcript, '.jsonl').replace(/^agent-/, '')
  const about = parseJson(meta, readText(transcript.replace(/\.jsonl$/, '.meta.json')))
  const named = about && {
    type: oneLine(about.agentType, 60),
    text: oneLine(about.description, 120),
    team: about.teamName,
  }
  return { kind: 'subagent', at, id, isReported: true, ...named }
}

export function readSideReport({ id, state, title }: Record<string, string | undefined>, at: number): Fact[] {
  const named = title ? { text: oneLine(Buffer.from(title, 'base64').toString(), 120) } : {}
  const working = state === 'working' || state === 'blocked'
  return id ? [{ kind: 'subagent', at, id, isReported: true, working, ...named }] : []
}

/** With teams on, the list is the team's, which is named after a conversation. */
export function readTodos(configFolder: string, conversation: string, at: number): FactOf<'todos'> {
  const items = [conversation, `session-${conversation.slice(0, 8)}`]
    .map((name) => join(configFolder, 'tasks', name))
    .flatMap((folder) => listFolder(folder).flatMap((file) => (file.endsWith('.json') ? join(folder, file) : [])))
    .flatMap((path) => parseJson(todo, readText(path)) ?? [])
    .sort((a, b) => Number(a.id) - Number(b.id))
    .slice(-MAX_TODOS)
  return { kind: 'todos', at, items: items.map((item) => ({ ...item, subject: oneLine(item.subject, 120) })) }
}
