import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { Agent } from '../../src/core/agents/agent'
import { shortageFor } from '../../src/core/capacity/room'
import { limitEndsAt } from '../../src/core/capacity/usage-limit'
import { configSchema } from '../../src/core/config/schema'
import type { AgentState, Receipt } from '../../src/shared/agent'
import type { Usage } from '../../src/shared/foresight'
import { knowing } from '../support/facts'
import { test } from '../support/fixtures'
import { addShop, crash, expectOnScreen, promptsReceived, spawnOne, statusOf, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { bash, fail, say, script } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

const ALLOW_BASH = { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'] } }) }
const STAY = ['--', 'sh', '-c', 'echo "key $SHOP_KEY"; exec sleep 600']

const states = async (sandbox: Sandbox) => (await sandbox.json('status')).map(({ state }) => state)
const queue = async (sandbox: Sandbox) => (await sandbox.json('queue')).map(({ name }) => name)

test('agents past the cap wait in an order that can be changed, and outlast the core', async ({ sandbox }) => {
  sandbox.configure({ capacity: { maxAgents: 1 } })
  await addShop(sandbox)
  await sandbox.musterWith({ env: { SHOP_KEY: 'of-the-spawn' } }, 'spawn', 'shop', '--count', '6', ...STAY)
  expect(await statusOf(sandbox, 'shop-2')).toMatchObject({ state: 'queued', step: expect.stringContaining('cap') })
  const { call, close } = await connectMcp(sandbox)
  const { text } = await call('queue', { first: ['shop-4'], last: ['shop-2'] }).finally(close)
  expect(text.match(/(?<="name":"shop-)\d/g)?.join()).toBe('4,3,5,6,2')

  await crash(sandbox, 'core')
  await sandbox.json('kill', 'shop-5', 'shop-1')
  await expectOnScreen(sandbox, 'key of-the-spawn', 'shop-4')
  await sandbox.json('resume', 'shop-2')
  await expectOnScreen(sandbox, 'key of-the-spawn', 'shop-2')
  await sandbox.json('sleep', 'shop-6')
  expect(await queue(sandbox)).toEqual(['shop-3'])

  await crash(sandbox, 'pty-host')
  await expect.poll(() => states(sandbox)).toEqual(['asleep', 'asleep', 'asleep', 'asleep'])
  await sandbox.json('resume', '--all')
  expect(await queue(sandbox)).toEqual(['shop-3', 'shop-4', 'shop-6'])
})

test.for([
  [5, { working: 16 }, true],
  [5, { working: 15, starting: 1 }, true],
  [5, { working: 15, idle: 5 }, false],
  [3, { working: 30 }, false],
] as const)('at a load of %i for each core, beside %j, the next is held: %s', ([loadPerCore, counts, isHeld]) => {
  const agent = (state: AgentState) =>
    ({
      record: { program: 'claude', prompt: 'Go.' },
      program: { reportsState: true },
      knowledge: knowing(),
      assess: () => ({ state, owesTurn: false }),
    }) as Agent
  const running = Object.entries(counts).flatMap(([state, length]) =>
    Array.from({ length }, () => agent(state as AgentState)),
  )
  const machine = { total: 1e12, available: 1e12, loadPerCore }
  expect(shortageFor(configSchema.parse({}), machine, running, agent('queued'))).toEqual(
    isHeld ? { reason: 'the processor is overloaded', isOfRoom: false } : null,
  )
})

test("an agent's memory and CPU include its children", async ({ sandbox }) => {
  await addShop(sandbox)
  const hog = 'globalThis.kept = Buffer.alloc(2e8, 1); console.log("full"); for (;;);'
  await spawnOne(sandbox, '--', 'sh', '-c', 'node -e "$0"; true', hog)
  await spawnOne(sandbox, ...STAY)
  await expectOnScreen(sandbox, 'full')
  const top = () => sandbox.json<Usage[]>('top')
  await expect.poll(async () => (await top())[0]?.cpuPercent).toBeGreaterThan(0)
  const [large, small] = await top()
  expect(large?.bytes).toBeGreaterThan(2e8)
  expect(small).toMatchObject({ agent: 'shop-2', cpuPercent: 0 })
  expect(small?.bytes).toBeLessThan(1e7)
})

test('an idle agent makes room, unless it is watched or has a draft, and a prompt brings it back [long]', async ({
  sandbox,
}) => {
  sandbox.configure({ capacity: { maxAgents: 3, parkAfter: 0 } })
  await addShop(sandbox)
  await sandbox.json('spawn', 'shop', '--count', '3', '--prompt', script(say('All done.')))
  for (const name of ['shop-1', 'shop-2', 'shop-3']) await waitFor(sandbox, 'idle', name)
  await openViewer(sandbox, 'shop-1')
  await sandbox.muster('keys', 'shop-2', 'z', 'q', 'z')
  await expectOnScreen(sandbox, 'zqz', 'shop-2')

  await spawnOne(sandbox, '--prompt', script(say('Me too.')))
  await waitFor(sandbox, 'idle', 'shop-4')
  expect(await states(sandbox)).toEqual(['idle', 'idle', 'asleep', 'idle'])
  expect((await waitFor(sandbox, 'idle', 'shop-3')).attention).toMatchObject([
    { reason: 'finished', detail: 'All done.' },
  ])

  const told = await sandbox.musterWith(
    { env: { MUSTER_AGENT: 'shop-1' } },
    'tell',
    'shop-3',
    '--json',
    script(say('Awake.')),
  )
  expect((JSON.parse(told.stdout) as Receipt).delivery).toBe('queued')
  await expect.poll(async () => (await statusOf(sandbox, 'shop-3')).lastMessage).toBe('Awake.')
  await expect.poll(() => states(sandbox)).toEqual(['idle', 'idle', 'idle', 'asleep'])
})

test('when the machine runs short of memory, a spawn waits and an idle agent is parked', async ({ sandbox }) => {
  const free = join(sandbox.root, 'free')
  const meter = `const os = require('os'); os.freemem = () => os.totalmem() * require('fs').readFileSync('${free}', 'utf8')`
  // Without a container's limit, which would take the place of the machine's figure.
  writeFiles(sandbox.root, { free: '1', 'meter.cjs': `${meter}; process.constrainedMemory = () => 0` })
  sandbox.env.NODE_OPTIONS = `--require=${join(sandbox.root, 'meter.cjs')}`
  sandbox.configure({ capacity: { parkAfter: 0 } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(say('All done.')))
  await spawnOne(sandbox, ...STAY)
  await waitFor(sandbox, 'idle')
  writeFiles(sandbox.root, { free: '0.05' })
  expect((await spawnOne(sandbox, ...STAY)).step).toContain('memory is short')
  await expect.poll(() => states(sandbox)).toEqual(['asleep', 'unknown', 'queued'])
  writeFiles(sandbox.root, { free: '1' })
  await expect.poll(() => states(sandbox)).toEqual(['asleep', 'unknown', 'unknown'])
})

test('thirty agents finish under an allowance that fits eight [long]', { timeout: 400_000 }, async ({ sandbox }) => {
  await addShop(sandbox, { files: ALLOW_BASH })
  const prompt = script(bash('touch done'), say('Done.'))
  await spawnOne(sandbox, '--prompt', prompt)
  await waitFor(sandbox, 'idle')
  const top = () => sandbox.json<Usage[]>('top')
  const total = (running: Usage[]) => running.reduce((sum, { bytes }) => sum + bytes, 0)
  const allowance = 8 * total(await top())
  await sandbox.json('config', 'set', 'capacity', JSON.stringify({ memory: allowance / 1e6, parkAfter: 0 }))

  const agents = await sandbox.json('spawn', 'shop', '--count', '29', '--prompt', prompt)
  expect(agents.at(-1)).toMatchObject({ state: 'queued', step: expect.stringContaining('memory') })
  expect(agents.filter(({ state }) => state !== 'queued').length).toBeGreaterThan(3)
  let mostAtOnce = 0
  const samples: number[] = []
  const unfinished = async () => {
    const running = await top()
    mostAtOnce = Math.max(mostAtOnce, running.length)
    samples.push(total(running))
    return agents.filter(({ worktree }) => !existsSync(join(worktree, 'done'))).length
  }
  await expect.poll(unfinished, { timeout: 360_000, interval: 500 }).toBe(0)
  // On a busy machine the first is measured while it still holds what its start needed.
  expect(mostAtOnce).toBeLessThanOrEqual(16)
  // Between fork and exec, a child counts its parent's memory again.
  expect(samples.filter((bytes) => bytes > allowance).length).toBeLessThan(samples.length / 5)
  const replies = async () => new Set((await sandbox.json('status')).map(({ lastMessage }) => lastMessage))
  await expect.poll(replies).toEqual(new Set(['Done.']))
})

test(
  'a usage limit gives one notice, holds new work, and the fleet goes on afterwards [long]',
  { timeout: 120_000 },
  async ({ sandbox }) => {
    sandbox.configure({ capacity: { stagger: 1 } })
    await addShop(sandbox)
    sandbox.model.on('has been lifted', say('Carried on.'))
    await sandbox.json('spawn', 'shop', '--count', '2')
    for (const name of ['shop-1', 'shop-2']) await waitFor(sandbox, 'idle', name)
    await sandbox.muster('broadcast', '--wait', script(fail(400, 'You have hit your usage limit. Try again in 20s.')))
    const reasons = async () =>
      (await sandbox.json('status')).flatMap(({ attention }) => attention.map(({ reason }) => reason))
    await expect.poll(reasons).toEqual(['limit'])
    const late = await spawnOne(sandbox, '--prompt', script(say('Carried on.')))
    expect(late).toMatchObject({ state: 'queued', step: expect.stringContaining('usage limit') })

    await expect.poll(reasons, { timeout: 80_000 }).toEqual(['finished', 'finished', 'finished'])
    expect(promptsReceived(sandbox).filter((text) => text.includes('has been lifted'))).toHaveLength(2)
  },
)

test.for([
  ["You've hit your session limit · resets 3pm (Europe/Berlin)", '2027-01-02T14:01:00Z'],
  ["You've hit your limit · resets 9:30am (America/New_York)", '2027-01-02T14:31:00Z'],
  ["You've hit your limit · resets 11am (UTC)", '2027-01-03T11:01:00Z'],
  ["You've hit your weekly limit · resets Jan 5, 8am (Asia/Tokyo)", '2027-01-04T23:01:00Z'],
  ['Claude AI usage limit reached|1798900000', '2027-01-02T14:26:40Z'],
  ["You've hit your usage limit. Try again in 1 day 2 hours 3 minutes.", '2027-01-03T14:03:00Z'],
  [
    'You have reached your specified API usage limits. You will regain access on 2027-02-01 at 00:00 UTC.',
    '2027-02-01T00:00:00Z',
  ],
  ["You've hit your usage limit. Try again later.", '2027-01-02T12:15:00Z'],
  ['API Error: 500 Overloaded', null],
  ['Context limit reached · /compact or /clear to continue', null],
] as const)('"%s" ends at %s', ([error, end]) => {
  expect(limitEndsAt(error, Date.parse('2027-01-02T12:00:00Z'))).toBe(end && Date.parse(end))
})
