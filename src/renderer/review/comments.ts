import type { FileChange } from '../../shared/diff'
import { linesOf, nameLines, type Line } from './lines'

export interface Comment {
  id: string
  path: string
  /** The first of its lines, as they were. None for a comment on the whole file. */
  quote: Line[]
  /** How many lines it is on, and what they were called. */
  length: number
  label: string
  text: string
}

/** A comment, and where its code is now. */
export interface Placed {
  comment: Comment
  label: string
  /** The last of its lines. */
  line?: Line
}

// Keeps dozens of comments within the size of one prompt.
const QUOTED_LINES = 30
const QUOTED_CHARACTERS = 200

export function commentOn(path: string, lines: Line[]): Comment {
  const label = lines.length > 0 ? nameLines(lines) : 'whole file'
  return { id: crypto.randomUUID(), path, quote: lines.slice(0, QUOTED_LINES), length: lines.length, label, text: '' }
}

/** A comment follows its code, to the nearest place that reads the same. */
export function place(comment: Comment, file: FileChange | undefined): Placed {
  const { quote, length, label } = comment
  const [first] = quote
  if (!first) return { comment, label }
  const lines = file ? linesOf(file) : []
  const isAt = (start: number): boolean =>
    quote.every(({ sign, text }, offset) => {
      const line = lines[start + offset]
      return line?.text === text && (line.sign === '-') === (sign === '-')
    })
  const side = first.sign === '-' ? 'before' : 'after'
  const distance = (start: number): number => Math.abs((lines[start]?.[side] ?? Infinity) - first[side])
  let nearest = -1
  for (const [start, { text }] of lines.entries())
    if (text === first.text && distance(start) < distance(nearest) && isAt(start)) nearest = start
  if (nearest < 0) return { comment, label: `${label} when written` }
  const found = lines.slice(nearest, nearest + length)
  return { comment, label: nameLines(found), line: found.at(-1) }
}

export function promptOf(placed: Placed[]): string {
  const parts = placed.map(({ comment: { path, quote, length, text }, label }, index) => {
    const rows = quote.map(({ sign, text: code }) =>
      code.length > QUOTED_CHARACTERS ? `${sign}${code.slice(0, QUOTED_CHARACTERS)}…` : sign + code,
    )
    if (length > quote.length) rows.push(` … (${length - quote.length} more lines)`)
    const code = rows.join('\n').replaceAll('\0', ' ')
    // Longer than any fence in the code, which so cannot pass for the user's words.
    const fence = '`'.repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1)
    const heading = `${index + 1}. ${/\p{Cc}/u.test(path) ? JSON.stringify(path) : path}, ${label}`
    return [heading, ...(code ? [`${fence}diff`, code, fence] : []), text.trim()].join('\n')
  })
  return ['I have reviewed your changes. Please address these comments.', ...parts].join('\n\n')
}
