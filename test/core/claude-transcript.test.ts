import { appendFileSync, truncateSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { claude } from '../../src/core/programs/claude/claude'
import { Tail } from '../../src/core/system/tail'
import { assessed } from '../support/facts'
import { newTranscript, readInPieces, recording } from '../support/records'

// The price list is a built program.
vi.mock('../../src/core/cost/price', () => ({ withPrice: (fact: unknown) => fact }))

const recorded = (name: string) => recording('claude', name)

function read(pieces: (Buffer | string)[]) {
  const knowledge = readInPieces(claude, pieces)
  const { state, attention } = assessed(knowledge, Date.parse('2020-01-01'))
  const { spending, latest } = knowledge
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

test("a subagent's side entries count once at their final usage, and their end is not the turn's", () => {
  const reply = (output: number) => ({
    type: 'assistant',
    message: {
      id: 'side',
      model: 'haiku',
      content: [{ type: 'text', text: 'Found it' }],
      usage: {
        input_tokens: 100,
        output_tokens: output,
        cache_read_input_tokens: 1000,
        cache_creation_input_tokens: 200,
        cache_creation: { ephemeral_1h_input_tokens: 50 },
      },
    },
  })
  const side = [reply(1), reply(7), reply(20), { type: 'system', subtype: 'turn_duration' }].map(
    (record) => `${JSON.stringify({ ...record, isSidechain: true })}\n`,
  )
  const pieces = [recorded('pending-permission'), ...side, ...side]
  expect(read(pieces)).toEqual({ ...read(pieces.slice(0, 1)), state: 'working', reasons: [], tokens: tokensOf(2) })
  expect(readInPieces(claude, side).spending.shares).toMatchObject([{ cacheWriteHour: 50 }])
})

test('lines that are unknown, broken or huge are skipped, and repeated ones count once', () => {
  const noise = `{"type":"new-kind","message":{"usage":7}}\nnot JSON\n\nnull\n{"type":"assistant"}\n{"type":"x","a":"${'a'.repeat(3e6)}"}\n`
  expect(read([noise, recorded('tool-use'), noise, recorded('tool-use'), noise])).toEqual(read([recorded('tool-use')]))
})

test("the user's own title wins over a later generated one", () => {
  expect(read(['{"type":"custom-title","customTitle":"Mine"}\n', recorded('tool-use')]).title).toBe('Mine')
})

test('a transcript that is missing gives unknown tokens, not zero', () => {
  expect(read([]).tokens).toBeNull()
})

test('a transcript of 600 MB is read in pieces, and then only what is appended', () => {
  const path = newTranscript()
  appendFileSync(path, 'first\n')
  // A hole, which takes no room on the disk.
  truncateSync(path, 600e6)
  appendFileSync(path, '\nlast\n')
  const tail = new Tail(path)
  const readOn = () => {
    const pieces: string[][] = []
    for (let lines; (lines = tail.read());) pieces.push(lines.map(String))
    return pieces
  }
  const pieces = readOn()
  expect(pieces.length).toBeGreaterThan(500)
  expect(pieces.flat()).toEqual(['first', 'last'])
  appendFileSync(path, 'new\n')
  expect(readOn()).toEqual([['new']])
})

test('the log gives a slash command and its output without their tags and colours', () => {
  const shown = (content: string) =>
    claude.readLog?.(Buffer.from(JSON.stringify({ type: 'user', message: { content } }))).map(({ text }) => text)
  const command = '<command-name>/compact</command-name>\n<command-message>compact</command-message>'
  expect(shown(`${command}\n<command-args>briefly</command-args>`)).toEqual(['/compact briefly'])
  expect(shown('<local-command-stdout>\x1b[2mCompacted\x1b[22m</local-command-stdout>')).toEqual(['Compacted'])
})
