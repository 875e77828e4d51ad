import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { AgentView } from '../../src/shared/agent'
import { test } from '../support/fixtures'
import { addShop, crash } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { branchesOf, kill, stallGit, stateOf, writeScript } from './work'

async function adopt(sandbox: Sandbox, target: string, ...flags: string[]) {
  return (await sandbox.json('adopt', 'shop', target, '--program', 'cat', ...flags))[0] as AgentView
}

async function refusal(sandbox: Sandbox, target: string) {
  const { status, stderr } = await sandbox.muster('adopt', 'shop', target, '--program', 'cat')
  expect(status, target).toBe(1)
  return stderr
}

/** A commit that only the remote has, under these refs. */
function publish(sandbox: Sandbox, repo: string, ...refs: string[]) {
  const remote = `${repo}.git`
  const commit = sandbox.git(remote, 'commit-tree', '-p', 'main', '-m', refs.join(), 'main^{tree}')
  for (const ref of refs) sandbox.git(remote, 'update-ref', ref, commit)
  return commit
}

test('an adopted branch is never deleted, by a kill, a failure or a crash', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  sandbox.git(repo, 'branch', 'mine', sandbox.git(repo, 'rev-parse', 'HEAD'))
  writeScript(join(repo, '.git/hooks/post-checkout'), 'exit 1')
  expect(await refusal(sandbox, 'mine')).toContain('nothing was left behind')
  rmSync(join(repo, '.git/hooks/post-checkout'))

  const stall = stallGit(sandbox, '--quiet')
  const adopting = adopt(sandbox, 'mine', '--name', 'mine')
  await expect.poll(stall.isReached).toBe(true)
  await crash(sandbox, 'core')
  const { worktree, ...agent } = await adopting
  stall.abandon()
  expect(agent).toMatchObject({ name: 'mine', branch: 'mine', warnings: [] })
  expect(await refusal(sandbox, 'mine')).toContain(`is checked out in ${worktree}`)
  await kill(sandbox, 'mine')
  expect([existsSync(worktree), branchesOf(sandbox, repo)]).toEqual([false, ['main', 'mine']])
})

test('a remote branch is fetched and followed', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { remote: true })
  for (const [target, branch] of [
    ['origin/fix/cart', 'fix/cart'],
    ['tax', 'tax'],
  ] as const) {
    const commit = publish(sandbox, repo, `refs/heads/${branch}`)
    const { worktree, start } = await adopt(sandbox, target)
    expect(start).toEqual({ ref: `origin/${branch}`, commit })
    expect(sandbox.git(worktree, 'status', '--short', '--branch')).toBe(`## ${branch}...origin/${branch}`)
  }
  expect(await refusal(sandbox, 'nonesuch')).toContain('no branch, PR or worktree "nonesuch"')
})

test('a PR is checked out on its real branch, or else on one named after it', async ({ sandbox }) => {
  const repo = await addShop(sandbox, { remote: true })
  publish(sandbox, repo, 'refs/pull/12/head', 'refs/heads/coupons')
  const fromFork = publish(sandbox, repo, 'refs/pull/13/head')
  expect(await adopt(sandbox, '#12')).toMatchObject({ branch: 'coupons', pr: { number: 12, url: null } })
  const url = 'https://example.com/acme/shop/pull/13'
  expect(await adopt(sandbox, `${url}/files`)).toMatchObject({
    branch: 'pr-13',
    start: { commit: fromFork },
    pr: { number: 13, url },
  })
  expect(await refusal(sandbox, '14')).toContain('Could not fetch PR 14')
  sandbox.git(repo, 'remote', 'add', 'hosted', 'git@example.com:acme/shop.git')
  expect(await refusal(sandbox, 'https://example.com/acme/blog/pull/12')).toContain('no remote for acme/blog')
})

test('an adopted worktree stays where and as it is', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const path = join(repo, 'trees/side')
  sandbox.git(repo, 'worktree', 'add', '-b', 'side', path)
  writeFiles(path, { 'draft.txt': 'mine' })
  const before = stateOf(sandbox, path)
  expect(await adopt(sandbox, 'shop/trees/side')).toMatchObject({ worktree: path, branch: 'side', warnings: [] })
  expect(await refusal(sandbox, path)).toContain('shop-1 has that worktree')
  await kill(sandbox)
  await sandbox.json('archive', 'empty')
  expect(stateOf(sandbox, path)).toEqual(before)

  expect(await refusal(sandbox, repo)).toContain('--here')
  rmSync(join(path, '.git'))
  expect(await refusal(sandbox, path)).toContain('is not a worktree of shop')
  expect((await sandbox.muster('restore', 'shop-1')).stderr).toContain('no longer a git worktree')
})
