import { once } from 'node:events'
import {
  chmodSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { createServer, type AddressInfo } from 'node:net'
import { join } from 'node:path'
import { expect } from 'vitest'
import { findDevServer } from '../../src/core/diff/dev-server'
import { git } from '../../src/core/git/git'
import { DIFF_LIMITS, type Changes, type Diff } from '../../src/shared/diff'
import { connect } from '../support/direct'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnScript } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { writeScript } from './work'

const diffOf = (sandbox: Sandbox, ...flags: string[]) => sandbox.json<Diff>('diff-files', 'shop-1', ...flags)
const numbered = (count: number) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join('')

test('a diff has every kind of change, and leaves the index and the repository as they were', async ({ sandbox }) => {
  const files = { 'old.txt': numbered(20), 'gone.txt': 'x\n', 'run.sh': 'ls\n', link: 'y\n', '.gitignore': 'dist\n' }
  await addShop(sandbox, { files })
  const { worktree } = await spawnScript(sandbox)
  const at = (path: string) => join(worktree, path)
  sandbox.commit(worktree, { 'committed.txt': 'diff --git a/x b/x\n' })
  renameSync(at('old.txt'), at('new "é" 日本.txt'))
  rmSync(at('gone.txt'))
  rmSync(at('link'))
  symlinkSync('run.sh', at('link'))
  chmodSync(at('run.sh'), 0o755)
  writeFiles(worktree, {
    'crlf.txt': 'a\r\nb\r\n',
    'image.png': '\0png',
    'huge [1].log': 'x\n'.repeat(DIFF_LIMITS.fileBytes),
    'wide.js': 'y'.repeat(100_000),
    'dist/ignored.js': 'z',
  })
  const index = sandbox.git(worktree, 'rev-parse', '--path-format=absolute', '--git-path', 'index')
  const before = readFileSync(index)
  writeFileSync(`${index}.lock`, '')

  const diff = await diffOf(sandbox)
  expect(diff.files).toMatchObject([
    { path: 'committed.txt', status: 'added', additions: 1 },
    { path: 'crlf.txt', hunks: '@@ -0,0 +1,2 @@\n+a\r\n+b\r\n' },
    { path: 'gone.txt', status: 'deleted', deletions: 1 },
    { path: 'huge [1].log', hunks: null },
    { path: 'image.png', hunks: null },
    { path: 'link', mode: '120000' },
    { path: 'new "é" 日本.txt', oldPath: 'old.txt', status: 'renamed', hunks: '' },
    { path: 'run.sh', oldMode: '100644', mode: '100755', hunks: '' },
    { path: 'wide.js', hunks: expect.stringContaining('more characters') as string },
  ])
  expect((await diffOf(sandbox, '--known', diff.version)).files).toBeNull()
  expect(await sandbox.json('changes')).toEqual([{ agent: 'shop-1', files: 9, additions: 5, deletions: 2 }])
  expect((await sandbox.muster('changes')).stdout).toBe('shop-1  9 files  +5 −2\n')
  expect(readFileSync(index)).toEqual(before)
  expect(() => sandbox.git(worktree, 'cat-file', '-e', sandbox.git(worktree, 'hash-object', 'huge [1].log'))).toThrow()
  writeFiles(worktree, { 'huge [1].log': 'xy\n'.repeat(DIFF_LIMITS.fileBytes) })
  expect((await diffOf(sandbox)).files?.[3]?.content).not.toBe(diff.files?.[3]?.content)

  expect((await sandbox.muster('diff', 'shop-1', 'gone.txt')).stdout).toMatch(/^diff --git a\/gone.txt[^]*\n-x\n$/)
  const mcp = await connectMcp(sandbox)
  expect((await mcp.call('diff', { agent: 'shop-1', stat: true })).text).toContain('9 files changed')
  expect((await mcp.call('diff', { agent: 'shop-1' })).text).toMatch(/Use "stat", then name paths.$/)
  await mcp.close()
})

test('a name with letters beyond ASCII is shown as it is, and its diff opens', async ({ sandbox }) => {
  await addShop(sandbox, { files: { 'docs/größe.md': 'old\n' } })
  writeFiles((await spawnScript(sandbox)).worktree, { 'docs/größe.md': 'new\n' })
  expect((await diffOf(sandbox)).files).toMatchObject([{ path: 'docs/größe.md', hunks: '@@ -1 +1 @@\n-old\n+new\n' }])
  expect((await sandbox.muster('diff', 'shop-1', 'docs/größe.md')).stdout).toMatch(/b\/docs\/größe.md\n[^]*\+new/)
})

test("Muster's own git status takes no lock to refresh the index", async ({ sandbox }) => {
  const repo = sandbox.repo()
  const index = () => readFileSync(join(repo, '.git/index'), 'hex')
  utimesSync(join(repo, 'README.md'), 1, 1)
  const before = index()
  await git({ cwd: repo, env: sandbox.env }, ['status'])
  expect(index()).toBe(before)
  sandbox.git(repo, 'status')
  expect(index()).not.toBe(before)
})

test('where git is slow, two counts run at a time, calls share them, and the board goes on', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, '', '--count', '4')
  const slow = 'echo >>~/counts; until [ -e ~/go ] || [ ! -d ~ ]; do sleep 0.05; done'
  writeScript(
    join(sandbox.bin, 'git'),
    `case "$*" in *--intent-to-add*) ${slow};; esac; exec ${sandbox.root}/system/git "$@"`,
  )
  const call = connect(sandbox)
  const started = () => readFileSync(join(sandbox.home, 'counts'), 'utf8').length
  const asking = [call('changes', {}), call('changes', {})]
  await expect.poll(started).toBe(2)
  expect(await sandbox.json('status')).toHaveLength(4)
  expect(started()).toBe(2)
  writeFiles(sandbox.home, { go: '' })
  for (const { value } of await Promise.all(asking)) expect(value).toHaveLength(4)
  expect(started()).toBe(4)
})

