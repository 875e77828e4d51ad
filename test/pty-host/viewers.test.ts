import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, peek, spawnOne, waitFor } from '../support/fleet'
import { openViewer } from '../support/viewer'

test('a hidden viewer catches up by offset, with no snapshot', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.host.unwatch('shop-1')
  await viewer.host.resize('shop-1', { cols: 90, rows: 30 })
  await viewer.type('stty size\r')
  await expectOnScreen(sandbox, '30 90')
  expect(viewer.text()).not.toContain('30 90')
  const visitor = await openViewer(sandbox, 'shop-1')
  await expect.poll(visitor.text).toContain('30 90')
  await visitor.host.unwatch('shop-1')
  await viewer.type('echo $((6 * 7))x\r')
  await expectOnScreen(sandbox, '42x')
  await viewer.host.watch('shop-1', viewer.state.position)
  await expect.poll(async () => `${viewer.text()}\n` === (await peek(sandbox))).toBe(true)
  expect(viewer.xterm.cols).toBe(90)
  expect(viewer.frames.filter(({ kind }) => kind === 'snapshot')).toHaveLength(1)
})

test('a viewer that draws nothing neither slows the program nor piles up frames', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh')
  const viewer = await openViewer(sandbox, 'shop-1')
  viewer.state.draws = false
  await viewer.type('seq 1000000\r')
  await expectOnScreen(sandbox, '999999\n1000000')
  expect(JSON.stringify(viewer.frames).length).toBeLessThan(500_000)
  await viewer.host.drawn('shop-1', viewer.state.position?.offset ?? 0)
  await expect.poll(viewer.text).toContain('999999\n1000000')
})

test('a viewer without the scrollback gets the lines that a taller screen brings back', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh', '-c', 'seq -f "line %g." 100; cat')
  await expectOnScreen(sandbox, 'line 100.')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.host.watch('shop-1', null, true)
  await expect.poll(viewer.text).toMatch(/^line 66\..*line 100\./s)
  await viewer.host.resize('shop-1', { cols: 120, rows: 50 })
  await expect.poll(viewer.text).toMatch(/^line 52\..*line 100\./s)
})

test('the viewer that typed last sets the size', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh')
  const [first, second] = [await openViewer(sandbox, 'shop-1'), await openViewer(sandbox, 'shop-1')]
  await first.host.resize('shop-1', { cols: 100, rows: 30 })
  await first.type('\r')
  await second.host.resize('shop-1', { cols: 70, rows: 20 })
  await first.type('stty size\r')
  await expectOnScreen(sandbox, '30 100')
  await second.type('stty size\r')
  await expectOnScreen(sandbox, '20 70')
})

test('the last output of a program that ends at once is whole', async ({ sandbox }) => {
  await addShop(sandbox)
  const agents = await sandbox.json(
    'spawn',
    'shop',
    '--count',
    '5',
    '--',
    'node',
    '-e',
    'console.log("日本語のテキスト\\n".repeat(3000) + "end")',
  )
  for (const { name } of agents) {
    expect((await waitFor(sandbox, 'exited', name)).lastLine).toBe('end')
    expect((await sandbox.muster('peek', name, '--lines', '3001')).stdout).toBe(
      `${'日本語のテキスト\n'.repeat(3000)}end\n`,
    )
  }
})

test('a program that asked is told when the theme changes', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh', '-c', 'printf "\\033[?2031hready"; cat')
  await expectOnScreen(sandbox, 'ready')
  await (await openViewer(sandbox, 'shop-1')).host.setColors({ foreground: '#111111', background: '#ffffff' })
  await expectOnScreen(sandbox, '[?997;2n')
})

test('of a flood of reports and notifications few are logged, and the last one counts', async ({ sandbox }) => {
  await addShop(sandbox)
  const reports = String.raw`printf '\033]7501;state=working\a\033]7501;state=idle\a%.0s' $(seq 1000)
    printf '\033]7501;id=muster/setup:state=working\a\033]7501;id=muster/setup:state=done\a%.0s' $(seq 1000)
    printf '\033]9;Call %s\a' $(seq 1000)
    printf '\033]7501;state=blocked\a'; exec sleep 600`
  await spawnOne(sandbox, '--', 'sh', '-c', reports)
  await waitFor(sandbox, 'blocked')
  const log = readFileSync(join(sandbox.musterHome, 'agents/shop-1/facts.jsonl'), 'utf8')
  expect(log.split('\n').length).toBeLessThan(900)
})
