import { isNode, LineCounter, parseDocument, type SchemaOptions } from 'yaml'
import type { z } from 'zod'

/** The parser would read a file of lone carriage returns as one line, and so perhaps as one comment. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n')
}

/** Throws an error that names the file, the line and the setting. A key with no value counts as left out. */
export function parseYaml<Schema extends z.ZodType>(
  schema: Schema,
  text: string,
  file: string,
  options: SchemaOptions = {},
): z.output<Schema> {
  const lineCounter = new LineCounter()
  const document = parseDocument(withLineFeeds(text), { ...options, lineCounter, prettyErrors: false })
  const mistake = (offset: number, message: string): Error => {
    const { line } = lineCounter.linePos(offset)
    return new Error(
      `${file}, line ${line}: ${pastingMistake(withLineFeeds(text).split('\n')[line - 1] ?? '') ?? message}`,
    )
  }
  const [error] = document.errors
  if (error) throw mistake(error.pos[0], error.message)
  const parsed = schema.safeParse(document.toJS({ reviver: (_, value) => value ?? undefined }) ?? {})
  if (parsed.success) return parsed.data
  const [issue] = parsed.error.issues
  const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])]
  const node = path.map((_, depth) => document.getIn(path.slice(0, depth + 1), true)).findLast(isNode)
  throw mistake(node?.range?.[0] ?? 0, [path.join('.'), issue?.message].filter(Boolean).join(': '))
}

/** What comes along with text from a web page or a chat, and of which the parser's message says nothing. */
function pastingMistake(line: string): string | undefined {
  if (line.startsWith('```')) return 'Remove the ``` lines around the text'
  return /^\s*\u00A0|^[^:]*:\u00A0/.test(line) ? 'It has a no-break space. Type a plain one' : undefined
}
