import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { FactLog } from '../../src/core/agents/fact-log'
import type { Fact } from '../../src/core/attention/facts'
import { connect } from '../support/direct'
import { test } from '../support/fixtures'
import { addShop, peek, spawnScript, statusOf } from '../support/fleet'
import { writeFiles } from '../support/sandbox'

test('a flood of calls is refused, and holds up neither the call nor the handler of another', async ({ sandbox }) => {
  const run = 'until [ -e ~/"go-$MUSTER_EVENT_AGENT" ] || [ ! -d ~ ]; do sleep 0.1; done; cat >>~/handled'
  sandbox.configure({ on: [{ event: 'message', run }] })
  writeFiles(sandbox.home, { 'go-shop-2': '' })
  await addShop(sandbox)
  await spawnScript(sandbox, '', '--count', '2')
  const call = connect(sandbox)
  const notify = (agent: string, text: string) => call('notify', { agent, text })
  // More events than there are handlers at work, each of which waits.
  await expect
    .poll(async () => (await notify('shop-1', 'Early')) && (await call('events', { after: 0 })).value, { interval: 1 })
    .toMatchObject({ events: { 12: { agent: 'shop-1', reason: 'message' } } })

  const replies = await Promise.all(Array.from({ length: 1000 }, () => notify('shop-1', 'Again')))
  const refusals = replies.flatMap(({ failure }) => failure?.message ?? [])
  expect(refusals.length).toBeGreaterThan(500)
  expect(refusals[0]).toContain('20 times a second')
  expect((await notify('shop-2', 'Mine')).failure).toBeNull()
  const handled = join(sandbox.home, 'handled')
  await expect.poll(() => existsSync(handled) && readFileSync(handled, 'utf8')).toContain('Mine')
  await expect.poll(async () => (await notify('shop-1', 'Later')).failure).toBeNull()
  expect((await statusOf(sandbox)).attention).toMatchObject([{ detail: 'Later' }])
})

test('a line of 50 MB passes, its end can be read, and little of it is saved', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, String.raw`head -c 50000000 /dev/zero | tr '\0' x; printf over; exit`)
  await sandbox.json('wait', 'shop-1', '--state', 'exited')
  expect((await statusOf(sandbox)).lastLine).toMatch(/^x+(over|…)$/)
  expect(await peek(sandbox)).toMatch(/xover\n$/)
  await sandbox.json('stop')
  const kilobytes = parseInt((await sandbox.run('du', ['-sk', sandbox.musterHome])).stdout)
  expect(kilobytes).toBeLessThan(5000)
})

test('a flood of facts stops lengthening the log, which still gives the latest of each', ({ sandbox }) => {
  const folder = sandbox.folder('agent')
  const log = new FactLog(folder)
  let at = 0
  const flood = (rounds: number) => {
    for (let round = 0; round < rounds; round++) {
      const facts: Fact[] = [
        { kind: 'status', at: ++at, state: round % 2 ? 'done' : 'working', text: '' },
        { kind: 'notice', at: ++at, text: '日'.repeat(round % 100) },
        { kind: 'said', at: ++at, ...(round === 390 ? { summary: 'Once' } : { status: `${round}` }) },
      ]
      for (const fact of facts) log.append([fact], { source: 'host', position: fact.at })
    }
    const read = new FactLog(folder)
    expect([read.knowledge.latest, read.position('host')]).toEqual([log.knowledge.latest, at])
    return statSync(join(folder, 'facts.jsonl')).size
  }
  const size = flood(400)
  expect(flood(2002) - size).toBeLessThan(100)
  log.append([{ kind: 'note', at, text: 'Kept' }])
  flood(400)
  expect(new FactLog(folder).knowledge.notes).toEqual(['Kept'])
})
