import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, isRunning, peek, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'

const STAY = ['--', 'sleep', '600']

function leftovers(sandbox: Sandbox, repo: string) {
  const list = (folder: string) => (existsSync(folder) ? readdirSync(folder) : [])
  return [
    ...list(join(sandbox.musterHome, 'agents')),
    ...list(join(sandbox.musterHome, 'worktrees')),
    ...list(join(repo, '.git/worktrees')),
    ...sandbox
      .git(repo, 'branch', '--format=%(refname:short)')
      .split('\n')
      .filter((branch) => branch !== 'main'),
  ]
}

test('agents get names in sequence, passing over branches that exist', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'branch', 'shop-2')
  const agents = await sandbox.json('spawn', 'shop', '--count', '2', ...STAY)
  expect(agents).toMatchObject([
    { name: 'shop-1', branch: 'shop-1', program: 'sleep', state: 'unknown', ports: { first: 20000, last: 20009 } },
    { name: 'shop-3', branch: 'shop-3', ports: { first: 20010 } },
  ])
  expect(await spawnOne(sandbox, '--name', 'fix-auth', '--branch', 'fix/auth', ...STAY)).toMatchObject({
    name: 'fix-auth',
    branch: 'fix/auth',
  })
  for (const flags of [
    ['--name', 'Fix-Auth'],
    ['--name', 'shop-2'],
    ['--name', 'fix'],
    ['--branch', 'main'],
    ['--branch', 'a..b'],
  ]) {
    expect((await sandbox.muster('spawn', 'shop', ...flags, ...STAY)).status, flags.join(' ')).toBe(1)
  }
  expect(sandbox.git(repo, 'rev-parse', 'shop-2')).toBe(sandbox.git(repo, 'rev-parse', 'main'))
})

test('fifty spawns at once all succeed [long]', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { remote: true })
  writeFiles(repo, { '.env': 'KEY=1' })
  await sandbox.muster('stop')
  const agents = await Promise.all(Array.from({ length: 50 }, () => spawnOne(sandbox, ...STAY)))
  for (const key of ['name', 'worktree', 'branch', 'pid'] as const)
    expect(new Set(agents.map((agent) => agent[key])).size).toBe(50)
  expect(new Set(agents.map(({ ports }) => ports.first)).size).toBe(50)
  expect(agents.flatMap(({ notes }) => notes)).toEqual([])
  expect(agents.every(({ pid }) => isRunning(pid))).toBe(true)
  for (const { worktree } of agents) expect(sandbox.git(worktree, 'status', '--porcelain', '--ignored')).toBe('!! .env')
})

test('a spawn that fails leaves nothing behind, and gives the reason', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  expect(await sandbox.muster('spawn', 'shop', '--program', 'absent')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"absent" is not on PATH'),
  })
  writeFiles(repo, { '.git/hooks/post-checkout': '#!/bin/sh\necho the hook says no >&2; exit 1' })
  chmodSync(join(repo, '.git/hooks/post-checkout'), 0o755)
  expect(await sandbox.muster('spawn', 'shop', '--count', '3', '--json', ...STAY)).toMatchObject({
    status: 1,
    stdout: '[]\n',
    stderr: expect.stringContaining('the hook says no'),
  })
  expect(leftovers(sandbox, repo)).toEqual([])
})

