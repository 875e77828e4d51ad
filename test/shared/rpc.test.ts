import * as fc from 'fast-check'
import { once } from 'node:events'
import { Duplex } from 'node:stream'
import { expect, test } from 'vitest'
import { lineSplitter } from '../../src/shared/node/lines'
import { Disconnected, rpc } from '../../src/shared/node/rpc'
import { cutAt, cuts, SEEDED } from '../support/cuts'

const api = { echo: (value: unknown) => value, repeat: (text: string, count: number) => text.repeat(count) }

/** A client of `api`. Whatever either end writes arrives in pieces. */
function link(places: number[] = []) {
  const end = (other: () => Duplex): Duplex =>
    new Duplex({
      read: () => {},
      write: (bytes: Buffer, _encoding, done) => {
        for (const piece of cutAt(bytes, places)) other().push(piece)
        done()
      },
    })
  const near: Duplex = end(() => far)
  const far: Duplex = end(() => near)
  rpc(far, api)
  return { client: rpc<typeof api>(near, {}), near }
}

test('lines and their offsets are the same wherever the bytes are cut, and a long line costs only itself', async () => {
  await fc.assert(
    fc.property(fc.array(fc.string({ unit: fc.constantFrom('a', '\r', '日', '😀') })), cuts, (lines, places) => {
      let offset = 0
      const all = lines.map((line) => ({ line, end: (offset += Buffer.byteLength(line) + 1) }))
      const found: typeof all = []
      const split = lineSplitter(12, (line, end) => found.push({ line: line.toString(), end }))
      cutAt(Buffer.from([...lines, 'unfinished'].join('\n')), places).forEach((piece) => split(piece))
      expect(found).toEqual(all.filter(({ line }) => Buffer.byteLength(line) <= 12))
    }),
    SEEDED,
  )
})

test('each call gets its own answer wherever the frames are cut', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.jsonValue({ stringUnit: 'binary' })), cuts, async (values, places) => {
      const { client } = link(places)
      expect(JSON.stringify(await Promise.all(values.map((value) => client.echo(value))))).toBe(JSON.stringify(values))
    }),
    SEEDED,
  )
})

test('a frame of another shape is passed over or ends the connection, and leaves no call waiting', async () => {
  const fields = { t: fc.constantFrom('q', 's'), m: fc.constantFrom('echo', 'none'), i: fc.jsonValue() }
  const message = fc.record({ ...fields, a: fc.jsonValue(), e: fc.jsonValue() }, { requiredKeys: [] })
  const frame = fc.oneof(
    fc.json(),
    message.map((value) => JSON.stringify(value)),
  )
  await fc.assert(
    fc.asyncProperty(frame, async (line) => {
      const { client, near } = link()
      near.push(`${line}\n`)
      expect(await client.echo('fine').catch((error: unknown) => error)).toBeOneOf(['fine', expect.any(Disconnected)])
    }),
    SEEDED,
  )
})

test('a frame that is not JSON ends the connection', async () => {
  const { client, near } = link()
  near.push(Buffer.from([0xff, 0, 10]))
  await once(near, 'close')
  await expect(client.echo(1)).rejects.toThrow(Disconnected)
})

test('an error at the other end reaches the caller, and the connection goes on', async () => {
  const { client } = link()
  await expect(client.repeat('a', -1)).rejects.toThrow('Invalid count')
  expect(await client.echo('fine')).toBe('fine')
})

test('a call or an answer that is too large is refused, and the connection goes on', async () => {
  const { client } = link()
  const count = 23_000_000
  await expect(client.echo('日'.repeat(count))).rejects.toThrow('at most 64 MiB')
  await expect(client.repeat('日', count)).rejects.toThrow('at most 64 MiB')
  expect(await client.echo('fine')).toBe('fine')
})

test('the end of a socket is told before a call fails for it', async () => {
  const { near } = link()
  const heard: unknown[] = []
  const client = rpc<typeof api>(near, {}, () => heard.push('gone'))
  near.destroy()
  await client.echo(1).catch((error: unknown) => heard.push(error))
  expect(heard.slice(0, 1)).toEqual(['gone'])
  expect(heard).toContainEqual(expect.any(Disconnected))
})
