import { oneLine } from '../shared/text'

/** Aligned, and in a terminal cut to its width. */
export async function table(cells: string[][]): Promise<string> {
  const rows = cells.map((row) => row.map((cell) => oneLine(cell)))
  // Loading the tables of character widths takes as long as the rest of the call, and most boards do not need them.
  const wide = rows.flat().some((cell) => /[\u0300-\u1fff\u2100-\uffff]/.test(cell))
    ? await import('./wide-text')
    : null
  const widthOf = wide?.widthOf ?? ((text: string): number => text.length)
  const cut =
    wide?.cut ??
    ((line: string, limit: number): string => (line.length > limit ? `${line.slice(0, limit - 1)}…` : line))
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => widthOf(row[column] ?? '')))) ?? []
  const limit = process.stdout.columns || Number.parseInt(process.env.COLUMNS ?? '')
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)))
      .join('  ')
      .trimEnd(),
  )
  return lines.map((line) => (limit > 0 ? cut(line, limit) : line)).join('\n')
}