test('a branch starts from the freshly fetched base, and has no upstream', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { remote: true })
  sandbox.git(sandbox.home, 'clone', `${repo}.git`, 'elsewhere')
  const pushed = sandbox.commit(join(sandbox.home, 'elsewhere'), { 'new.txt': 'new' })
  sandbox.git(join(sandbox.home, 'elsewhere'), 'push')
  const local = sandbox.git(repo, 'rev-parse', 'main')
  const agent = await spawnScript(sandbox)
  expect(agent.start).toEqual({ ref: 'origin/main', commit: pushed })
  expect(sandbox.git(agent.worktree, 'rev-parse', 'HEAD')).toBe(pushed)
  expect(sandbox.git(repo, 'for-each-ref', '--format=%(upstream)', 'refs/heads/shop-1')).toBe('')
  expect(sandbox.git(repo, 'rev-parse', 'main')).toBe(local)

  sandbox.commit(agent.worktree, { 'own.txt': '' })
  expect(() => sandbox.git(agent.worktree, '-c', 'push.default=upstream', 'push')).toThrow('no upstream')
  expect(sandbox.git(`${repo}.git`, 'rev-parse', 'main')).toBe(pushed)

  sandbox.commit(repo, { 'mine.txt': 'mine' })
  expect(await spawnScript(sandbox)).toMatchObject({
    start: { commit: pushed },
    notes: [expect.stringContaining('diverged')],
  })
  sandbox.git(repo, 'rebase', 'origin/main')
  const ahead = { ref: 'main', commit: sandbox.git(repo, 'rev-parse', 'main') }
  expect(await spawnScript(sandbox)).toMatchObject({ start: ahead, notes: [expect.stringContaining('ahead')] })
  sandbox.git(repo, 'remote', 'set-url', 'origin', join(sandbox.home, 'gone.git'))
  expect((await spawnScript(sandbox)).notes[0]).toContain('Could not fetch origin/main')
})

test("--from starts with another agent's commits and edits, and --here makes no worktree", async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: { 'a.txt': 'a', 'b.txt': 'b' } })
  writeFiles(repo, { '.env': 'KEY=1' })
  const { worktree } = await spawnScript(sandbox)
  const commit = sandbox.commit(worktree, { 'c.txt': 'c' })
  writeFiles(worktree, { 'a.txt': 'edited', 'docs/größe.md': 'new' })
  sandbox.git(worktree, 'rm', 'b.txt')
  sandbox.git(worktree, 'init', 'nested')
  const before = sandbox.git(worktree, 'status', '--porcelain')
  const copy = await spawnScript(sandbox, '', '--from', 'shop-1')
  expect(copy).toMatchObject({
    start: { ref: 'shop-1', commit },
    notes: [expect.stringContaining('not copied: nested/')],
  })
  expect(sandbox.git(copy.worktree, 'status', '--porcelain')).toBe(' M a.txt\n D b.txt\n?? docs/')
  expect(sandbox.git(worktree, 'status', '--porcelain')).toBe(before)
  expect(await spawnScript(sandbox, '', '--here')).toMatchObject({ worktree: repo, branch: 'main', inPlace: true })
})

test('the live branch follows a switch', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  sandbox.git(worktree, 'switch', '-c', 'feature/größe')
  expect((await statusOf(sandbox)).branch).toBe('feature/größe')
  sandbox.git(worktree, 'switch', '--detach')
  expect((await statusOf(sandbox)).branch).toBeNull()
})

test('untracked things are linked or copied, and no checkout shows a new change', async ({ sandbox }) => {
  const repo = await addShop(sandbox, {
    files: { '.gitignore': '.venv/\n!.claude/agents/shown.md\n', '.claude/settings.json': 'tracked' },
  })
  writeFiles(sandbox.home, { '.config/git/ignore': '*.swp', 'secrets.env': 'KEY=1' })
  symlinkSync(join(sandbox.home, 'secrets.env'), join(repo, '.env'))
  writeFiles(repo, {
    '.venv/bin/python': '',
    'CLAUDE.local.md': 'mine',
    '.claude/settings.json': 'edited',
    '.claude/settings.local.json': '{}',
    '.claude/commands/ship [it].md': 'ship',
    '.claude/agents/shown.md': '',
  })
  const before = sandbox.git(repo, 'status', '--porcelain', '-uall')
  const { worktree, notes } = await spawnScript(sandbox)
  const kind = (path: string) =>
    lstatSync(join(worktree, path)).isSymbolicLink() ? 'link' : readFileSync(join(worktree, path), 'utf8')
  const paths = [
    '.venv',
    'CLAUDE.local.md',
    '.env',
    '.claude/settings.json',
    '.claude/settings.local.json',
    '.claude/commands/ship [it].md',
  ]
  expect(paths.map(kind)).toEqual(['link', 'link', 'KEY=1', 'tracked', '{}', 'ship'])
  expect(notes).toEqual([expect.stringContaining('shown.md is left out')])
  writeFiles(worktree, { 'edit.swp': '', '.claude/commands/new.md': '' })
  expect(sandbox.git(worktree, 'status', '--porcelain', '-uall')).toBe('?? .claude/commands/new.md')
  expect(sandbox.git(repo, 'status', '--porcelain', '-uall')).toBe(before)
})

