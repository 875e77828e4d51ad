import { closeSync, openSync, readSync, statSync } from 'node:fs'
import type { z } from 'zod'
import { lineSplitter } from '../../shared/node/lines'
import { parseJson } from './files'

// One read is parsed in a few milliseconds, so a huge file never stalls the core.
const CHUNK_BYTES = 1024 * 1024
const MAX_LINE_BYTES = 64 * 1024 * 1024

/** Reads the whole lines that have been appended to a file. */
export class Tail {
  private readTo = 0
  private lines: Buffer[] = []
  private split: (chunk: Buffer) => void = () => {}

  /** `offset` is just past the last whole line read. */
  constructor(
    readonly path: string,
    public offset = 0,
  ) {
    this.startAt(offset)
  }

  /** The lines of the next chunk, or null when the file holds nothing new. */
  read(): Buffer[] | null {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? this.readTo
    if (size < this.readTo) this.startAt(0)
    if (size === this.readTo) return null
    const chunk = Buffer.allocUnsafe(Math.min(size - this.readTo, CHUNK_BYTES))
    const file = openSync(this.path, 'r')
    try {
      const length = readSync(file, chunk, 0, chunk.length, this.readTo)
      this.readTo += length
      this.split(chunk.subarray(0, length))
    } finally {
      closeSync(file)
    }
    return this.lines.splice(0)
  }

  /** All further lines that are JSON of that shape. A damaged line costs only itself. */
  *records<Schema extends z.ZodType>(schema: Schema): Generator<z.output<Schema>> {
    for (let lines; (lines = this.read());) yield* lines.flatMap((line) => parseJson(schema, line) ?? [])
  }

  private startAt(start: number): void {
    this.offset = this.readTo = start
    this.split = lineSplitter(MAX_LINE_BYTES, (line, end) => {
      this.lines.push(line)
      this.offset = start + end
    })
  }
}
