import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { ArchivedAgent } from '../../src/shared/archive'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnScript, statusOf } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { branchesOf, collectGarbage, kill, leaveWork, SHOP_FILES, stateOf, writeScript } from './work'

async function agentWithWork(sandbox: Sandbox) {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree } = await spawnScript(sandbox, 'echo "on port $PORT"')
  leaveWork(sandbox, worktree)
  return { repo, worktree, before: stateOf(sandbox, worktree) }
}

function withoutIgnored(state: ReturnType<typeof stateOf>) {
  const { 'debug.log': _, ...files } = state.files
  return { ...state, files }
}

test('a branch that has moved is left alone, and ports do not clash', async ({ sandbox }) => {
  const { repo, worktree, before } = await agentWithWork(sandbox)
  await expectOnScreen(sandbox, 'on port 20000')
  await kill(sandbox)
  expect(await spawnScript(sandbox)).toMatchObject({ ports: { first: 20000 } })
  sandbox.git(repo, 'branch', '--force', 'shop-1', 'main')
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ branch: 'shop-1-restored', warnings: [] }])
  expect(stateOf(sandbox, worktree)).toEqual({ ...before, status: before.status.replace('shop-1', 'shop-1-restored') })
  expect(sandbox.git(repo, 'rev-parse', 'shop-1')).toBe(sandbox.git(repo, 'rev-parse', 'main'))
  await expectOnScreen(sandbox, 'on port 20010')
  await expectOnScreen(sandbox, 'on port 20000')
  await sandbox.muster('stop')
  expect(await statusOf(sandbox)).toMatchObject({ ports: { first: 20010 } })
})

test('a branch that is checked out elsewhere is left alone', async ({ sandbox }) => {
  const { repo } = await agentWithWork(sandbox)
  await kill(sandbox)
  sandbox.git(repo, 'switch', 'shop-1')
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ branch: 'shop-1-restored' }])
})

for (const operation of ['rebase', 'merge']) {
  test(`an unfinished ${operation} survives gc, and can be finished`, async ({ sandbox }) => {
    const repo = await addShop(sandbox, { files: SHOP_FILES })
    const { worktree } = await spawnScript(sandbox)
    sandbox.commit(worktree, { 'cart.txt': 'ours\n' })
    sandbox.commit(worktree, { 'later.txt': 'later\n' })
    sandbox.commit(repo, { 'cart.txt': 'theirs\n' })
    expect(() => sandbox.git(worktree, operation, 'main')).toThrow('Command failed')
    writeFiles(worktree, { 'only-staged.txt': 'in the index alone\n' })
    sandbox.git(worktree, 'add', 'only-staged.txt')
    rmSync(join(worktree, 'only-staged.txt'))
    const before = stateOf(sandbox, worktree)
    await kill(sandbox)
    sandbox.git(repo, 'branch', '-D', 'shop-1')
    sandbox.git(repo, 'reset', '--hard', 'HEAD^')
    collectGarbage(sandbox, repo)
    await sandbox.json('restore', 'shop-1')
    expect(stateOf(sandbox, worktree)).toEqual(before)
    expect(sandbox.git(worktree, 'show', ':only-staged.txt')).toBe('in the index alone')
    sandbox.git(worktree, 'fsck')
    sandbox.git(worktree, 'add', '--all')
    sandbox.git(worktree, '-c', 'core.editor=true', operation, '--continue')
    expect(sandbox.git(repo, 'show', 'shop-1:later.txt')).toBe('later')
  })
}

test('nested repositories and submodules come back, and are emptied only by name', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'config', '--global', 'protocol.file.allow', 'always')
  sandbox.git(repo, 'submodule', 'add', sandbox.repo('library'), 'library')
  sandbox.commit(repo, {})
  const agents = await sandbox.json('spawn', 'shop', '--count', '4', '--', 'sleep', '600')
  const [first = '', second = '', third = '', fourth = ''] = agents.map(({ worktree }) => worktree)
  const inSubmodule = sandbox.commit(join(first, 'library'), { 'fix.txt': 'fix' })
  for (const worktree of [second, third]) sandbox.git(worktree, 'init', 'nested')
  const inNested = sandbox.commit(join(second, 'nested'), { a: 'a' })
  writeFiles(third, { 'nested/draft': 'never committed' })
  await sandbox.json('kill', ...agents.map(({ name }) => name))
  expect(await sandbox.json('archive', 'empty')).toMatchObject([{ name: 'shop-4' }])
  for (const { name } of agents) await sandbox.json('restore', name)
  expect(sandbox.git(join(first, 'library'), 'rev-parse', 'HEAD')).toBe(inSubmodule)
  expect(sandbox.git(join(second, 'nested'), 'rev-parse', 'HEAD')).toBe(inNested)
  expect([join(third, 'nested/draft'), join(fourth, 'library/README.md')].map(existsSync)).toEqual([true, true])
  await kill(sandbox, 'shop-2')
  expect(await sandbox.json('archive', 'empty', 'shop-2')).toHaveLength(1)
})

