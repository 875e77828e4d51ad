import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Screen } from '../../src/pty-host/screen'
import { internals } from '../../src/pty-host/xterm-internals'
import { SCROLLBACK_LINES } from '../../src/shared/host-protocol'
import { bareTerminal, textOf } from '../support/viewer'

const SIZE = { cols: 20, rows: 6 }

function screenWith(data: string, answers: string[] = []) {
  const screen = new Screen(SIZE, { answer: (answer) => answers.push(answer), osc: () => {} })
  screen.write(data)
  return screen
}

async function stateAfter(data: string) {
  const xterm = bareTerminal(SIZE)
  await new Promise<void>((resolve) => xterm.write(data, resolve))
  const { buffer, coreService, coreMouseService } = internals(xterm)
  const { cursorX, cursorY, type } = xterm.buffer.active
  const colors = Array.from({ length: SIZE.cols }, (_, x) => xterm.buffer.active.getLine(0)?.getCell(x)).map(
    (cell) => cell?.getChars() && cell.getFgColor(),
  )
  const region = [buffer.scrollTop, buffer.scrollBottom]
  return {
    text: textOf(xterm),
    colors,
    cursorX,
    cursorY,
    type,
    region,
    modes: xterm.modes,
    hidden: coreService.isCursorHidden,
    mouse: coreMouseService.activeEncoding,
  }
}

const STREAM = [
  '\x1b[38;2;1;2;3m日本語\x1b[m plain\r\n\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\\r\n',
  '\x1b]0;a title\x07\x1b[?2004h\x1b[?1002h\x1b[?1006h\x1b[?25l',
  '\x1b[?1049h\x1b[Hfull\x1b[31mscreen\x1b[2;5r\x1b[5;1Hone\r\ntwo\r\nthree',
].join('')

test('a snapshot taken anywhere, and then the rest, gives the same terminal', async () => {
  const whole = await stateAfter(STREAM)
  expect(whole).toMatchObject({ hidden: true, mouse: 'SGR', region: [1, 4], type: 'alternate' })
  for (let cut = 0; cut <= STREAM.length; cut++) {
    expect(await stateAfter(screenWith(STREAM.slice(0, cut)).snapshot() + STREAM.slice(cut)), `cut at ${cut}`).toEqual(
      whole,
    )
  }
})

test('a snapshot does not depend on how the output was split', async () => {
  const cuts = fc.array(fc.nat(STREAM.length), { minLength: 1 }).map((all) => all.sort((a, b) => a - b))
  await fc.assert(
    fc.property(cuts, (ends) => {
      const screen = screenWith('')
      ends.forEach((end, index) => screen.write(STREAM.slice(ends[index - 1] ?? 0, end)))
      expect(screen.snapshot()).toBe(screenWith(STREAM.slice(0, ends.at(-1))).snapshot())
    }),
  )
})

test('a snapshot keeps links', () => {
  expect(screenWith('\x1b]8;;https://example.com\x07a\x1b]8;;\x07b').snapshot()).toContain(
    ';https://example.com\x07a\x1b]8;;\x07',
  )
})

test('a link that is redrawn pushes no other out, but of too many the oldest become text', () => {
  const link = (path: string | number) => `\x1b]8;;https://example.com/${path}\x07a\x1b]8;;\x07`
  const redrawn = (path: (round: number) => string | number) => {
    const rounds = Array.from({ length: 5100 }, (_, round) => `\r${link(path(round))}`)
    return screenWith(`${link('first')}\r\n${rounds.join('')}`)
      .snapshot()
      .match(/(?<=example.com\/)\w+/g)
  }
  expect(redrawn(() => 'same')).toEqual(['first', 'same'])
  expect(redrawn((round) => round)).toEqual(['5099'])
  expect(screenWith(link('x'.repeat(9000))).snapshot()).not.toContain('example')
})

test('queries are answered in order', () => {
  const answers: string[] = []
  screenWith('ab\x1b]7501;?\x07\x1b[6n\x1b]11;?\x07\x1b[c', answers)
  expect(answers).toEqual(['\x1b]7501;?\x07', '\x1b[1;3R', '\x1b]11;rgb:1414/1414/1414\x1b\\', '\x1b[?1;2c'])
})

test('text joins wrapped rows and leaves out the blank ones at the end', () => {
  const long = `${'word '.repeat(7)}x日本語日本語`
  expect(screenWith(`first\r\n\r\n${long}\r\n`).text(10)).toEqual(['first', '', long])
})

