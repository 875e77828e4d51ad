import fc from 'fast-check'
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { FactLog } from '../../src/core/agents/fact-log'
import { Sources } from '../../src/core/agents/sources'
import { claude } from '../../src/core/programs/claude/claude'
import { assessed } from '../support/facts'

// The price list is a built program.
vi.mock('../../src/core/cost/price', () => ({ withPrice: (fact: unknown) => fact }))

const root = mkdtempSync(join(tmpdir(), 'muster-'))
afterAll(() => rmSync(root, { recursive: true }))

const recorded = (name: string) => readFileSync(join(import.meta.dirname, '../fixtures/claude', `${name}.jsonl`))

/** Appends each piece to a transcript and reads it, as a new core would each time if `restarts`. */
function read(pieces: (Buffer | string)[], restarts = false) {
  const folder = mkdtempSync(join(root, 'agent-'))
  const transcript = join(folder, 'transcript.jsonl')
  let log = new FactLog(folder)
  log.append([
    { kind: 'started', at: 1, pid: 1 },
    { kind: 'conversation', at: 1, id: 'id', transcript },
  ])
  let sources = new Sources(folder, log, claude, null)
  writeFileSync(transcript, '')
  for (const piece of pieces) {
    appendFileSync(transcript, piece)
    if (restarts) sources = new Sources(folder, (log = new FactLog(folder)), claude, null)
    while (sources.read());
  }
  const { state, attention } = assessed(log.knowledge, Date.parse('2020-01-01'))
  const { spending, latest } = log.knowledge
  return {
    state,
    reasons: attention.map(({ reason }) => reason),
    tokens: spending.tokens,
    title: latest.title?.text,
    message: latest.message?.text,
  }
}

const tokensOf = (messages: number) => ({
  input: 100 * messages,
  output: 20 * messages,
  cacheRead: 1000 * messages,
  cacheWrite: 200 * messages,
})

test.each([
  [
    'tool-use',
    { state: 'idle', reasons: ['finished'], tokens: tokensOf(2), title: 'List the files', message: 'Größe: 日本語 ✓' },
  ],
  ['pending-permission', { state: 'working', reasons: [], tokens: tokensOf(1) }],
  ['api-error', { state: 'idle', reasons: ['failed'], tokens: null }],
  ['interrupt', { state: 'idle', reasons: [] }],
  ['subagent', { state: 'idle', reasons: ['finished'], tokens: tokensOf(3) }],
])('the transcript alone gives the state of %s', (name, expected) => {
  expect(read([recorded(name)])).toMatchObject(expected)
})

test('a turn that ends while a subagent runs is still working', () => {
  const text = recorded('subagent').toString()
  expect(read([text.slice(0, text.indexOf('\n', text.indexOf('turn_duration')) + 1)])).toMatchObject({
    state: 'working',
    reasons: [],
  })
})

test('the result is the same wherever writes are cut and cores restart', () => {
  const bytes = recorded('tool-use')
  const insideCharacter = bytes.lastIndexOf('日') + 1
  fc.assert(
    fc.property(fc.array(fc.nat(bytes.length)), fc.boolean(), (cuts, restarts) => {
      const ends = [...cuts, insideCharacter, bytes.length].sort((a, b) => a - b)
      expect(
        read(
          ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end)),
          restarts,
        ),
      ).toEqual(read([bytes]))
    }),
  )
})

test('lines that are unknown, broken or huge are skipped, and repeated ones count once', () => {
  const noise = `{"type":"new-kind","message":{"usage":7}}\nnot JSON\n\nnull\n{"type":"assistant"}\n{"type":"x","a":"${'a'.repeat(3e6)}"}\n`
  expect(read([noise, recorded('tool-use'), noise, recorded('tool-use'), noise])).toEqual(read([recorded('tool-use')]))
})

test("the user's own title wins over a later generated one", () => {
  expect(read(['{"type":"custom-title","customTitle":"Mine"}\n', recorded('tool-use')]).title).toBe('Mine')
})
