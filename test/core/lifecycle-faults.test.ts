import { spawn } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { moveFolder } from '../../src/core/system/move'
import { connect } from '../support/direct'
import { test } from '../support/fixtures'
import { addShop, crash, isRunning, processesOf, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { branchesOf, kill, leaveWork, SHOP_FILES, stallGit, stateOf, writeScript } from './work'

// A git call at each stage: before the ref, in making it, and after the folders have moved.
for (const [command, word] of [
  ['kill', 'add'],
  ['kill', 'fast-import'],
  ['kill', 'for-each-ref'],
  ['restore', 'cat-file'],
  ['restore', 'symbolic-ref'],
] as const) {
  test(`a ${command} whose core dies at "git ${word}" succeeds, with nothing lost`, async ({ sandbox }) => {
    await addShop(sandbox, { files: SHOP_FILES })
    const { worktree } = await spawnScript(sandbox)
    leaveWork(sandbox, worktree)
    const before = stateOf(sandbox, worktree)
    if (command === 'restore') await kill(sandbox)
    const stall = stallGit(sandbox, word)
    const running = sandbox.json(command, 'shop-1')
    await expect.poll(stall.isReached).toBe(true)
    await crash(sandbox, 'core')
    expect(await running).toMatchObject([{ name: 'shop-1' }])
    stall.abandon()
    if (command === 'kill') await sandbox.json('restore', 'shop-1')
    expect(stateOf(sandbox, worktree)).toEqual(before)
    await expect.poll(() => processesOf(sandbox, 'sleep\x00600')).toHaveLength(1)
    expect(readdirSync(join(sandbox.musterHome, 'archive'))).toEqual([])
  })
}

test('the next core finishes a kill and a restore that nobody retries, and starts no program', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree, pid } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  const journal = (belongs: string) => ({ 'journal.json': JSON.stringify({ format: 1, belongs, requests: [belongs] }) })
  writeFiles(join(sandbox.musterHome, 'agents/shop-1'), journal('archive'))
  await crash(sandbox, 'core')
  expect([await sandbox.json('status'), isRunning(pid)]).toEqual([[], false])

  const shelf = join(sandbox.musterHome, 'archive/shop-1')
  writeFiles(join(shelf, 'agent'), journal('fleet'))
  renameSync(join(shelf, 'git'), join(repo, '.git/worktrees/shop-1'))
  await crash(sandbox, 'core')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'asleep' })
  expect(stateOf(sandbox, worktree)).toEqual(before)
})

test('a move to another file system that was cut off is finished', async ({ sandbox }) => {
  const stages: Record<string, string>[] = [
    { 'from+moved/file': 'whole', 'to+copy/file': 'whole' },
    { 'from+moved/rest': '', 'to/file': 'whole' },
  ]
  for (const [index, files] of stages.entries()) {
    const folder = sandbox.folder(`stage-${index}`, files)
    await moveFolder(join(folder, 'from'), join(folder, 'to'))
    expect([readdirSync(folder), readFileSync(join(folder, 'to/file'), 'utf8')]).toEqual([['to'], 'whole'])
  }
})

test('kill, restore, resume and tell may race on one agent', async ({ sandbox }) => {
  await addShop(sandbox, { files: SHOP_FILES })
  const { worktree } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  const call = connect(sandbox)
  const [one, many] = [{ agent: 'shop-1' }, { agents: ['shop-1'] }]
  const calls = [
    () => call('kill', many),
    () => call('resume', many),
    () => call('restore', one),
    () => call('tell', { ...one, text: 'Go on' }),
    () => call('kill', many),
    () => call('shell', one),
    () => call('broadcast', { text: 'All of you' }),
  ]
  for (let first = 0; first < calls.length; first++) {
    const replies = await Promise.all([...calls.slice(first), ...calls.slice(0, first)].map((start) => start()))
    const failures = replies.flatMap(({ failure }) => failure?.message ?? [])
    expect(failures.filter((message) => !/(is|being|not) archived|was killed|has exited/.test(message))).toEqual([])
    await call('kill', many)
    expect([...processesOf(sandbox, 'sleep'), ...processesOf(sandbox, 'bash')]).toEqual([])
    expect((await call('restore', one)).failure).toBeNull()
    expect(stateOf(sandbox, worktree)).toEqual(before)
    // Some rounds begin with an agent that has exited.
    if (first % 2 === 0) process.kill(Number((await statusOf(sandbox)).pid))
  }
})

