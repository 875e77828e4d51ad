import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import {
  addShop,
  expectOnScreen,
  isRunning,
  processesOf,
  promptsReceived,
  spawnOne,
  spawnScript,
  statusOf,
  tell,
  waitFor,
} from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { bash, say, script, stream } from '../support/scripted-model'
import { branchesOf, collectGarbage, kill, leaveWork, SHOP_FILES, stateOf, writeScript } from './work'

test('kill and restore keep every kind of unsaved change, and the conversation goes on', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree } = await spawnOne(sandbox, '--prompt', script(say('Remember the walrus')))
  const { conversationId, tokens, pid } = await waitFor(sandbox, 'idle')
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)

  const { stdout } = await sandbox.muster('kill', 'shop-1')
  expect(stdout).toContain('refs/muster/archive/shop-1')
  expect([isRunning(pid), existsSync(worktree), await sandbox.json('status')]).toEqual([false, false, []])
  expect(sandbox.git(repo, 'worktree', 'list').split('\n')).toHaveLength(1)
  const saved = (path: string) => sandbox.git(repo, 'show', `refs/muster/archive/shop-1${path}`)
  expect([':cart.txt', '^2:cart.txt', ':notes/todo.txt'].map(saved)).toEqual(['unstaged', 'staged', 'untracked'])

  rmSync(join(sandbox.home, '.claude/projects'), { recursive: true })
  sandbox.git(repo, 'branch', '-D', 'shop-1')
  collectGarbage(sandbox, repo)
  await sandbox.json('restore', 'shop-1')
  expect(stateOf(sandbox, worktree)).toEqual(before)
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ conversationId, tokens, branch: 'shop-1', warnings: [] })
  expect(await tell(sandbox, script(say('Still here')), '--wait')).toMatchObject({ reply: 'Still here' })
  expect((await sandbox.muster('log', 'shop-1')).stdout).toMatch(/● Remember the walrus.*● Still here/s)
  expect(await sandbox.json('archive', 'list')).toEqual([])
})

test('a reply that is under way is saved, and held prompts are reported and never typed', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(stream('walrus\n\n '.repeat(1000), 100)))
  await expectOnScreen(sandbox, '● walrus')
  expect(await tell(sandbox, 'And then this')).toMatchObject({ delivery: 'queued' })
  const { stderr } = await sandbox.muster('kill', 'shop-1')
  expect(stderr).toMatch(/never got this prompt.*And then this/)
  await sandbox.json('restore', 'shop-1')
  expect((await waitFor(sandbox, 'idle')).prompts).toMatchObject([{ text: 'And then this', delivery: 'failed' }])
  expect((await sandbox.muster('log', 'shop-1')).stdout).toContain('● walrus')
  expect(promptsReceived(sandbox)).not.toContain('And then this')
})

test('no key lands on a dialog', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(bash('touch published')))
  await waitFor(sandbox, 'blocked')
  const log = async () => (await sandbox.muster('log', 'shop-1')).stdout
  await expect.poll(log).toContain('→ Bash')
  // Esc would have denied the permission and ended the turn.
  expect(await kill(sandbox)).toMatchObject({ cutOff: true })
  const shelf = join(sandbox.musterHome, 'archive/shop-1')
  expect(existsSync(join(shelf, 'worktree/published'))).toBe(false)
})

test('all that an agent started ends, with its shells, and nothing else does', async ({ sandbox }) => {
  await addShop(sandbox)
  const stubborn = 'trap "" HUP TERM; (setsid sleep 601 &); sleep 602 & echo ready; wait'
  await spawnScript(sandbox, stubborn)
  const neighbour = await spawnScript(sandbox)
  await expectOnScreen(sandbox, 'ready')
  await sandbox.json('shell', 'shop-1')
  const [shell] = processesOf(sandbox, 'bash')
  await sandbox.json('shell', 'shop-2')
  await expect.poll(() => processesOf(sandbox, 'sleep\x00601')).toHaveLength(1)
  await kill(sandbox)
  expect([...processesOf(sandbox, 'sleep\x00601'), ...processesOf(sandbox, 'sleep\x00602')]).toEqual([])
  expect([isRunning(shell ?? null), isRunning(neighbour.pid)]).toEqual([false, true])
  expect(processesOf(sandbox, 'bash')).toHaveLength(1)
})

