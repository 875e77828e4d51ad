import { parse } from 'yaml'
import { withLineFeeds } from './yaml'

const FRONTMATTER = /^(\s*)---[ \t]*\n([^]*?)^---[ \t]*$/m
const BARE_LINE = /^([\w-]+:[ \t]+)([^\s"'[{|>].*?(?:: |:$).*)$/gm
const BARE_GLOB = /^([\w-]+:[ \t]+|[ \t]*-[ \t]+)(\*.*)$/gm

/** `head` is YAML, on the same lines as in the file. Null when there is no frontmatter. */
export function splitFrontmatter(file: string, keys: string[]): { head: string | null; body: string } {
  const text = withLineFeeds(file)
  const found = /^\s*---[ \t]*\n/.test(text) ? FRONTMATTER.exec(text) : null
  if (!found) return { head: null, body: text.trim() }
  const head = `${found[1]?.replace(/[^\n]/g, '')}\n${found[2]}`
  return { head: mended(head, keys), body: text.slice(found[0].length).trim() }
}

/** People leave out the quotes that YAML needs, and Claude Code reads such values as text. */
function mended(head: string, keys: string[]): string {
  if (isYaml(head)) return head
  const quoted = (_: string, key: string, value: string): string => key + JSON.stringify(value.trim())
  const withQuotes = (text: string): string => text.replace(BARE_LINE, quoted).replace(BARE_GLOB, quoted)
  return withQuotes(withQuotedDescription(head, keys))
}

/** A description may run on over many lines, with examples of a conversation, up to the next key. */
function withQuotedDescription(head: string, keys: string[]): string {
  const lines = head.split('\n')
  const from = lines.findIndex((line) => /^description:(?![ \t]*[|>])/i.test(line))
  if (from < 0) return head
  const isKey = (line: string): boolean => {
    const [, key = ''] = /^([\w-]+):/.exec(line) ?? []
    return keys.some((known) => plain(known) === plain(key)) || /^(?!user$|assistant$)[a-z]/.test(key)
  }
  const next = lines.findIndex((line, place) => place > from && isKey(line))
  const own = lines.slice(from, next < 0 ? undefined : next)
  if (isYaml(own.join('\n'))) return head
  const text = JSON.stringify(own.join('\n').slice('description:'.length).trim())
  return lines.toSpliced(from, own.length, `description: ${text}${'\n'.repeat(own.length - 1)}`).join('\n')
}

function isYaml(text: string): boolean {
  try {
    parse(text, { logLevel: 'error' })
    return true
  } catch {
    return false
  }
}

function plain(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '')
}

/** Spells keys as the schema does, whatever their letter case, dashes and underscores. */
export function respelled(value: unknown, keys: string[]): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [keys.find((known) => plain(known) === plain(key)) ?? key, part]),
  )
}
