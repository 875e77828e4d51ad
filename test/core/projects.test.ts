import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { spawnScript } from '../support/fleet'
import { writeFiles } from '../support/sandbox'

test("the base is the remote's default, whatever is checked out", async ({ sandbox }) => {
  const repo = sandbox.repo('shop', { remote: true })
  sandbox.git(repo, 'push', 'origin', 'main:release')
  sandbox.git(`${repo}.git`, 'symbolic-ref', 'HEAD', 'refs/heads/release')
  sandbox.git(repo, 'remote', 'set-head', 'origin', '--delete')
  expect(await sandbox.json('project', 'add', repo)).toMatchObject({
    name: 'shop',
    base: 'release',
    trust: null,
    permissionMode: null,
  })
  expect((await spawnScript(sandbox)).start?.ref).toBe('origin/release')
})

test('with no remote the base is found too, and can be changed only to a branch that exists', async ({ sandbox }) => {
  const repo = sandbox.repo('shop', { files: { 'src/a.ts': '' } })
  sandbox.git(repo, 'branch', '--move', 'trunk')
  sandbox.git(repo, 'switch', '--create', '2024')
  expect(await sandbox.json('project', 'add', 'shop/src')).toMatchObject({ path: repo, base: 'trunk' })
  expect(await sandbox.muster('project', 'set', 'shop', '--base', 'main')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no branch "main"'),
  })
  await sandbox.json('project', 'set', 'shop', '--base', '2024')
  expect(await sandbox.json('project', 'add', 'shop/.git')).toMatchObject({ name: 'shop', base: '2024' })
  sandbox.git(repo, 'branch', '--move', 'renamed')
  expect(await sandbox.muster('spawn', 'shop', '--', 'true')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no branch "2024"'),
  })
})

test('a repository runs its agents in place until it has a commit', async ({ sandbox }) => {
  const repo = sandbox.folder('shop')
  sandbox.git(repo, 'init')
  expect(await sandbox.json('project', 'add', repo)).toMatchObject({ base: null })
  expect(await spawnScript(sandbox)).toMatchObject({ worktree: repo, inPlace: true })
  sandbox.commit(repo, { 'a.txt': '' })
  expect(await spawnScript(sandbox)).toMatchObject({ inPlace: false, start: { ref: 'main' } })
})

test('a bare repository is a project, and an untracked folder in a repository is a plain one', async ({ sandbox }) => {
  const repo = sandbox.repo('shop', { remote: true })
  expect(await sandbox.json('project', 'add', `${repo}.git`)).toMatchObject({ name: 'shop', base: 'main' })
  expect(await spawnScript(sandbox)).toMatchObject({ branch: 'shop-1' })
  const plain = sandbox.folder('shop/My notes (v2)')
  expect(await sandbox.json('project', 'add', plain)).toMatchObject({ name: 'My-notes-v2', path: plain, base: null })
  expect(await sandbox.json('project', 'add', repo)).toMatchObject({ name: 'shop2' })
  expect((await sandbox.muster('project', 'add', plain, '--name', 'shop')).status).toBe(1)
  expect((await sandbox.muster('project', 'remove', 'shop')).status).toBe(1)
  await sandbox.json('project', 'remove', 'shop2')
  expect(await sandbox.json('project', 'list')).toHaveLength(2)
})

test('config.yaml keeps its comments, and after a mistake the last good settings stay', async ({ sandbox }) => {
  const file = join(sandbox.musterHome, 'config.yaml')
  sandbox.configure({})
  writeFiles(sandbox.musterHome, { 'config.yaml': '\ufeff# Mine\r\nmodel: haiku # cheap\r\n\r\nprojects:\r\n' })
  expect(await sandbox.json('project', 'add', sandbox.repo())).toMatchObject({ model: 'haiku' })
  const good = readFileSync(file, 'utf8')
  expect(good).toMatch(/# Mine\nmodel: haiku # cheap\n/)
  const bad = good.replace('model:', 'modle:')
  writeFiles(sandbox.musterHome, { 'config.yaml': bad })
  expect(await sandbox.muster('project', 'list')).toMatchObject({
    stdout: expect.stringContaining('shop'),
    stderr: expect.stringMatching(/config.yaml, line 2: modle/),
  })
  expect((await sandbox.muster('project', 'set', 'shop', '--trust')).status).toBe(1)
  expect(readFileSync(file, 'utf8')).toBe(bad)
  await sandbox.muster('stop')
  expect(await sandbox.json('project', 'list')).toMatchObject([{ name: 'shop' }])
  writeFiles(sandbox.musterHome, { 'config.yaml': good.replace('haiku', 'opus').replaceAll('\n', '\r') })
  expect(await sandbox.json('project', 'list')).toMatchObject([{ model: 'opus' }])
})
