import { existsSync, linkSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { signal } from '../../src/core/system/run'
import { kill, leaveWork, SHOP_FILES, stateOf, writeScript } from '../core/work'
import { test } from '../support/fixtures'
import {
  addShop,
  crash,
  expectOnScreen,
  isRunning,
  peek,
  processesOf,
  spawnOne,
  spawnScript,
  statusOf,
  tell,
} from '../support/fleet'
import type { Sandbox } from '../support/sandbox'

/** Returns while a sleep has ended the program, and waits for a daemon that takes no notice of SIGTERM. */
async function beginSlowSleep(sandbox: Sandbox) {
  await addShop(sandbox)
  const daemon = join(sandbox.bin, 'stubborn')
  writeScript(daemon, `trap ': >"$HOME/asked"' TERM; echo ready; while :; do sleep 0.1; done 2>/dev/null`)
  await spawnScript(sandbox, '[ -e "$HOME/asked" ] || setsid stubborn &')
  await expectOnScreen(sandbox, 'ready')
  const sleeping = sandbox.json('sleep', 'shop-1')
  await expect.poll(() => existsSync(join(sandbox.home, 'asked'))).toBe(true)
  return { sleeping, daemons: () => processesOf(sandbox, daemon) }
}

test('a sleep in which the core dies is finished by the next', async ({ sandbox }) => {
  const { sleeping, daemons } = await beginSlowSleep(sandbox)
  // A second try by the caller would end the daemon too.
  for (const caller of processesOf(sandbox, 'cli.cjs')) signal(caller, 'SIGKILL')
  await Promise.allSettled([sleeping, crash(sandbox, 'core')])
  expect([(await statusOf(sandbox)).state, daemons()]).toEqual(['asleep', []])
})

test('a program that is resumed during a sleep is not taken for a leftover', async ({ sandbox }) => {
  const { sleeping } = await beginSlowSleep(sandbox)
  await Promise.all([sandbox.json('resume', 'shop-1'), sleeping])
  expect(isRunning((await statusOf(sandbox)).pid)).toBe(true)
})

test('a program that the core runs for itself outlives neither a crash nor a stop', async ({ sandbox }) => {
  sandbox.configure({ on: [{ event: 'added', run: 'exec sleep 600.5' }] })
  await addShop(sandbox)
  const handlers = () => processesOf(sandbox, 'sleep\x00600.5')
  for (const end of [() => crash(sandbox, 'core'), () => sandbox.json('stop')]) {
    await spawnScript(sandbox)
    await expect.poll(handlers).toHaveLength(1)
    // A core that answers has finished noting the child.
    await statusOf(sandbox)
    await end()
    await expect.poll(handlers).toEqual([])
  }
})

test('a leftover git lock blocks no kill, and a damaged archive entry no restore', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  for (const lock of ['index.lock', 'worktrees/shop-1/index.lock']) writeFileSync(join(repo, '.git', lock), '')
  await kill(sandbox)
  writeFileSync(join(sandbox.musterHome, 'archive/shop-1/entry.json'), '{"format":1,"na')
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(before)
})

test('on a full disk a prompt fails and is never sent, and what happens is logged later', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--', 'cat')
  const log = join(sandbox.musterHome, 'agents/shop-1/facts.jsonl')
  linkSync(log, `${log}.aside`)
  symlinkSync('/dev/full', `${log}.full`)
  renameSync(`${log}.full`, log)
  expect((await sandbox.muster('tell', 'shop-1', 'No room')).stderr).toContain('ENOSPC')
  await sandbox.json('notify', 'Held back', '--agent', 'shop-1')
  expect(await statusOf(sandbox)).toMatchObject({ prompts: [], warnings: [expect.stringContaining('ENOSPC')] })
  renameSync(`${log}.aside`, log)
  await tell(sandbox, 'Room again')
  await expectOnScreen(sandbox, 'Room again')
  expect(await peek(sandbox)).not.toContain('No room')
  expect([(await statusOf(sandbox)).warnings, readFileSync(log, 'utf8')]).toEqual([
    [],
    expect.stringContaining('Held back'),
  ])
})
