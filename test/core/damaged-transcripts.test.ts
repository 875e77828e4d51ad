import * as fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import { factSchema } from '../../src/core/attention/facts'
import { claude } from '../../src/core/programs/claude/claude'
import { codex } from '../../src/core/programs/codex/codex'
import { gemini } from '../../src/core/programs/gemini/gemini'
import { opencode } from '../../src/core/programs/opencode/opencode'
import { cutAt, cuts, SEEDED } from '../support/cuts'
import { assessed, knowing } from '../support/facts'
import { readInPieces, recording } from '../support/records'

// The price list is a built program.
vi.mock('../../src/core/cost/price', () => ({ withPrice: (fact: unknown) => fact }))

const ODD = [null, undefined, true, -1, 0.5, 1e308, '', 'constructor', '{', [], [null], {}]

/** Replaces every value whose number, counted through the record, leaves this remainder. */
function damage(line: string, remainder: number, odd: unknown): Buffer {
  let number = 0
  const record: unknown = JSON.parse(line, (key, value: unknown) => (key && number++ % 23 === remainder ? odd : value))
  return Buffer.from(JSON.stringify(record))
}

describe.for([
  ['claude', claude, 'tool-use'],
  ['codex', codex, 'tool-use'],
  ['gemini', gemini, 'error-then-tool'],
  ['opencode', opencode, 'error-then-tool'],
] as const)('the records of %s', ([name, program, sample]) => {
  test('give the same wherever writes are cut, cores restart and lines of noise come between', async () => {
    const outcome = (pieces: Buffer[], restarts = false) => {
      const knowledge = readInPieces(program, pieces, restarts)
      const { spending, latest, firstPrompt } = knowledge
      return {
        state: assessed(knowledge, 2).state,
        tokens: spending.tokens,
        message: latest.message?.text,
        firstPrompt,
      }
    }
    const whole = recording(name, sample)
    const expected = outcome([whole])
    expect(expected).toMatchObject({ state: 'idle', tokens: { output: 40 }, message: 'Größe: 日本語 ✓' })
    await fc.assert(
      fc.property(cuts, fc.boolean(), fc.uint8Array(), fc.nat(), (places, restarts, noise, place) => {
        const at = whole.indexOf('\n', place % whole.length) + 1
        const bytes = Buffer.concat([whole.subarray(0, at), noise, Buffer.from('\n'), whole.subarray(at)])
        const insideCharacter = bytes.lastIndexOf('日') + 1
        expect(outcome(cutAt(bytes, [...places, insideCharacter]), restarts)).toEqual(expected)
      }),
      { ...SEEDED, numRuns: 25 },
    )
  })

  test('give only facts that can be read back, though values are of the wrong kind', async () => {
    const lines = recording(name).toString().trim().split('\n')
    const readers = program.readTranscript ? (['readTranscript', 'readActions'] as const) : (['readHook'] as const)
    await fc.assert(
      fc.property(fc.noBias(fc.nat(22)), fc.constantFrom(...ODD), (remainder, odd) => {
        const facts = lines.flatMap((text) => {
          const line = damage(text, remainder, odd)
          program.readLog?.(line)
          return readers.flatMap((reader) => program[reader]?.(line, 1) ?? [])
        })
        const logged = factSchema.array().parse(JSON.parse(JSON.stringify(facts)))
        expect(assessed(knowing(...logged), 2)).toEqual(assessed(knowing(...facts), 2))
      }),
      { ...SEEDED, numRuns: lines.length < 50 ? 250 : SEEDED.numRuns },
    )
  })
})
