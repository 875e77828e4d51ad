import { spawn } from 'node:child_process'
import { cpSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { describe, expect } from 'vitest'
import writeFileAtomic from 'write-file-atomic'
import { kill, leaveWork, SHOP_FILES, stateOf, writeScript } from '../core/work'
import { test } from '../support/fixtures'
import {
  addShop,
  crash,
  isRunning,
  processesOf,
  spawnOne,
  spawnScript,
  statusOf,
  tell,
  waitFor,
} from '../support/fleet'
import { APP_ROOT } from '../support/paths'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { setClock } from './clock'
import { enterNamespace, hasNamespaces } from './namespace'
import { promptsRecorded, useRecorder } from './recorder'

async function spawnRecorder(sandbox: Sandbox) {
  useRecorder(sandbox)
  await addShop(sandbox, { files: SHOP_FILES })
  await spawnOne(sandbox)
  return waitFor(sandbox, 'idle')
}

const refusal = (text: string | RegExp) => ({ status: 1, stderr: expect.stringMatching(text) })

describe.runIf(hasNamespaces)('in a namespace', () => {
  test('a read-only home is named as the cause, and loses nothing', async ({ sandbox }) => {
    const shell = await enterNamespace(sandbox)
    await addShop(sandbox, { files: SHOP_FILES })
    const { worktree, pid } = await spawnScript(sandbox)
    leaveWork(sandbox, worktree)
    const before = stateOf(sandbox, worktree)
    await shell('mount --bind -o ro "$MUSTER_HOME" "$MUSTER_HOME"')
    for (const call of ['spawn shop -- cat', 'tell shop-1 Hello', 'kill shop-1'])
      expect(await sandbox.muster(...call.split(' '))).toMatchObject(refusal('read-only file system'))
    await crash(sandbox, 'core')
    expect(await sandbox.muster('status')).toMatchObject(refusal(`cannot write to ${sandbox.musterHome}.*read-only`))
    await shell('umount --lazy "$MUSTER_HOME"')
    expect(await sandbox.json('status')).toMatchObject([{ name: 'shop-1', pid, prompts: [] }])
    expect(stateOf(sandbox, worktree)).toEqual(before)
  })

  test('on a full disk a core starts, refuses what needs room, and goes on when there is some', async ({ sandbox }) => {
    const shell = await enterNamespace(sandbox)
    await shell('mkdir "$MUSTER_HOME"; mount -t tmpfs -o size=2m,mode=700 none "$MUSTER_HOME"')
    const { worktree } = await spawnRecorder(sandbox)
    await shell(`echo precious >${worktree}/notes; cat /dev/zero >"$MUSTER_HOME/filler" || true`)
    await crash(sandbox, 'pty-host')
    await waitFor(sandbox, 'asleep')
    for (const call of [
      'spawn shop',
      `tell shop-1 ${'long'.repeat(2000)}`,
      'project set shop --model haiku',
      'kill shop-1',
    ])
      expect(await sandbox.muster(...call.split(' '))).toMatchObject(refusal(/no space left/i))
    await shell('rm "$MUSTER_HOME/filler"')
    await crash(sandbox, 'core')
    await tell(sandbox, 'Room again')
    await waitFor(sandbox, 'idle')
    expect(promptsRecorded(sandbox)).toEqual(['Room again'])
    await kill(sandbox)
    await sandbox.json('restore', 'shop-1')
    expect(await shell(`cat ${worktree}/notes; ls "$MUSTER_HOME/worktrees"`)).toBe('precious\nshop-1\n')
    await sandbox.json('stop')
  })

  test('on a disk with room for part of a file, the file stays as it was', async ({ sandbox }) => {
    const shell = await enterNamespace(sandbox)
    await shell('mkdir ~/small; mount -t tmpfs -o size=16k none ~/small')
    sandbox.configure({})
    await shell('yes "# A comment" | head -c 12000 >~/small/config.yaml; ln -sf ~/small/config.yaml "$MUSTER_HOME"')
    expect(await sandbox.muster('config', 'set', 'model', 'haiku')).toMatchObject(refusal(/no space left/i))
    expect(await shell('cd ~/small; wc -c *')).toBe('12000 config.yaml\n')
  })

  test('with no file watch to be had, prompts are confirmed and the branch is true', async ({ sandbox }) => {
    const shell = await enterNamespace(sandbox)
    // This limit is the namespace's own.
    await shell('echo 0 >/proc/sys/user/max_inotify_instances')
    const { worktree } = await spawnRecorder(sandbox)
    expect(await tell(sandbox, 'Unwatched')).toMatchObject({ delivery: 'delivered' })
    sandbox.git(worktree, 'switch', '--create', 'other')
    expect(await statusOf(sandbox)).toMatchObject({ branch: 'other' })
  })

  test('with no terminal left, a spawn says so and leaves nothing behind', async ({ sandbox }) => {
    const shell = await enterNamespace(sandbox)
    await shell('mount -t devpts -o newinstance,max=1 none /dev/pts')
    const repo = await addShop(sandbox)
    const { pid } = await spawnScript(sandbox)
    expect(await sandbox.muster('spawn', 'shop', '--', 'cat')).toMatchObject(refusal('no terminal'))
    expect(await sandbox.json('status')).toMatchObject([{ pid }])
    expect(sandbox.git(repo, 'worktree', 'list').split('\n')).toHaveLength(2)
    await sandbox.json('sleep', 'shop-1')
    await spawnScript(sandbox)
    expect(await sandbox.muster('resume', 'shop-1')).toMatchObject(refusal('no terminal'))
    expect((await statusOf(sandbox)).state).toBe('asleep')
  })
})

test.for([-3, 3])(
  'when the clock jumps by %i hours, prompts arrive and news calls the user',
  async (hours, { sandbox }) => {
    setClock(sandbox, 0)
    await spawnRecorder(sandbox)
    await sandbox.json('keys', 'shop-1', 'y', 'enter')
    await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'finished' }])
    await sandbox.json('seen', 'shop-1')
    setClock(sandbox, hours)
    expect(await statusOf(sandbox)).toMatchObject({ state: 'idle', attention: [] })
    await tell(sandbox, 'Told')
    expect(await waitFor(sandbox, 'idle')).toMatchObject({ attention: [{ reason: 'finished' }], prompts: [] })
    await crash(sandbox, 'core')
    expect((await statusOf(sandbox)).attention).toMatchObject([{ reason: 'finished' }])
    await sandbox.json('seen', 'shop-1')
    expect([(await statusOf(sandbox)).attention, promptsRecorded(sandbox)]).toEqual([[], ['y', 'Told']])
  },
)

