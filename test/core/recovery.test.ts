import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { appendFileSync, chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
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
  waitFor,
} from '../support/fleet'
import { CLI } from '../support/paths'
import { writeFiles } from '../support/sandbox'
import { hold, say, script } from '../support/scripted-model'

test('what happens while no core runs is known afterwards, once', async ({ sandbox }) => {
  await addShop(sandbox)
  const { pid } = await spawnOne(sandbox, '--prompt', script(hold(), say('Finished unseen')))
  await spawnOne(sandbox, '--', 'sh', '-c', 'until [ -e "$HOME/go" ]; do sleep 0.05; done; echo broken; exit 7')
  await sandbox.model.held()
  // A frozen core takes no events, and the host starts no other.
  for (const core of processesOf(sandbox, 'core.cjs')) process.kill(core, 'SIGSTOP')
  sandbox.model.release()
  writeFiles(sandbox.home, { go: '' })
  await expect
    .poll(() => readFileSync(join(sandbox.musterHome, 'agents/shop-1/hooks.jsonl'), 'utf8'))
    .toContain('"Stop"')
  await crash(sandbox, 'core')
  const agent = await waitFor(sandbox, 'idle')
  expect(agent).toMatchObject({ pid, lastMessage: 'Finished unseen', attention: [{ reason: 'finished' }] })
  expect(await waitFor(sandbox, 'exited', 'shop-2')).toMatchObject({
    exit: { code: 7 },
    pid: null,
    attention: [{ detail: 'exited with status 7: broken' }],
  })
  await sandbox.json('seen', 'shop-1')
  await crash(sandbox, 'core')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'idle', attention: [], tokens: agent.tokens })
})

test('the host starts a core when agents are left without one', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  await crash(sandbox, 'core')
  await expect.poll(() => processesOf(sandbox, 'core.cjs')).toHaveLength(1)
})

test('serve takes over from a background core, even in the middle of a wait', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--', 'sh', '-c', 'until [ -e go ]; do sleep 0.05; done')
  const waiting = waitFor(sandbox, 'exited')
  const serve = spawn(process.execPath, [CLI, 'serve'], { env: sandbox.env })
  await once(serve.stderr, 'data')
  await expect.poll(() => processesOf(sandbox, 'core.cjs')).toEqual([])
  expect(await sandbox.muster('serve')).toMatchObject({ status: 1, stderr: expect.stringContaining('running already') })
  writeFiles(worktree, { go: '' })
  await waiting
  await sandbox.muster('stop')
  await expect.poll(() => serve.exitCode).toBe(0)
})

test('stop ends every process, and agents then sleep with their screens until resumed', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(say('Remember this')))
  const before = await waitFor(sandbox, 'idle')
  await spawnOne(
    sandbox,
    '--',
    'sh',
    '-c',
    'trap "" HUP TERM; (setsid sleep 600 &); echo stubborn; while :; do sleep 1; done',
  )
  await expectOnScreen(sandbox, 'stubborn', 'shop-2')
  await sandbox.json('shell', 'shop-1')
  expect((await sandbox.muster('stop')).status).toBe(0)
  // The core's own children get their signal as it exits.
  await expect.poll(() => processesOf(sandbox)).toEqual([])
  expect(await sandbox.json('status')).toMatchObject([
    { state: 'asleep', pid: null },
    { state: 'asleep', attention: [] },
  ])
  expect(await peek(sandbox)).toContain('Remember this')

  const refused = await sandbox.musterWith({ env: { ANTHROPIC_AUTH_TOKEN: '' } }, 'resume', 'shop-1')
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('ANTHROPIC_AUTH_TOKEN') })
  await sandbox.json('resume', 'shop-1')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({
    conversationId: before.conversationId,
    tokens: before.tokens,
    permissionMode: 'manual',
  })
  await expectOnScreen(sandbox, 'Remember this')
  expect(sandbox.model.prompts).toHaveLength(1)
})

test('when the host dies, as in a reboot, agents are asleep', async ({ sandbox }) => {
  await addShop(sandbox)
  const { pid } = await spawnScript(sandbox)
  await crash(sandbox, 'pty-host')
  await expect.poll(() => isRunning(pid)).toBe(false)
  const all = await Promise.all([1, 2, 3, 4].map(() => statusOf(sandbox)))
  expect(all.map(({ state }) => state)).toEqual(Array(4).fill('asleep'))
  await expect.poll(() => processesOf(sandbox, 'pty-host.cjs')).toHaveLength(1)
})