test('an edit that git was told to overlook is emptied only by name', async ({ sandbox }) => {
  const { worktree } = await agentWithWork(sandbox)
  sandbox.git(worktree, 'update-index', '--assume-unchanged', 'cart.txt')
  await kill(sandbox)
  const { stdout, stderr } = await sandbox.muster('archive', 'empty')
  expect(stdout).toBe('Nothing was emptied.\n')
  expect(stderr).toMatch(/shop-1 is kept.*cart\.txt/)
  expect(await sandbox.json('archive', 'list')).toHaveLength(1)
  expect((await sandbox.muster('archive', 'empty', 'shop-1')).stdout).toMatch(/^shop-1 +emptied +refs\/muster/)
})

test('an emptied agent comes back from its ref, with what a new worktree gets', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  writeFiles(repo, { '.env': 'KEY=1' })
  const { worktree } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  writeFiles(worktree, { 'debug.log': 'x'.repeat(2e6) })
  const before = stateOf(sandbox, worktree)
  await kill(sandbox)
  expect(sandbox.git(repo, 'ls-tree', 'refs/muster/archive/shop-1', '.env')).toBe('')
  // It rewrites the list of worktrees that have excludes of their own.
  await spawnScript(sandbox)
  const listed = await sandbox.json<ArchivedAgent[]>('archive', 'list')
  expect(listed).toMatchObject([{ name: 'shop-1', project: 'shop', branch: 'shop-1' }])
  expect((await sandbox.muster('archive', 'list')).stdout).toMatch(/^shop-1 +now +2\.\d MB +refs\/muster/)
  expect(await sandbox.json('archive', 'empty')).toEqual(listed)
  expect(await sandbox.json('archive', 'list')).toEqual([])
  expect((await sandbox.json<ArchivedAgent[]>('archive', 'list', '--all'))[0]?.bytes).toBeLessThan(2e5)
  collectGarbage(sandbox, repo)
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(withoutIgnored(before))
})

test('after seven days only ignored folders that can be rebuilt expire', async ({ sandbox }) => {
  const files = {
    '.gitignore': 'node_modules\n/dist\n/data\n/docs/build\n.env\n',
    'package.json': '{}',
    'docs/a': '',
    'linked/a': '',
  }
  await addShop(sandbox, { files })
  const outside = sandbox.folder('outside', { 'index.js': '' })
  const expiring = ['node_modules/pad/index.js', 'docs/node_modules/x', 'dist/app.js']
  const lasting = ['data/db', 'docs/build/notes', 'build/.env', '.next/not-ignored']
  const agents = await sandbox.json('spawn', 'shop', '--count', '2', '--', 'sleep', '600')
  for (const [index, { name, worktree }] of agents.entries()) {
    writeFiles(worktree, Object.fromEntries([...expiring, ...lasting].map((path) => [path, ''])))
    symlinkSync(outside, join(worktree, 'linked/node_modules'))
    await kill(sandbox, name)
    const shelf = join(sandbox.musterHome, 'archive', name)
    const entry = JSON.parse(readFileSync(join(shelf, 'entry.json'), 'utf8')) as object
    const archivedAt = Date.now() - (index === 0 ? 7.1 : 6.9) * 86_400_000
    writeFiles(shelf, { 'entry.json': JSON.stringify({ ...entry, archivedAt }) })
  }
  await sandbox.muster('stop')
  await sandbox.json('archive', 'list')
  expect((await sandbox.muster('restore', 'shop-1')).stderr).toContain(
    'rebuilt: dist, docs/node_modules, node_modules.',
  )
  await sandbox.json('restore', 'shop-2')
  const all = [...expiring, ...lasting, 'linked/node_modules/index.js']
  const missing = agents.map(({ worktree }) => all.filter((path) => !existsSync(join(worktree, path))))
  expect(missing).toEqual([expiring, []])
})

const OTHER_DISK = '/dev/shm'
const hasOtherDisk = existsSync(OTHER_DISK) && statSync(OTHER_DISK).dev !== statSync('/tmp').dev