test('a prompt waits for a program that is slow to start, though its sender gives up', async ({ sandbox }) => {
  useRecorder(sandbox)
  const command = join(sandbox.bin, 'slow')
  writeScript(command, '[ $# -lt 5 ] || until [ -e ~/go ]; do sleep 0.05; done; exec claude "$@"')
  sandbox.configure({ programs: { claude: { command } } })
  await addShop(sandbox)
  await spawnOne(sandbox)
  expect(await sandbox.muster('tell', 'shop-1', 'Early', '--wait', '--timeout', '0.2')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('queued'),
    stderr: expect.stringContaining('has not replied yet'),
  })
  expect((await statusOf(sandbox)).prompts).toMatchObject([{ text: 'Early', delivery: 'queued' }])
  writeFiles(sandbox.home, { go: '' })
  expect((await waitFor(sandbox, 'idle')).prompts).toEqual([])
  expect(promptsRecorded(sandbox)).toEqual(['Early'])
})

test('of four cores that start at once on dead sockets, one stays, with one host', async ({ sandbox }) => {
  await addShop(sandbox)
  const own = () => ['core.cjs', 'pty-host.cjs'].map((entry) => processesOf(sandbox, entry))
  for (const pid of own().flat()) process.kill(pid, 'SIGKILL')
  await expect.poll(own).toEqual([[], []])
  const agents = await Promise.all([1, 2, 3, 4].map(() => spawnScript(sandbox)))
  await expect.poll(() => own().map(({ length }) => length)).toEqual([1, 1])
  const pids = (all: { pid: number | null }[]) => new Set(all.map(({ pid }) => pid))
  expect([pids(await sandbox.json('status')), pids(agents).size]).toEqual([pids(agents), 4])
})

test('with every state file zeroed, a core starts, names what it left out, and loses no work', async ({ sandbox }) => {
  const { worktree } = await spawnRecorder(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  writeFiles(sandbox.musterHome, { 'teams/crew.yaml': 'stages: [{ name: write, role: writer }]' })
  await sandbox.json('team', 'start', 'shop', 'crew')
  await sandbox.json('stop')
  for (const path of globSync('**', { cwd: sandbox.musterHome, absolute: true, ignore: ['worktrees'] }))
    writeFileAtomic.sync(path, readFileSync(path).fill(0), { fsync: false })
  expect(await sandbox.muster('status')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/config.yaml.*shop-1 is left out.*crew.jsonl is left out/s),
  })
  expect(stateOf(sandbox, worktree)).toEqual(before)
})

