import { UsageError } from '../errors'

const MAX_SLUG_LENGTH = 40

/** A GitHub issue or a Linear ticket. */
export interface Issue {
  /** 299, OWNER/REPO#299 in another repository, or INT-1234. */
  key: string
  /** It stays the same when the ticket moves to another team. */
  linearId?: string
  title: string
  url: string
  body: string
  /** Those of its author and of people with write access. */
  comments: { author: string; body: string }[]
  branch: string
  isOpen: boolean
  /** The number of an open PR that would close it. */
  openPull: number | null
}

export interface IssueFilter {
  search?: string
  /** Any of these. */
  label?: string[]
  assignee?: string
}

export type Reference =
  { source: 'linear'; key: string } | { source: 'github'; number: number; host?: string; owner?: string; name?: string }

const GITHUB_FORMS = [
  /^(?:(?<owner>[\w.-]+)\/(?<name>[\w.-]+)#|#|gh-)?(?<number>\d{1,9})$/i,
  /^https?:\/\/(?:www\.)?(?<host>[^/:@]+)(?::\d+)?\/(?<owner>[\w.-]+)\/(?<name>[\w.-]+)\/(?:issues|pull)\/(?<number>\d{1,9})(?:[/?#].*)?$/i,
]
const LINEAR_FORM = /^(?:https?:\/\/linear\.app\/[^/]+\/issue\/)?([a-z][a-z\d]*-\d{1,9})(?:[/?#].*)?$/i

export function parseReference(given: string): Reference | null {
  const text = given.trim()
  const found = GITHUB_FORMS.map((form) => form.exec(text)?.groups).find(Boolean)
  if (found) return { ...found, source: 'github', number: Number(found.number), host: found.host?.toLowerCase() }
  const key = LINEAR_FORM.exec(text)?.[1]?.toUpperCase()
  return key ? { source: 'linear', key } : null
}

export function getReference(text: string): Reference {
  const found = parseReference(text)
  if (found) return found
  throw new UsageError('It is not a number, a Linear key or the URL of an issue or PR. A command goes after "--".')
}

/** Whole words of letters and digits, so that git, a shell and a file system all take it as it is. */
export function branchFor(key: string, title: string): string {
  const plain = title
    .normalize('NFKD')
    .replace(/[\u0300-\u036f'’]/g, '')
    .normalize()
    .toLowerCase()
  const words = plain.match(/[\p{L}\p{N}]+/gu) ?? []
  let length = 0
  const fitting = words.filter((word) => (length += word.length + 1) <= MAX_SLUG_LENGTH)
  return [key.toLowerCase(), ...(fitting.length > 0 ? fitting : ['issue'])].join('-')
}