test('a kill waits for a spawn that is under way', async ({ sandbox }) => {
  await addShop(sandbox)
  const stall = stallGit(sandbox, 'worktree')
  const spawning = spawnScript(sandbox)
  await expect.poll(stall.isReached).toBe(true)
  const killing = kill(sandbox)
  await expect.poll(async () => (await sandbox.muster('status', 'shop-1')).stderr).toContain('being archived')
  stall.release()
  await Promise.all([spawning, killing])
  expect([await sandbox.json('status'), processesOf(sandbox, 'sleep')]).toEqual([[], []])
})

test('a spawn that fails spares a branch that someone else made first', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const stall = stallGit(sandbox, 'worktree')
  const spawning = sandbox.muster('spawn', 'shop', '--', 'true')
  await expect.poll(stall.isReached).toBe(true)
  sandbox.git(repo, 'branch', 'shop-1')
  stall.release()
  expect([(await spawning).status, branchesOf(sandbox, repo)]).toEqual([1, ['main', 'shop-1']])
})

test('a recorded process id that now belongs to another process is never signalled', async ({ sandbox }) => {
  await addShop(sandbox)
  const { pid } = await spawnScript(sandbox)
  await sandbox.muster('stop')
  const alive = await spawnScript(sandbox)
  const stranger = spawn('sleep', ['600'])
  onTestFinished(() => void stranger.kill())
  const log = join(sandbox.musterHome, 'agents/shop-1/facts.jsonl')
  const lines = readFileSync(log, 'utf8').replace(`"pid":${pid}`, `"pid":${stranger.pid}`).split('\n')
  writeFileSync(log, lines.filter((line) => !/"(slept|exited)"/.test(line)).join('\n'))
  await crash(sandbox, 'core')
  expect(await sandbox.json('status')).toMatchObject([{ state: 'asleep', pid: null }, { pid: alive.pid }])
  await kill(sandbox)
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ pid: expect.any(Number) }])
  expect([stranger.pid ?? null, alive.pid].map(isRunning)).toEqual([true, true])
})

test('a program that fails at once can be tried again, or killed', async ({ sandbox }) => {
  await addShop(sandbox)
  writeScript(join(sandbox.bin, 'flaky'), 'echo "no licence" >&2; echo >>"$HOME/tries"; exit 1')
  const { worktree } = await spawnOne(sandbox, '--', 'flaky')
  const failed = { exit: { code: 1 }, attention: [{ detail: 'exited with status 1: no licence' }] }
  expect(await waitFor(sandbox, 'exited')).toMatchObject(failed)
  await sandbox.json('resume', 'shop-1')
  expect(await waitFor(sandbox, 'exited')).toMatchObject(failed)
  expect(readFileSync(join(sandbox.home, 'tries'), 'utf8')).toBe('\n\n')
  await kill(sandbox)
  expect(existsSync(worktree)).toBe(false)
})

test(
  '600 terminals, some of which fail, leave no descriptor open [long]',
  { timeout: 180_000 },
  async ({ sandbox }) => {
    await sandbox.json('project', 'add', sandbox.folder('shop'))
    writeFileSync(join(sandbox.bin, 'broken'), '#!/no/such/interpreter\n', { mode: 0o755 })
    const call = connect(sandbox)
    const round = async (count: number, command: string[]) => {
      const agents = (await call('spawn', { project: 'shop', count, command })).value as { name: string }[]
      expect((await call('kill', { agents: agents.map(({ name }) => name) })).value).toHaveLength(count)
    }
    const descriptors = () =>
      ['core.cjs', 'pty-host.cjs'].map((entry) => readdirSync(`/proc/${processesOf(sandbox, entry)[0]}/fd`).length)
    await round(1, ['sleep', '600'])
    const [core = 0, host = 0] = descriptors()
    for (let batch = 0; batch < 6; batch++) await round(100, batch % 3 === 0 ? ['broken'] : ['sleep', '600'])
    await expect.poll(() => descriptors()[0]).toBeLessThanOrEqual(core)
    await expect.poll(() => descriptors()[1]).toBeLessThanOrEqual(host)
  },
)