/** Makes `muster` a copy of the build. */
function install(sandbox: Sandbox, version: string) {
  const folder = join(sandbox.root, version)
  for (const part of ['out/main', 'resources', 'package.json'])
    cpSync(join(APP_ROOT, part), join(folder, part), { recursive: true })
  symlinkSync(join(APP_ROOT, 'node_modules'), join(folder, 'node_modules'))
  sandbox.cli = [process.execPath, join(folder, 'out/main/cli.cjs')]
  return folder
}

test.for(['old', 'new'])(
  'after an upgrade into the %s folder, a new core has the same agents',
  async (into, { sandbox }) => {
    const old = install(sandbox, 'old')
    const { pid } = await spawnRecorder(sandbox)
    const [core = null] = processesOf(sandbox, 'core.cjs')
    rmSync(old, { recursive: true })
    install(sandbox, into)
    expect(await tell(sandbox, 'Upgraded')).toMatchObject({ delivery: 'delivered' })
    expect([isRunning(core), (await statusOf(sandbox)).pid]).toEqual([false, pid])
    expect((await sandbox.run(join(sandbox.musterHome, 'bin/muster'), ['status'])).stdout).toContain('shop-1')
  },
)

test("the command on the PATH follows a move, and an agent's call waits for that", async ({ sandbox }) => {
  const old = install(sandbox, 'old')
  await addShop(sandbox)
  await spawnScript(sandbox)
  const link = join(sandbox.home, '.local/bin/muster')
  const taken = sandbox.folder('taken', { muster: 'Mine' })
  expect(await sandbox.muster('install-command', '--folder', 'taken')).toMatchObject(refusal('exists already'))
  expect(readFileSync(join(taken, 'muster'), 'utf8')).toBe('Mine')
  await sandbox.json('install-command')
  expect(await sandbox.muster('install-command')).toMatchObject({
    stdout: `Installed ${link}.\n`,
    stderr: expect.stringContaining('not on your PATH'),
  })

  rmSync(old, { recursive: true })
  expect(await sandbox.run(link, ['status'])).toMatchObject(refusal(`no longer in ${old}`))
  const waiting = sandbox.run(link, ['update', '--status', 'Waited'], { env: { MUSTER_AGENT: 'shop-1' } })
  await expect.poll(() => processesOf(sandbox, ['sleep', '1', ''].join('\0'))).not.toEqual([])
  install(sandbox, 'new')
  await sandbox.json('project', 'list')
  expect(await waiting).toMatchObject({ status: 0 })
  expect(await statusOf(sandbox)).toMatchObject({ status: 'Waited' })
})

test('a host of another protocol keeps its agents, and the caller is told how to end it', async ({ sandbox }) => {
  const { cli } = sandbox
  const host = join(install(sandbox, 'old'), 'out/main/pty-host.cjs')
  const build = readFileSync(host, 'utf8')
  writeFileSync(host, build.replace(/protocol !== [\w.]+/, 'protocol !== 0'))
  sandbox.cli = cli
  const older = spawn(process.execPath, ['--expose-gc', host], { env: sandbox.env })
  await expect.poll(() => readFileSync('/proc/net/unix', 'utf8')).toContain(`${sandbox.musterHome}/run/host.sock`)
  expect(await sandbox.muster('status')).toMatchObject(refusal(`another version of Muster.*"kill ${older.pid}"`))
  older.kill()
  await expect.poll(() => isRunning(older.pid ?? null)).toBe(false)
  expect(await sandbox.json('status')).toEqual([])
})

test('a project that is moved under a running agent says so, and is whole when it is back', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree, pid } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  renameSync(repo, `${repo}-moved`)
  await crash(sandbox, 'core')
  expect(await statusOf(sandbox)).toMatchObject({
    pid,
    warnings: [expect.stringContaining(`${repo} was deleted or moved`)],
  })
  expect(await sandbox.muster('spawn', 'shop', '--', 'cat')).toMatchObject(refusal(repo))
  renameSync(`${repo}-moved`, repo)
  expect(await sandbox.json('status')).toMatchObject([{ pid, warnings: [], branch: 'shop-1' }])
  expect(stateOf(sandbox, worktree)).toEqual(before)
})
