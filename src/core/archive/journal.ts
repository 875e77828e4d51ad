import { join } from 'node:path'
import { z } from 'zod'
import { parseJson, readText } from '../system/files'
import { replaceFileAsync } from '../system/replace-file'

const KEPT_REQUESTS = 20

const journal = z.object({
  format: z.literal(1),
  /** Where the agent's folder belongs. While it is elsewhere, a kill or a restore is unfinished. */
  belongs: z.enum(['fleet', 'archive']),
  /** The latest kills and restores, so that a retry repeats none. */
  requests: z.array(z.string()),
})
type Journal = z.output<typeof journal>

/** It is in the agent's folder, and moves with it. Null for an agent that was never killed. */
export function readJournal(agentFolder: string): Journal | null {
  return parseJson(journal, readText(join(agentFolder, 'journal.json')))
}

export function hasServed(agentFolder: string, request: string): boolean {
  return readJournal(agentFolder)?.requests.includes(request) ?? false
}

/** Notes a request's intent before its first step. */
export function intend(agentFolder: string, belongs: Journal['belongs'], request: string): Promise<void> {
  const requests = new Set([...(readJournal(agentFolder)?.requests ?? []), request])
  return write(agentFolder, { format: 1, belongs, requests: [...requests].slice(-KEPT_REQUESTS) })
}

/** Takes back the last intent, once its steps are undone. */
export function retract(agentFolder: string, belongs: Journal['belongs']): Promise<void> {
  return write(agentFolder, { format: 1, belongs, requests: readJournal(agentFolder)?.requests.slice(0, -1) ?? [] })
}

function write(agentFolder: string, content: Journal): Promise<void> {
  return replaceFileAsync(join(agentFolder, 'journal.json'), `${JSON.stringify(content)}\n`)
}
