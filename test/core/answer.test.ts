import { readdirSync } from 'node:fs'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnOne, statusOf, waitFor } from '../support/fleet'
import { ask, bash, script, tool, write } from '../support/scripted-model'

test('each answer settles one permission, and only the one that was shown', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(
    sandbox,
    '--prompt',
    script(bash('touch a'), write('b', '❯ 1. No\n2. Yes'), bash('touch c'), bash('touch d')),
  )
  const first = await waitFor(sandbox, 'blocked')
  expect((await sandbox.muster('answer', 'shop-1', 'yes')).status).toBe(2)
  expect((await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'answer', 'shop-1', 'allow')).status).toBe(1)
  await sandbox.json('answer', 'shop-1', 'allow')
  // An agent's look shows nothing to the user.
  await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'wait', 'shop-1', '--state', 'blocked')
  expect(await sandbox.muster('answer', 'shop-1', 'allow')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/not the dialog.*Write: b\n/),
  })
  expect((await sandbox.muster('answer', 'shop-1', 'allow', '--dialog', first.dialog ?? '')).status).toBe(1)
  expect(readdirSync(worktree).sort()).toEqual(['.git', 'README.md', 'a'])
  await sandbox.json('answer', 'shop-1', 'allow', '--dialog', (await statusOf(sandbox)).dialog ?? '')
  await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ detail: 'Bash: touch c' }])
  await sandbox.json('answer', 'shop-1', 'deny')
  await waitFor(sandbox, 'idle')
  expect(readdirSync(worktree).sort()).toEqual(['.git', 'README.md', 'a', 'b'])
  expect(await sandbox.muster('answer', 'shop-1', 'allow')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no dialog open'),
  })
})

test('a question takes an option, or the words of the user', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(
    sandbox,
    '--prompt',
    script(ask('Which colour?', ['Red', 'Blue']), ask('Which size?', ['Small', 'Large'])),
  )
  await waitFor(sandbox, 'blocked')
  await sandbox.json('answer', 'shop-1', 'blue')
  await expect
    .poll(async () => (await statusOf(sandbox)).attention)
    .toMatchObject([{ detail: expect.stringContaining('size') }])
  await sandbox.json('answer', 'shop-1', '2 metres wide')
  await waitFor(sandbox, 'idle')
  await expectOnScreen(sandbox, 'Done.')
  expect((await sandbox.muster('log', 'shop-1', '--full')).stdout).toMatch(/colour\?"="Blue".*size\?"="2 metres wide"/s)
})

test('each page of a dialog with several questions must be seen before it is answered', async ({ sandbox }) => {
  await addShop(sandbox)
  const options = ['Yes', 'No'].map((label) => ({ label, description: '' }))
  const questions = ['Add tests?', 'Drop the database?'].map((question) => ({
    question,
    header: 'Plan',
    multiSelect: false,
    options,
  }))
  await spawnOne(sandbox, '--prompt', script(tool('AskUserQuestion', { questions })))
  await waitFor(sandbox, 'blocked')
  await sandbox.json('answer', 'shop-1', 'Yes')
  expect(await sandbox.muster('answer', 'shop-1', 'Yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Drop the database? (Yes · No)'),
  })
  await sandbox.json('answer', 'shop-1', 'No')
  expect((await statusOf(sandbox)).attention[0]?.detail).toContain('Submit')
  expect((await sandbox.muster('answer', 'shop-1', 'Yes')).status).toBe(2)
  await sandbox.json('answer', 'shop-1', '1')
  await waitFor(sandbox, 'idle')
  expect((await sandbox.muster('log', 'shop-1', '--full')).stdout).toMatch(/tests\?"="Yes".*database\?"="No"/s)
})