test('the last look outlives a restart and git gc, and what a rebase brings in is not news', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  const sinceLook = () => sandbox.muster('diff', 'shop-1', '--since-look')
  writeFiles(worktree, { 'cart.txt': 'one\n' })
  expect((await sinceLook()).stderr).toContain('has not been reviewed yet')
  const { start, tree } = await diffOf(sandbox)
  await sandbox.json('looked', 'shop-1', '--start', start, '--tree', tree)
  expect(await sinceLook()).toMatchObject({ stdout: '', stderr: 'No changes.\n' })

  await sandbox.muster('stop')
  sandbox.commit(worktree, { 'cart.txt': 'one\ntwo\n' })
  sandbox.git(repo, 'gc', '--prune=now')
  sandbox.commit(repo, { 'upstream.txt': 'theirs\n' })
  sandbox.git(worktree, 'rebase', 'main')
  const { stdout } = await sinceLook()
  expect(stdout).toContain('\n one\n+two\n')
  expect(stdout).not.toContain('upstream')

  const looks = () => sandbox.git(repo, 'for-each-ref', 'refs/muster/looked')
  await sandbox.json('kill', 'shop-1')
  expect(looks()).not.toBe('')
  await sandbox.json('archive', 'empty', 'shop-1')
  expect(looks()).toBe('')
})

test('changes are counted again only after activity, and only where there is git', async ({ sandbox }) => {
  await addShop(sandbox)
  await sandbox.json('project', 'add', sandbox.folder('notes'))
  await sandbox.json('spawn', 'notes', '--', 'sleep', '600')
  const { worktree } = await spawnScript(
    sandbox,
    'printf ready; until [ -e go ]; do sleep 0.1; done; while echo on; do sleep 0.2; done',
  )
  const counts = async () => (await sandbox.json<Changes[]>('changes')).map(({ files }) => files)
  await expectOnScreen(sandbox, 'ready')
  expect(await counts()).toEqual([0])
  writeFiles(worktree, { 'new.txt': 'a\n' })
  expect(await counts()).toEqual([0])
  writeFiles(worktree, { go: '' })
  await expect.poll(counts).toEqual([2])
  expect((await sandbox.muster('diff', 'notes-1')).stderr).toContain('nothing to compare')
})

test('a count that failed is tried again with no activity', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  await spawnScript(sandbox)
  sandbox.git(repo, 'branch', '--move', 'main', 'away')
  expect(await sandbox.json('changes')).toEqual([])
  sandbox.git(repo, 'branch', '--move', 'away', 'main')
  expect(await sandbox.json('changes')).toMatchObject([{ files: 0 }])
  renameSync(repo, `${repo}-moved`)
  expect((await sandbox.muster('diff', 'shop-1')).stderr).toContain(`no longer at ${repo}. Put it back`)
})

test('a diff over a limit is refused with a remedy', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  const many = (count: number, text: string) =>
    Object.fromEntries(Array.from({ length: count }, (_, file) => [`made/${file}`, text]))
  writeFiles(worktree, many(6, 'x'.repeat(DIFF_LIMITS.fileBytes - 1)))
  expect((await sandbox.muster('diff', 'shop-1')).stderr).toContain('limit of 10 MB')
  expect((await sandbox.muster('diff', 'shop-1', 'made/1')).status).toBe(0)
  writeFiles(worktree, many(DIFF_LIMITS.files + 1, ''))
  expect((await sandbox.muster('diff', 'shop-1')).stderr).toMatch(/limit of 5,000.*\.gitignore/)
})

test('the editor gets the path as an argument, whatever its name holds', async ({ sandbox }) => {
  const log = join(sandbox.root, 'opened')
  writeFileSync(join(sandbox.bin, 'code'), `#!/bin/sh\nprintf '%s\\n' "$@" > ${log}\n`, { mode: 0o755 })
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  const opened = () => existsSync(log) && readFileSync(log, 'utf8').trimEnd().split('\n')
  const file = '$(touch oops) a.ts'
  writeFiles(worktree, { [file]: '' })
  await sandbox.json('edit', 'shop-1', file, '--line', '7')
  await expect.poll(opened).toEqual([worktree, '--goto', `${join(worktree, file)}:7`])
  expect((await sandbox.muster('edit', 'shop-1', '..')).stderr).toContain('There is no ..')

  const config = join(sandbox.musterHome, 'config.yaml')
  const settings = readFileSync(config, 'utf8')
  writeFileSync(config, `${settings}\neditor: code --profile "My work"\n`)
  await sandbox.json('edit', 'shop-1')
  await expect.poll(opened).toEqual(['--profile', 'My work', worktree])
  writeFileSync(config, `${settings}\neditor: no-such-editor\n`)
  expect((await sandbox.muster('edit', 'shop-1')).stderr).toContain('"no-such-editor" is not on your PATH')
})

test('a dev server is found by its port', async () => {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  const agent = { name: 'shop-1', ports: { first: port, last: port } }
  expect(await findDevServer(agent)).toBe(`http://localhost:${port}/`)
  await once(server.close(), 'close')
  await expect(findDevServer(agent)).rejects.toThrow('Nothing listens')
})