test('both lists are settings', async ({ sandbox }) => {
  const repo = sandbox.repo()
  writeFiles(repo, { '.env': '', '.env.test': '', 'CLAUDE.local.md': '', 'data/big.bin': '' })
  sandbox.configure({ link: ['data/'], projects: { shop: { path: repo, base: 'main', copy: ['.env.*'] } } })
  const { worktree } = await spawnScript(sandbox)
  expect(readdirSync(worktree).sort()).toEqual(['.env.test', '.git', 'README.md', 'data'])
})

test('a .venv with an editable install of the project is not linked', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const site = '.venv/lib/python3.12/site-packages'
  writeFiles(repo, { [`${site}/other.pth`]: `${repo}-other/src\n${repo}/.venv/src/vendored\n` })
  expect(existsSync(join((await spawnScript(sandbox)).worktree, '.venv'))).toBe(true)
  writeFiles(repo, { [`${site}/__editable__.shop-1.0.pth`]: `${repo}/src\n` })
  const { stderr } = await sandbox.muster('spawn', 'shop', ...STAY)
  expect(stderr).toContain('.venv is not linked: it has an editable install')
  expect(existsSync(join(sandbox.musterHome, 'worktrees/shop-2/.venv'))).toBe(false)
})

test('the set-up runs in the terminal before the program, which a failure keeps from starting', async ({ sandbox }) => {
  await addShop(sandbox)
  await sandbox.json(
    'project',
    'set',
    'shop',
    '--setup',
    'echo "installing on $PORT"; until [ -e go ]; do sleep 0.05; done',
  )
  const { worktree } = await spawnScript(sandbox, 'echo the program runs')
  await expectOnScreen(sandbox, 'installing on 20000')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'starting', step: 'Running the set-up command' })
  writeFiles(worktree, { go: '' })
  await expectOnScreen(sandbox, 'the program runs')

  await sandbox.json('project', 'set', 'shop', '--setup', 'echo no network; exit 3')
  await spawnScript(sandbox, 'echo the program runs')
  expect((await waitFor(sandbox, 'exited', 'shop-2')).attention).toMatchObject([
    { reason: 'failed', detail: 'set-up exited with status 3: no network' },
  ])
  await sandbox.json('project', 'set', 'shop', '--setup', 'true')
  await sandbox.json('resume', 'shop-2')
  await expectOnScreen(sandbox, 'the program runs', 'shop-2')
})

test('muster.yaml counts only while it is the text that the user approved', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: { 'muster.yaml': 'setup: echo first set-up\n' } })
  const screenOfNext = async () => {
    const { name } = await spawnScript(sandbox, 'echo ready')
    await expectOnScreen(sandbox, 'ready', name)
    return peek(sandbox, name)
  }
  expect(await screenOfNext()).toBe('ready\n')
  await sandbox.json('project', 'approve', 'shop')
  expect(await screenOfNext()).toContain('first set-up')
  sandbox.commit(join(sandbox.musterHome, 'worktrees/shop-1'), { 'muster.yaml': 'setup: echo from a branch\n' })
  const { name } = await spawnScript(sandbox, 'echo ready', '--from', 'shop-1')
  await expectOnScreen(sandbox, 'first set-up\nready', name)
  writeFiles(repo, { 'muster.yaml': 'setup: echo second set-up\n' })
  expect(await screenOfNext()).toBe('ready\n')
  expect((await sandbox.muster('spawn', 'shop', ...STAY)).stderr).toContain('muster project approve shop')
})