test('a spawn cut off by a crash is undone and done again, once', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  writeFiles(repo, {
    '.git/hooks/post-checkout': '#!/bin/sh\n[ -e "$HOME/reached" ] || { touch "$HOME/reached"; sleep 5; }',
  })
  chmodSync(join(repo, '.git/hooks/post-checkout'), 0o755)
  const spawning = spawnScript(sandbox)
  await expect.poll(() => existsSync(join(sandbox.home, 'reached'))).toBe(true)
  await crash(sandbox, 'core')
  expect(isRunning((await spawning).pid)).toBe(true)
  expect(await sandbox.json('status')).toMatchObject([{ name: 'shop-1' }])
  expect(sandbox.git(repo, 'worktree', 'list').split('\n')).toHaveLength(2)
})

test('a damaged file costs only that file', async ({ sandbox }) => {
  await addShop(sandbox)
  await sandbox.json('spawn', 'shop', '--count', '3', '--', 'sleep', '600')
  await sandbox.muster('stop')
  const file = (path: string) => join(sandbox.musterHome, 'agents', path)
  writeFileSync(file('shop-1/agent.json'), Buffer.alloc(200))
  appendFileSync(file('shop-2/facts.jsonl'), '{"facts":[{"kind":"no')
  for (const name of ['agent.json', 'facts.jsonl']) writeFileSync(file(`shop-3/${name}`), '')
  const { stdout, stderr } = await sandbox.muster('status', '--json')
  expect(JSON.parse(stdout)).toMatchObject([{ name: 'shop-1' }, { name: 'shop-2' }])
  expect(stderr).toMatch(/shop-1.agent.json is damaged.*shop-3 is left out/s)
  await sandbox.json('notify', 'After the tear', '--agent', 'shop-2')
  await crash(sandbox, 'core')
  expect((await statusOf(sandbox, 'shop-2')).attention).toMatchObject([{ detail: 'After the tear' }])
  expect((await spawnScript(sandbox)).name).toBe('shop-4')
})

test('sockets are private, and a home with a long path works', async ({ sandbox }) => {
  await sandbox.json('status')
  const modes = ['run', 'run/core.sock', 'run/host.sock'].map(
    (path) => statSync(join(sandbox.musterHome, path)).mode & 0o777,
  )
  expect(modes).toEqual([0o700, 0o600, 0o600])
  const env = { MUSTER_HOME: join(sandbox.home, "it's long ".repeat(15)) }
  await sandbox.musterWith({ env }, 'project', 'add', sandbox.repo(), '--trust', '--permission-mode', 'manual')
  await sandbox.musterWith({ env }, 'spawn', 'shop', '--prompt', script(say('From afar')))
  const { stdout } = await sandbox.musterWith({ env }, 'wait', 'shop-1', '--state', 'idle', '--timeout', '40')
  await sandbox.musterWith({ env }, 'stop')
  expect(stdout).toContain('Finished: From afar')
})

test('a log that is lost does not cost the worktree', async ({ sandbox }) => {
  await addShop(sandbox, { files: { '.gitignore': 'data/' } })
  const { worktree } = await spawnScript(sandbox)
  writeFiles(worktree, { 'data/results': 'precious' })
  await sandbox.muster('stop')
  writeFileSync(join(sandbox.musterHome, 'agents/shop-1/facts.jsonl'), '')
  expect(await sandbox.muster('status')).toMatchObject({
    stdout: expect.stringContaining('asleep'),
    stderr: expect.stringContaining('facts.jsonl is damaged'),
  })
  expect(readFileSync(join(worktree, 'data/results'), 'utf8')).toBe('precious')
})

test('a spawn that is cut off and cannot be undone fails, and keeps its files', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  writeFiles(repo, { '.git/hooks/post-checkout': '#!/bin/sh\ntouch generated; sleep 600' })
  chmodSync(join(repo, '.git/hooks/post-checkout'), 0o755)
  const spawning = sandbox.muster('spawn', 'shop', '--', 'cat')
  const generated = join(sandbox.musterHome, 'worktrees/shop-1/generated')
  await expect.poll(() => existsSync(generated)).toBe(true)
  await crash(sandbox, 'core')
  expect(await spawning).toMatchObject({ status: 1, stderr: expect.stringContaining('cut off') })
  expect(existsSync(generated)).toBe(true)
  expect(processesOf(sandbox, 'post-checkout')).toEqual([])
})

test('an agent that outlives the host is ended before it is called asleep', async ({ sandbox }) => {
  await addShop(sandbox)
  const { pid } = await spawnScript(sandbox, 'trap "" HUP; echo deaf')
  await expectOnScreen(sandbox, 'deaf')
  await crash(sandbox, 'pty-host')
  await waitFor(sandbox, 'asleep')
  expect(isRunning(pid)).toBe(false)
})