test.runIf(hasOtherDisk)('the repository may be on another file system', async ({ sandbox }) => {
  const repo = mkdtempSync(join(OTHER_DISK, 'muster-'))
  onTestFinished(() => rmSync(repo, { recursive: true }))
  sandbox.git(repo, 'init')
  sandbox.commit(repo, SHOP_FILES)
  await sandbox.json('project', 'add', repo, '--name', 'shop')
  const { worktree } = await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  await kill(sandbox)
  expect(sandbox.git(repo, 'worktree', 'list').split('\n')).toHaveLength(1)
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(before)
})

test('a worktree that was deleted by hand comes back with its commits and index', async ({ sandbox }) => {
  const { repo, worktree, before } = await agentWithWork(sandbox)
  rmSync(worktree, { recursive: true })
  await kill(sandbox)
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toMatchObject({ index: before.index, files: { 'cart.txt': '0 staged\n' } })

  sandbox.git(repo, 'worktree', 'remove', '--force', worktree)
  await kill(sandbox)
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ branch: 'shop-1', warnings: [] }])
  expect([sandbox.git(worktree, 'status', '--short'), existsSync(join(worktree, 'done.txt'))]).toEqual(['', true])
})

test('a worktree that has lost its .git file never acts on a repository further up', async ({ sandbox }) => {
  const { worktree, before } = await agentWithWork(sandbox)
  sandbox.git(sandbox.home, 'init')
  await sandbox.muster('stop')
  rmSync(join(worktree, '.git'))
  expect((await sandbox.muster('resume', 'shop-1')).stderr).toContain('no longer a git worktree')
  await kill(sandbox)
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(before)
  expect(sandbox.git(sandbox.home, 'count-objects')).toMatch(/^0 objects/)
})

test('the files of a project that was deleted by hand are kept', async ({ sandbox }) => {
  const { repo, worktree } = await agentWithWork(sandbox)
  await spawnScript(sandbox)
  await kill(sandbox, 'shop-2')
  renameSync(repo, `${repo}-away`)
  expect(await kill(sandbox)).toMatchObject({ ref: null })
  expect(await sandbox.json('archive', 'empty')).toEqual([])
  expect((await sandbox.muster('restore', 'shop-2')).stderr).toContain('Put that repository back')
  renameSync(`${repo}-away`, repo)
  for (const name of ['shop-1', 'shop-2']) await sandbox.json('restore', name)
  expect(sandbox.git(worktree, 'status', '--short')).toContain('?? notes/')
  expect(branchesOf(sandbox, repo)).toEqual(['main', 'shop-1', 'shop-2'])
})

test('a restore replaces nothing, and needs no more than the ref', async ({ sandbox }) => {
  const { worktree, before } = await agentWithWork(sandbox)
  await kill(sandbox)
  mkdirSync(worktree)
  expect((await sandbox.muster('restore', 'shop-1')).stderr).toContain(`${worktree} is in the way`)
  const gone = [worktree, ...['git', 'worktree'].map((part) => join(sandbox.musterHome, 'archive/shop-1', part))]
  for (const folder of gone) rmSync(folder, { recursive: true })
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(withoutIgnored(before))
})

test('Git LFS is asked for only where it is needed', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: { '.lfsconfig': '', '.gitattributes': '*.bin filter=lfs\n' } })
  rmSync(join(sandbox.root, 'system/git-lfs'), { force: true })
  for (const setting of ['clean=git-lfs clean', 'smudge=git-lfs smudge', 'required=true'])
    sandbox.git(repo, 'config', ...`filter.lfs.${setting}`.split('='))
  const { worktree } = await spawnScript(sandbox)
  writeFiles(worktree, { 'logo.bin': 'pixels' })
  const lacking = { status: 1, stderr: expect.stringContaining('Install git-lfs') }
  expect(await sandbox.muster('kill', 'shop-1')).toMatchObject(lacking)

  const tools = sandbox.folder('tools')
  writeScript(join(tools, 'git-lfs'), 'exec cat')
  const env = { PATH: `${tools}:${sandbox.env.PATH}` }
  expect(await sandbox.musterWith({ env }, 'kill', 'shop-1')).toMatchObject({ status: 0 })
  await sandbox.run('git', ['merge', 'refs/muster/archive/shop-1'], { cwd: repo, env })
  expect(await sandbox.muster('spawn', 'shop', '--', 'true')).toMatchObject(lacking)
})
