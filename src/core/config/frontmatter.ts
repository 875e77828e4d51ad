import { parseDocument } from 'yaml'
import { withLineFeeds } from './yaml'

const FRONTMATTER = /^(\s*)---[ \t]*\n([^]*?)^---[ \t]*$/m
const BARE_LINE = /^([\w-]+:[ \t]+)([^\s"'[{|>].*?(?:: |:$).*)$/gm

/** `head` is YAML, on the same lines as in the file. Null when there is no frontmatter. */
export function splitFrontmatter(file: string): { head: string | null; body: string } {
  const text = withLineFeeds(file)
  const found = /^\s*---[ \t]*\n/.test(text) ? FRONTMATTER.exec(text) : null
  if (!found) return { head: null, body: text.trim() }
  const head = `${found[1]?.replace(/[^\n]/g, '')}\n${found[2]}`
  // Claude Code writes descriptions with colons in them and no quotes, and reads them as text.
  const mended = (): string =>
    head.replace(BARE_LINE, (_, key: string, value: string) => key + JSON.stringify(value.trim()))
  return { head: parseDocument(head).errors.length > 0 ? mended() : head, body: text.slice(found[0].length).trim() }
}

/** Spells keys as the schema does, whatever their letter case, dashes and underscores. */
export function respelled(value: unknown, keys: string[]): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  const plain = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, '')
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [keys.find((known) => plain(known) === plain(key)) ?? key, part]),
  )
}
