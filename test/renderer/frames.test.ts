import headless from '@xterm/headless'
import { expect, test } from 'vitest'
import { FrameWriter } from '../../src/renderer/terminals/frames'
import type { FrameBody } from '../../src/shared/host-protocol'

function viewer() {
  const terminal = new headless.Terminal({ cols: 20, rows: 2, allowProposedApi: true })
  const drawn: number[] = []
  const frames = new FrameWriter(terminal, (offset) => drawn.push(offset))
  const send = (offset: number, body: FrameBody | string, epoch = 1) =>
    frames.apply({
      ...(typeof body === 'string' ? { kind: 'data', data: body } : body),
      terminal: 'shop-1',
      position: { epoch, offset },
    })
  const firstRow = async () => {
    await new Promise<void>((resolve) => terminal.write('', resolve))
    return terminal.buffer.active.getLine(0)?.translateToString(true)
  }
  return { send, firstRow, drawn }
}

test('frames that come again after a quick hide and show are drawn once', async () => {
  const { send, firstRow, drawn } = viewer()
  send(2, 'ab')
  send(4, 'cd')
  send(4, 'cd')
  send(6, 'cdef')
  expect(await firstRow()).toBe('abcdef')
  expect(drawn).toEqual([6])
})

test('each byte is parsed at the size that the host parsed it at', async () => {
  const { send, firstRow } = viewer()
  send(7, '\x1b[99Ga')
  send(8, { kind: 'size', size: { cols: 22, rows: 2 } })
  send(15, '\x1b[99Gb')
  expect(await firstRow()).toBe(`${' '.repeat(19)}a b`)
})

test('a snapshot replaces everything, also in the middle of a sequence and from another epoch', async () => {
  const { send, firstRow, drawn } = viewer()
  send(50, 'old text\x1b]0;unfinished')
  send(3, { kind: 'snapshot', size: { cols: 20, rows: 2 }, data: 'new' }, 2)
  send(4, '!', 2)
  expect(await firstRow()).toBe('new!')
  expect(drawn.at(-1)).toBe(4)
})