test("an agent gets the caller's environment without another agent's markers, and muster on its PATH", async ({
  sandbox,
}) => {
  await addShop(sandbox)
  const env = {
    MINE: 'kept',
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: '9',
    CLAUDECODE: '1',
    CLAUDE_CODE_CHILD_SESSION: '1',
    CLAUDE_CODE_MESSAGING_TOKEN: 'secret',
    ELECTRON_RUN_AS_NODE: '1',
    GIT_DIR: '/nowhere',
    TERM: 'dumb',
  }
  await sandbox.musterWith(
    { env },
    'spawn',
    'shop',
    '--',
    'sh',
    '-c',
    'env; ls /proc/$$/fd | wc -l; muster notify "Look $MINE"',
  )
  expect((await waitFor(sandbox, 'exited')).attention[0]).toMatchObject({ reason: 'message', detail: 'Look kept' })
  const lines = (await peek(sandbox)).split('\n')
  expect(lines).toEqual(
    expect.arrayContaining([
      'CLAUDE_CODE_MAX_OUTPUT_TOKENS=9',
      'MUSTER_AGENT=shop-1',
      'TERM=xterm-256color',
      'COLORTERM=truecolor',
    ]),
  )
  expect(lines.filter((line) => /^(CLAUDECODE|CLAUDE_CODE_(MESSAGING|CHILD)|ELECTRON|GIT_DIR)/.test(line))).toEqual([])
})

test('submodules are filled where they can be, and the rest are named', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'config', '--global', 'protocol.file.allow', 'always')
  for (const name of ['broken', 'good']) sandbox.git(repo, 'submodule', 'add', sandbox.repo(name), name)
  sandbox.commit(join(repo, 'broken'), { 'never pushed': '' })
  sandbox.commit(repo, {})
  const { worktree, notes } = await spawnScript(sandbox)
  expect(existsSync(join(worktree, 'good/README.md'))).toBe(true)
  expect(notes).toEqual([expect.stringContaining('The submodule broken is not filled')])
  await sandbox.json('kill', 'shop-1')
  expect(existsSync(worktree)).toBe(false)
})

test('a Python environment named .env is linked, not copied', async ({ sandbox }) => {
  writeFiles(await addShop(sandbox), { '.env/pyvenv.cfg': '', '.env/bin/python': '' })
  const { worktree } = await spawnScript(sandbox)
  expect(lstatSync(join(worktree, '.env')).isSymbolicLink()).toBe(true)
})

test('a name that a remote branch has is passed over', async ({ sandbox }) => {
  sandbox.git(await addShop(sandbox, { remote: true }), 'push', 'origin', 'main:shop-1')
  expect((await spawnScript(sandbox)).name).toBe('shop-2')
})

test("a relative command is the worktree's own copy, and flags that skip permissions show", async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: { 'run.sh': '#!/bin/sh\necho "$0"' } })
  chmodSync(join(repo, 'run.sh'), 0o755)
  sandbox.commit(repo, {})
  const { worktree } = await spawnOne(sandbox, '--', './run.sh', '--yolo')
  expect(await waitFor(sandbox, 'exited')).toMatchObject({ lastLine: `${worktree}/run.sh`, skipsPermissions: true })
})

test('each spawn sees the branches, index and excludes as they are by then', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  writeFiles(repo, { '.env': '', 'CLAUDE.local.md': '' })
  sandbox.git(repo, 'branch', 'gone')
  await spawnScript(sandbox)
  const stem = ['--name', 'gone']
  expect((await sandbox.muster('spawn', 'shop', ...stem, ...STAY)).status).toBe(1)
  sandbox.git(repo, 'branch', '--delete', 'gone')
  await spawnScript(sandbox, '', ...stem)
  sandbox.git(repo, 'branch', 'shop-2')
  expect((await spawnScript(sandbox)).name).toBe('shop-3')
  sandbox.git(repo, 'branch', 'shop-4')
  sandbox.git(repo, 'pack-refs', '--all')
  sandbox.git(repo, 'commit', '--allow-empty', '--message', 'Later')
  sandbox.git(repo, 'add', '.env')
  writeFiles(sandbox.home, { ignored: '*.tmp' })
  sandbox.git(repo, 'config', '--global', 'core.excludesFile', '~/ignored')
  const agent = await spawnScript(sandbox)
  expect(agent).toMatchObject({ name: 'shop-5', start: { commit: sandbox.git(repo, 'rev-parse', 'main') } })
  writeFiles(agent.worktree, { 'a.tmp': '' })
  expect(sandbox.git(agent.worktree, 'status', '--porcelain', '--ignored')).toBe('!! CLAUDE.local.md\n!! a.tmp')
})
