import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { codex } from '../../src/core/programs/codex/codex'
import type { Look } from '../../src/shared/host-protocol'
import { assessed, knowing } from '../support/facts'

const recorded = (name: string) =>
  readFileSync(join(import.meta.dirname, '../fixtures/codex', `${name}.jsonl`), 'utf8')
    .split('\n')
    .map((line) => Buffer.from(line))

function read(lines: Buffer[]) {
  const facts = lines.flatMap((line) => codex.readTranscript?.(line, 1) ?? [])
  const knowledge = knowing(...facts)
  const { state, attention } = assessed(knowledge, 2)
  const prompts = facts.filter(({ kind }) => kind === 'received').length
  return { state, attention, prompts, tokens: knowledge.spending.tokens, message: knowledge.latest.message?.text }
}

// Each response reports 1,100 input tokens, of which 1,000 were cached.
const tokensOf = (responses: number) => ({
  input: 100 * responses,
  output: 20 * responses,
  cacheRead: 1000 * responses,
  cacheWrite: 0,
})

test.each([
  ['tool-use', { state: 'idle', attention: [{ reason: 'finished' }], tokens: tokensOf(2), message: 'Größe: 日本語 ✓' }],
  ['pending-permission', { state: 'working', attention: [], tokens: tokensOf(1) }],
  ['api-error', { attention: [{ reason: 'failed', detail: expect.stringContaining('Out of order') }], tokens: null }],
  ['interrupt', { state: 'idle', attention: [], tokens: tokensOf(1) }],
])('the transcript alone gives the state of %s', (name, expected) => {
  expect(read(recorded(name))).toMatchObject({ ...expected, prompts: 1 })
})

test('responses that a fork replays count once', () => {
  expect(read([...recorded('tool-use'), ...recorded('interrupt'), ...recorded('tool-use')]).tokens).toEqual(tokensOf(3))
})

test('the log has each step once, and none of the text that Codex adds', () => {
  expect(recorded('tool-use').flatMap((line) => codex.readLog?.(line) ?? [])).toMatchObject([
    { kind: 'prompt', text: 'Try tool-use' },
    { kind: 'reply', text: 'Looking.' },
    { kind: 'tool', text: 'exec_command ls' },
    { kind: 'result', text: 'README.md\n' },
    { kind: 'reply', text: 'Größe: 日本語 ✓' },
  ])
})

test.for([
  ['Trust and continue', 'trust this folder'],
  ['Review hooks', 'review new hooks'],
  ['Yes', 'A heading that wraps.'],
] as const)('a dialog that offers "%s" is named "%s" from the screen alone', ([option, text]) => {
  const rows = ['  Title', '', '  A heading', 'that wraps.', '', `› 1. ${option}`, '  2. Back']
  const look = { rows, cursor: { x: 0, y: 0, visible: false } } as Look
  expect(codex.readScreen?.(look)).toEqual({ dialog: 'dialog', text })
})
