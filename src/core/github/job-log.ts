import { stripVTControlCharacters } from 'node:util'
import { lineSplitter } from '../../shared/node/lines'
import type { GitHubApi } from './api'
import { slugOf, type Repository } from './remotes'

const LINES_BEFORE = 80
const MAX_LINES = 160
const MAX_LINE_LENGTH = 400
const MAX_LINE_BYTES = 1_000_000

/** Null when there is no log to be had. */
export async function readJobLog(api: GitHubApi, repository: Repository, job: number): Promise<string | null> {
  try {
    const { ok, body } = await api.connection.rest(`/repos/${slugOf(repository)}/actions/jobs/${job}/logs`)
    return ok && body ? await relevantPart(body) : null
  } catch {
    return null
  }
}

/** What leads up to each error, within its step. With no error, the end. Memory does not grow with the log. */
export async function relevantPart(log: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<string> {
  const kept: string[] = []
  let recent: string[] = []
  let isCut = false
  const flush = (): string[] => {
    const lines = [...(isCut || recent.length > LINES_BEFORE ? ['…'] : []), ...recent.slice(-LINES_BEFORE)]
    recent = []
    isCut = false
    return lines
  }
  const split = lineSplitter(MAX_LINE_BYTES, (bytes) => {
    const line = bytes.toString().replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/, '')
    if (kept.length >= MAX_LINES || line.startsWith('##[endgroup]')) return
    if (line.startsWith('##[group]Run ') && recent.length > 0) [recent, isCut] = [[], true]
    const clean = stripVTControlCharacters(line.slice(0, 4 * MAX_LINE_LENGTH)).replace(/^##\[group\]/, '')
    if (recent.push(clean.slice(0, MAX_LINE_LENGTH).trimEnd()) > 2 * LINES_BEFORE) recent.splice(0, LINES_BEFORE - 1)
    if (line.startsWith('##[error]')) kept.push(...flush())
  })
  for await (const chunk of log) split(Buffer.from(chunk))
  split(Buffer.from('\n'))
  return (kept.length > 0 ? kept : flush()).join('\n').trim()
}
