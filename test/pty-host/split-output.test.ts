import * as fc from 'fast-check'
import { StringDecoder } from 'node:string_decoder'
import { expect, test } from 'vitest'
import { factSchema } from '../../src/core/attention/facts'
import { OscReader } from '../../src/core/programs/osc'
import { plainProgram } from '../../src/core/programs/plain'
import { Flood } from '../../src/pty-host/flood'
import { Screen } from '../../src/pty-host/screen'
import { cutAt, cuts, SEEDED } from '../support/cuts'

const PIECES = [
  [
    'text ',
    '日本語',
    '😀',
    'e\u0301',
    '\r\n',
    '\n',
    '\r',
    '\b',
    '\t',
    '\x07',
    '\x18',
    '\x9b',
    '\x1b',
    '\x1b[',
    '\x1b]',
    ';',
  ],
  ['\x1b[31m', '\x1b[38:2::1:2:3m', '\x1b[m', '\x1b[K', '\x1b[3G', '\x1b[2;4r', '\x1b[H', '\x1b[?1049h', '\x1b(0'],
  ['\x1b[6n', '\x1b[c', '\x1b]11;?\x07', '\x1bP$qm\x1b\\', '\x1b]0;a title\x07', '\x1b]7501;?\x1b\\'],
  ['\x1b]7501;state=working\x07', `\x1b]7501;state=blocked:kind=question:msg=${btoa('Which?')}\x1b\\`],
  ['\x1b]9;Größe\x07', '\x1b]777;notify;a;b\x07', '\x1b]99;i=1:d=0;one\x1b\\', '\x1b]99;i=1:p=body;two\x1b\\'],
].flat()

function outcomeOf(pieces: Buffer[]) {
  const reader = new OscReader('/shop', plainProgram('sh'), null)
  const heard: unknown[] = []
  const screen = new Screen(
    { cols: 20, rows: 6 },
    {
      answer: (data) => heard.push(data),
      osc: (code, payload) => heard.push(...reader.read(code, payload, 1).map((fact) => factSchema.parse(fact))),
    },
  )
  const decoder = new StringDecoder()
  for (const piece of pieces) screen.write(decoder.write(piece))
  // Copied first: a program must get its answers though nobody looks at the screen.
  const outcome = { heard: [...heard], view: screen.view(), text: screen.text(100) }
  screen.dispose()
  return outcome
}

test('the screen, the answers and the facts are the same wherever output and noise are cut', async () => {
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...PIECES).map((text) => Buffer.from(text)) },
    { weight: 1, arbitrary: fc.uint8Array() },
  )
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), cuts, (pieces, places) => {
      const bytes = Buffer.concat(pieces)
      expect(outcomeOf(cutAt(bytes, places))).toEqual(outcomeOf([bytes]))
    }),
    SEEDED,
  )
})

test('a line that never ends is parsed in small pieces, so that it holds up no other terminal', () => {
  let longest = 0
  const flood = new Flood((data) => (longest = Math.max(longest, data.length)))
  for (let count = 0; count < 2000; count++) if (!flood.hold('x'.repeat(4096), 5000)) flood.release()
  flood.release()
  expect(longest).toBeLessThan(100_000)
})