test('when the work cannot be saved, nothing is removed', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  const { worktree } = await spawnScript(sandbox)
  await spawnScript(sandbox)
  leaveWork(sandbox, worktree)
  const before = stateOf(sandbox, worktree)
  writeFiles(repo, { '.git/refs/muster/archive/shop-1.lock': '' })
  const { status, stdout, stderr } = await sandbox.muster('kill', 'shop-1', 'shop-2', '--json')
  expect([status, JSON.parse(stdout)]).toMatchObject([1, [{ name: 'shop-2' }]])
  expect(stderr).toMatch(/shop-1 was not archived, and nothing of it was removed.*shop-1\.lock/s)
  await sandbox.muster('stop')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'asleep' })
  expect(stateOf(sandbox, worktree)).toEqual(before)
  rmSync(join(repo, '.git/refs/muster/archive/shop-1.lock'))
  await kill(sandbox)
})

test('only a merged branch is deleted, and commits on no branch stay under the ref', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const agents = await sandbox.json('spawn', 'shop', '--count', '4', '--', 'sleep', '600')
  const [merged = '', unmerged = '', detached = ''] = agents.map(({ worktree }) => worktree)
  sandbox.git(repo, 'merge', '--ff-only', sandbox.commit(merged, { a: 'a' }))
  sandbox.commit(unmerged, { b: 'b' })
  sandbox.git(detached, 'switch', '--detach')
  const abandoned = sandbox.commit(detached, { c: 'only in the reflog' })
  sandbox.git(detached, 'reset', '--hard', 'HEAD^')
  const loose = sandbox.commit(detached, { c: 'c' })
  await sandbox.json('kill', ...agents.map(({ name }) => name))
  expect(branchesOf(sandbox, repo)).toEqual(['main', 'shop-2', 'shop-3'])
  collectGarbage(sandbox, repo)
  expect(sandbox.git(repo, 'rev-list', 'refs/muster/archive/shop-3').split('\n')).toEqual(
    expect.arrayContaining([abandoned, loose]),
  )
  expect(await sandbox.json('restore', 'shop-3')).toMatchObject([{ branch: null }])
  expect(sandbox.git(detached, 'rev-parse', 'HEAD')).toBe(loose)
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ branch: 'shop-1' }])
})

test('it needs no identity, signs nothing and runs no hook', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  writeFiles(worktree, { 'new.txt': 'new' })
  writeFiles(sandbox.home, { '.gitconfig': '[user]\nuseConfigOnly\n[commit]\ngpgSign\n[gpg]\nprogram = false\n' })
  for (const hook of ['pre-commit', 'post-checkout', 'post-index-change', 'reference-transaction'])
    writeScript(join(repo, '.git/hooks', hook), 'touch "$HOME/hooked"; exit 1')
  await kill(sandbox)
  await sandbox.json('archive', 'empty')
  await sandbox.json('restore', 'shop-1')
  expect([existsSync(join(worktree, 'new.txt')), existsSync(join(sandbox.home, 'hooked'))]).toEqual([true, false])
})

test("nothing goes through a link, or from a folder that is not Muster's", async ({ sandbox }) => {
  const repo = await addShop(sandbox, { files: SHOP_FILES })
  writeFiles(repo, { 'node_modules/pad/index.js': 'kept', 'draft.txt': 'mine' })
  const { worktree } = await spawnScript(sandbox)
  symlinkSync(join(repo, 'node_modules'), join(worktree, 'node_modules'))
  await spawnScript(sandbox, '', '--here')
  const before = stateOf(sandbox, repo).status
  expect(await sandbox.json('kill', 'shop-1', 'shop-2')).toMatchObject([{ ref: expect.any(String) }, { ref: null }])
  expect(await sandbox.json('archive', 'empty')).toHaveLength(2)
  expect(readFileSync(join(repo, 'node_modules/pad/index.js'), 'utf8')).toBe('kept')
  expect(stateOf(sandbox, repo).status).toBe(before)
  expect(await sandbox.json('restore', 'shop-2')).toMatchObject([{ worktree: repo, pid: expect.any(Number) }])
})

test('an archived name is never reused, and every error about it names restore', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const waiting = sandbox.muster('wait', 'shop-1', '--state', 'blocked')
  await kill(sandbox)
  const archived = { status: 1, stderr: expect.stringMatching(/archived.*muster restore shop-1/) }
  expect(await waiting).toMatchObject(archived)
  await sandbox.json('archive', 'empty')
  await sandbox.muster('stop')
  for (const args of [
    ['tell', 'shop-1', 'rm -rf .'],
    ['resume', 'shop-1'],
    ['kill', 'shop-1'],
    ['status', 'shop-1'],
  ])
    expect(await sandbox.muster(...args)).toMatchObject(archived)
  expect(await sandbox.muster('spawn', 'shop', '--name', 'shop-1', '--', 'true')).toMatchObject({ status: 1 })
  expect((await spawnScript(sandbox)).name).toBe('shop-2')
  expect(await sandbox.muster('restore', 'shop-2')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not archived'),
  })
  expect(await sandbox.muster('restore', '../agents')).toMatchObject({ status: 1 })
})
