import type { BoardUpdate } from '../../shared/board'
import { onHost, splitName } from '../../shared/remote'

const NAME_KEYS = new Set(['agent', 'project', 'terminal', 'follows'])
const LIST_KEYS = new Set(['agents', 'projects', 'names', 'queue', 'after'])
/** The user chooses the keys below these. */
const FREE_KEYS = new Set(['checks', 'suggested', 'settings'])

const ADVICE_WITH_NAME =
  /(?<="muster (?:adopt|archive empty|checks|peek|project (?:approve|remove|set)|restore|resume|spawn|team start) |"muster kill (?:[^\s"]+ )*)[\p{L}\p{N}][\p{L}\p{N}._-]*(?=[ "])/gu
const ADVICE_WITHOUT_NAME = /\bmuster (config set|connect|doctor|project add)\b/g

/** A command that a host suggests would otherwise reach this machine, and its agent of the same name. */
export function qualifyAdvice(text: string, host: string): string {
  return text.replace(ADVICE_WITH_NAME, (name) => onHost(name, host)).replace(ADVICE_WITHOUT_NAME, `$& --host ${host}`)
}

/** An agent, an archived one, a project, or an agent's part in an inbox entry. */
function isNamed(value: object): boolean {
  return 'createdAt' in value || 'archivedAt' in value || ('path' in value && 'base' in value) || 'stamp' in value
}

/** Marks each agent, project and terminal in what a host has sent as its own, so that it cannot speak for another. */
export function qualify<Value>(value: Value, host: string): Value {
  const mark = (name: unknown): unknown => (typeof name === 'string' ? onHost(name, host) : walk(name))
  const walk = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(walk)
    if (typeof part !== 'object' || part === null) return part
    const entries = Object.entries(part).map(([key, each]: [string, unknown]) => {
      if (FREE_KEYS.has(key)) return [key, each]
      if (key === 'detail' && 'delivery' in part && typeof each === 'string') return [key, qualifyAdvice(each, host)]
      if (NAME_KEYS.has(key) || (key === 'name' && isNamed(part))) return [key, mark(each)]
      // An issue may also be taken by a PR, or by an agent elsewhere.
      if (key === 'takenBy' && !/[#@]/.test(String(each))) return [key, mark(each)]
      if (LIST_KEYS.has(key) && Array.isArray(each)) return [key, each.map(mark)]
      return [key, key === 'host' && each === null ? host : walk(each)]
    })
    return Object.fromEntries(entries)
  }
  return walk(value) as Value
}

/** For another machine, which is told nothing of this one's own hosts. */
export function ownPart(update: BoardUpdate): BoardUpdate {
  const isOwn = (item: string | Partial<Record<'project' | 'name' | 'agent' | 'host', string | null>>): boolean =>
    !splitName(typeof item === 'string' ? item : (item.project ?? item.name ?? item.agent ?? item.host ?? '')).host
  const parts = Object.entries(update).map(([key, part]): unknown[] => [
    key,
    Array.isArray(part) ? part.filter(isOwn) : part,
  ])
  return { ...(Object.fromEntries(parts) as BoardUpdate), remotes: undefined, phone: undefined }
}