test('a flood leaves the same screen and scrollback as if every line had been parsed', async () => {
  const piece = fc.constantFrom(
    'text ',
    '日本語',
    'x'.repeat(30),
    '\r\n',
    '\r\n',
    '\n',
    '\r',
    '\t',
    '\b',
    '\x1b[31m',
    '\x1b[1;44m',
    '\x1b[m',
    '\x1b[K',
    '\x1b[3G',
  )
  const start = fc.constantFrom('', 'old\r\n'.repeat(9) + '\x1b[H', '\x1b[3;5r', '\x1b[?1049h', '\x1b[4m')
  const pieces = fc.array(piece, { maxLength: 12 }).map((all) => all.join(''))
  await fc.assert(
    fc.property(start, pieces, pieces, fc.integer({ min: 7, max: 4096 }), (before, once, line, size) => {
      const output =
        once + Array.from({ length: SCROLLBACK_LINES + 900 }, (_, number) => `${number}${line}\r\n`).join('')
      const [flooded, parsed] = [screenWith(before), screenWith(before)]
      for (let at = 0; at < output.length; at += size) flooded.write(output.slice(at, at + size))
      // A NUL does nothing, but is never held back.
      parsed.write(`${output}\0`)
      expect(flooded.snapshot() === parsed.snapshot()).toBe(true)
    }),
    { numRuns: 40 },
  )
})

/** One screen that has packed its scrollback after each part, and one that never has. */
function packedAndWhole(...parts: string[]) {
  const packed = screenWith('')
  for (const part of parts) {
    packed.write(part)
    while (packed.pack());
  }
  const whole = screenWith(parts.join(''))
  return { packed, whole }
}

const numbered = (count: number, rest = '') => Array.from({ length: count }, (_, line) => `${line}${rest}\r\n`).join('')

test.each([
  ['plain lines', numbered(400), 'more'],
  ['wrapped and wide lines', numbered(300, `\x1b[32m${'日本語 '.repeat(9)}x\r\n`), 'green'],
  ['a saved cursor and a region', `${numbered(400)}\x1b[2;3H\x1b7\x1b[2;4r`, '\x1b8here\n\n\n\nthere'],
  ['the alternate screen', `${numbered(400)}\x1b[?1049hfull\x1b[3J`, '\x1b[?1049lback'],
  ['erased scrollback', numbered(400), '\x1b[3Jrest'],
  ['a reset', numbered(400), '\x1bcrest'],
])('packing the scrollback changes nothing: %s', async (_, before, after) => {
  const { packed, whole } = packedAndWhole(before, after)
  const snapshots = [packed.snapshot(), whole.snapshot()] as const
  expect(packed.text(2000)).toEqual(whole.text(2000))
  expect(packed.snapshot(Infinity).length).toBeLessThan(before.length / 2)
  expect(await stateAfter(snapshots[0])).toEqual(await stateAfter(snapshots[1]))
})

test('packed lines leave the scrollback in their turn, and leave no gap before a flood', () => {
  const slow = packedAndWhole(...Array.from({ length: 8 }, () => numbered(1000))).packed.text(Infinity)
  expect(slow.length).toBeGreaterThanOrEqual(SCROLLBACK_LINES)
  expect(slow.length).toBeLessThan(SCROLLBACK_LINES + 100)
  const { packed, whole } = packedAndWhole(numbered(400, ' old'), numbered(2 * SCROLLBACK_LINES))
  expect(packed.text(Infinity)).toEqual(whole.text(Infinity))
})

test('one line that fills the scrollback is left unpacked', () => {
  const screen = screenWith('x'.repeat(SIZE.cols * (SCROLLBACK_LINES + 100)))
  expect(screen.pack()).toBe(false)
})

test('a sequence with a huge count is ignored', () => {
  expect(screenWith('kept\x1b[2000000000S\x1b[2000000000L').text(5)).toEqual(['kept'])
  expect(screenWith('a\x1b[2b').text(5)).toEqual(['aaa'])
})

test('a look leaves out a placeholder, even under a drawn cursor, but not a draft', () => {
  const row = (text: string) => screenWith(`> ${text}`).view().rows[0]
  expect(row('\x1b[7mS\x1b[27;2mend it')).toBe('>')
  expect(row('\x1b[7mA\x1b[27;2m hint')).toBe('>')
  expect(row('\x1b[7mS\x1b[27mend it')).toBe('> Send it')
})

test('combining marks without end take further cells, and so scroll away', () => {
  const { cursor, rows } = screenWith(`a${'\u0301'.repeat(20)}`).view()
  expect([cursor.x, rows[0]?.length]).toEqual([3, 21])
})
