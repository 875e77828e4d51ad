import type { FileChange } from '../../shared/diff'

export interface Line {
  sign: string
  text: string
  /** Where it stands in the old and the new file, or where it would. */
  before: number
  after: number
}

const parsed = new WeakMap<FileChange, Line[]>()

export function linesOf(file: FileChange): Line[] {
  const known = parsed.get(file)
  if (known) return known
  const lines: Line[] = []
  let [before, after] = [0, 0]
  for (const row of file.hunks?.split('\n') ?? []) {
    const [sign = '', header] = [row[0], /^@@ -(\d+)\S* \+(\d+)/.exec(row)]
    if (header) [before, after] = [Number(header[1]), Number(header[2])]
    if (!/[ +-]/.test(sign)) continue
    lines.push({ sign, text: row.slice(1).replace(/\r$/, ''), before, after })
    if (sign !== '+') before++
    if (sign !== '-') after++
  }
  parsed.set(file, lines)
  return lines
}

type Side = 'deletions' | 'additions'

/** A line as @pierre/diffs names it. */
export function placeOf({ sign, before, after }: Line): { side: Side; lineNumber: number } {
  return sign === '-' ? { side: 'deletions', lineNumber: before } : { side: 'additions', lineNumber: after }
}

export function indexOf(lines: Line[], lineNumber: number, side: Side | undefined): number {
  return lines.findIndex(({ sign, before, after }) =>
    side === 'deletions' ? sign !== '+' && before === lineNumber : sign !== '-' && after === lineNumber,
  )
}

/** Such as "lines 3-5". The numbers are those of the new file, unless all the lines were removed. */
export function nameLines(lines: Line[]): string {
  const kept = lines.filter(({ sign }) => sign !== '-')
  const numbers = (kept.length > 0 ? kept : lines).map((line) => placeOf(line).lineNumber)
  const range = numbers.length > 1 ? `lines ${numbers[0]}-${numbers.at(-1)}` : `line ${numbers[0]}`
  return kept.length > 0 ? range : `removed ${range}`
}
