const NEWLINE = 10

/**
 * Cuts a byte stream into lines, holding back one that has no newline yet. `end` counts the bytes up to and including
 * the newline. A line over `maxBytes` is dropped without being stored.
 */
export function lineSplitter(maxBytes: number, onLine: (line: Buffer, end: number) => void): (chunk: Buffer) => void {
  let pieces: Buffer[] = []
  let length = 0
  let consumed = 0
  const hold = (piece: Buffer): void => {
    length += piece.length
    if (length > maxBytes) pieces = []
    else pieces.push(piece)
  }
  return (chunk) => {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      hold(chunk.subarray(start, end))
      consumed += length + 1
      const line = length > maxBytes ? null : Buffer.concat(pieces)
      pieces = []
      length = 0
      start = end + 1
      if (line) onLine(line, consumed)
    }
    if (start < chunk.length) hold(chunk.subarray(start))
  }
}
