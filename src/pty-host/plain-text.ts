import type { IBuffer } from '@xterm/headless'

/** The lines in a buffer's first rows, from the latest to the oldest, with wrapped rows joined. */
export function* plainLines(buffer: IBuffer, rows: number, maxLineLength = Infinity): Generator<string> {
  let continuation = ''
  for (let y = rows - 1; y >= 0; y--) {
    const row = buffer.getLine(y)
    const line = (row?.translateToString(true) ?? '') + continuation
    continuation = row?.isWrapped && y > 0 && line.length < maxLineLength ? line : ''
    if (!continuation) yield line.trimEnd()
  }
}
