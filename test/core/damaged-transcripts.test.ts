import fc from 'fast-check'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { factSchema } from '../../src/core/attention/facts'
import { claude } from '../../src/core/programs/claude/claude'
import { codex } from '../../src/core/programs/codex/codex'
import { SEEDED } from '../support/cuts'
import { assessed, knowing } from '../support/facts'

const ODD = [null, undefined, true, -1, 0.5, 1e308, '', 'constructor', '{', [], [null], {}]

/** Replaces every value whose number, counted through the record, leaves this remainder. */
function damage(line: string, remainder: number, odd: unknown): Buffer {
  let number = 0
  const record: unknown = JSON.parse(line, (key, value: unknown) => (key && number++ % 23 === remainder ? odd : value))
  return Buffer.from(JSON.stringify(record))
}

test.for([
  ['claude', claude],
  ['codex', codex],
] as const)('records of %s with values of the wrong kind give only facts that can be read back', ([name, program]) => {
  const folder = join(import.meta.dirname, '../fixtures', name)
  const lines = readdirSync(folder).flatMap((file) => readFileSync(join(folder, file), 'utf8').trim().split('\n'))
  fc.assert(
    fc.property(fc.noBias(fc.nat(22)), fc.constantFrom(...ODD), (remainder, odd) => {
      const facts = lines.flatMap((text) => {
        const line = damage(text, remainder, odd)
        program.readLog?.(line)
        return [...(program.readTranscript?.(line, 1) ?? []), ...(program.readActions?.(line, 1) ?? [])]
      })
      const logged = factSchema.array().parse(JSON.parse(JSON.stringify(facts)))
      expect(assessed(knowing(...logged), 2)).toEqual(assessed(knowing(...facts), 2))
    }),
    SEEDED,
  )
})
