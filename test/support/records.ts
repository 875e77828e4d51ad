import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { FactLog } from '../../src/core/agents/fact-log'
import { Sources } from '../../src/core/agents/sources'
import type { Program } from '../../src/core/programs/program'

/** What a real program once wrote: the case with that name, or all of them. */
export function recording(program: string, name?: string): Buffer {
  const folder = join(import.meta.dirname, '../fixtures', program)
  const files = name ? [`${name}.jsonl`] : readdirSync(folder)
  return Buffer.concat(files.map((file) => readFileSync(join(folder, file))))
}

/** A path in a folder that goes with the test. */
export function newTranscript(name = 'transcript.jsonl'): string {
  const folder = mkdtempSync(join(tmpdir(), 'muster-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return join(folder, name)
}

/** Appends each piece to the program's records and reads them, as a new core would each time if `restarts`. */
export function readInPieces(program: Program, pieces: (Buffer | string)[], restarts = false) {
  const transcript = newTranscript(program.readTranscript ? undefined : 'hooks.jsonl')
  const folder = dirname(transcript)
  let log = new FactLog(folder)
  log.append([
    { kind: 'started', at: 1, pid: 1 },
    { kind: 'conversation', at: 1, id: 'id', transcript },
  ])
  let sources = new Sources(folder, log, program, null)
  while (sources.read());
  for (const piece of pieces) {
    appendFileSync(transcript, piece)
    if (restarts) sources = new Sources(folder, (log = new FactLog(folder)), program, null)
    while (sources.read());
  }
  return log.knowledge
}
