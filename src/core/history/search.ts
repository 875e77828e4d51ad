import { open, type FileHandle } from 'node:fs/promises'
import { join } from 'node:path'
import type { Hit } from '../../shared/history'
import { oneLine } from '../../shared/text'
import { agentRecord } from '../agents/record'
import { listShelves, readEntry } from '../archive/entry'
import { keptCopy } from '../archive/transcripts'
import type { Core } from '../core'
import { nullIfMissing } from '../errors'
import type { Program } from '../programs/program'
import { programFor } from '../programs/registry'
import { parseJson, readText } from '../system/files'

const CHUNK_BYTES = 1024 * 1024
// A longer line is an image, or a whole file that a tool has read.
const MAX_LINE_BYTES = 8 * CHUNK_BYTES
const AROUND = { before: 50, after: 140 }

interface Conversation {
  agent: string
  archived: boolean
  program: Program
  transcripts: string[]
}

export interface Query {
  text: string
  agents?: string[]
  /** For each agent, and in all. */
  each: number
  limit: number
}

/** Finds a phrase, in any letter case. The latest of each agent come first, and the agents that were active last. */
export async function search(core: Core, { text, agents, each, limit }: Query, signal: AbortSignal): Promise<Hit[]> {
  const phrase = new RegExp(
    text
      .split(/\s+/)
      .map(escaped)
      .join(String.raw`\s+`),
    'iu',
  )
  const sieve = sieveFor(text)
  const names = agents?.map((name) => name.toLowerCase())
  const hits: Hit[] = []
  for (const { agent, archived, program, transcripts } of conversations(core, names)) {
    const enough = Math.min(limit, hits.length + each)
    for (const path of program.readLog ? transcripts.toReversed() : []) {
      for await (const line of linesWith(path, sieve, () => hits.length >= enough || signal.aborted)) {
        for (const { at, kind, text: said } of program.readLog?.(line).reverse() ?? []) {
          const found = hits.length < enough && phrase.exec(said)
          if (found) hits.push({ agent, archived, at, kind, excerpt: excerptOf(found) })
        }
      }
    }
    if (hits.length >= limit || signal.aborted) break
  }
  return hits
}

function* conversations({ fleet, home, config }: Core, names: string[] | undefined): Generator<Conversation> {
  const isWanted = ({ name }: { name: string }): boolean => names?.includes(name.toLowerCase()) ?? true
  for (const { name, program, knowledge } of fleet.all
    .filter(isWanted)
    .sort((a, b) => b.knowledge.activeAt - a.knowledge.activeAt))
    yield {
      agent: name,
      archived: false,
      program,
      transcripts: [...knowledge.transcripts].flatMap((path) => [...(program.sideTranscripts?.(path) ?? []), path]),
    }
  const shelves = listShelves(home)
    .filter(isWanted)
    .map((shelf) => ({ shelf, entry: readEntry(shelf) }))
    .sort((a, b) => (b.entry?.archivedAt ?? 0) - (a.entry?.archivedAt ?? 0))
  for (const { shelf, entry } of shelves) {
    const record = parseJson(agentRecord, readText(join(shelf.agent, 'agent.json')))
    if (!record || !entry) continue
    const transcripts = entry.transcripts.map((path) => keptCopy(shelf, entry, path))
    yield { agent: shelf.name, archived: true, program: programFor(config.current, record), transcripts }
  }
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, String.raw`\$&`)
}

/** Matches the raw bytes of the longest piece that JSON leaves as it is, so that only few lines need parsing. */
function sieveFor(text: string): RegExp {
  const [piece = ''] = text.split(/[\s"\\\p{Cc}]/u).sort((a, b) => b.length - a.length)
  const bytesOf = (character: string): string => escaped(Buffer.from(character).toString('latin1'))
  const parts = Array.from(piece, (character) =>
    character < '\x80'
      ? escaped(character)
      : `(?:${[character, character.toLowerCase(), character.toUpperCase()].map(bytesOf).join('|')})`,
  )
  return new RegExp(parts.join('') || '.', 'gi')
}

/** From the last line to the first. */
async function* linesWith(path: string, sieve: RegExp, isDone: () => boolean): AsyncGenerator<Buffer> {
  const file: FileHandle | null = await open(path).catch(nullIfMissing)
  if (!file) return
  try {
    let length = CHUNK_BYTES
    for (let end = (await file.stat()).size; end > 0 && !isDone();) {
      const start = Math.max(0, end - length)
      const { buffer } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start)
      const first = start === 0 ? 0 : buffer.subarray(0, -1).indexOf('\n') + 1
      if (start > 0 && first === 0 && length < MAX_LINE_BYTES) {
        length *= 2
        continue
      }
      for (const line of matchingLines(buffer.subarray(first), sieve).reverse()) if (!isDone()) yield line
      ;[end, length] = [start + first, CHUNK_BYTES]
    }
  } finally {
    await file.close()
  }
}

function matchingLines(lines: Buffer, sieve: RegExp): Buffer[] {
  const text = lines.toString('latin1')
  const found: Buffer[] = []
  sieve.lastIndex = 0
  for (let match; (match = sieve.exec(text));) {
    sieve.lastIndex = text.indexOf('\n', match.index) + 1 || text.length
    found.push(lines.subarray(text.lastIndexOf('\n', match.index) + 1, sieve.lastIndex))
  }
  return found
}

function excerptOf({ 0: found, index, input }: RegExpExecArray): Hit['excerpt'] {
  const [from, end] = [Math.max(0, index - AROUND.before), index + found.length]
  // The marks keep the spaces beside the phrase from being trimmed.
  const before = oneLine(`${from > 0 ? '…' : ''}${input.slice(from, index)}|`).slice(0, -1)
  return [before, oneLine(found), oneLine(`|${input.slice(end, end + 4 * AROUND.after)}`, AROUND.after).slice(1)]
}
