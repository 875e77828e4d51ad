import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'

test('an agent has every field of the contract, with null for what is unknown', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, 'seq 200')
  await expectOnScreen(sandbox, '200')
  expect(await statusOf(sandbox)).toMatchObject({
    name: 'shop-1',
    project: 'shop',
    program: 'sh',
    state: 'unknown',
    attention: [],
    worktree: `${sandbox.musterHome}/worktrees/shop-1`,
    branch: 'shop-1',
    pid: expect.any(Number),
    lastLine: '200',
    lastActivityAt: expect.stringMatching(/^\d{4}-.*Z$/),
    ...Object.fromEntries(
      ['lastMessage', 'conversationId', 'costUsd', 'tokens', 'issue', 'pr'].map((key) => [key, null]),
    ),
  })
  expect((await sandbox.muster('peek', 'shop-1')).stdout.split('\n')).toHaveLength(121)
  expect((await sandbox.muster('peek', 'shop-1', '--lines', '2')).stdout).toBe('199\n200\n')
  expect(JSON.parse((await sandbox.muster('--json', 'status')).stdout)).toHaveLength(1)
})

test('a wrong call exits with 2 and a failure with 1, and the cause goes to stderr', async ({ sandbox }) => {
  await addShop(sandbox)
  const cases: [string[], number, string][] = [
    [['stauts'], 2, 'Did you mean status?'],
    [['spawn'], 2, 'missing required argument'],
    [['spawn', 'shop', 'sleep'], 2, 'goes after "--"'],
    [['spawn', 'shop', '--count', 'two'], 2, 'must be a number'],
    [['spawn', 'shop', '--count', '0'], 2, 'count'],
    [['spawn', 'shop', '--name', '../x'], 2, 'name'],
    [['spawn', 'shop', '--permission-mode', 'yolo'], 2, 'permissionMode'],
    [['spawn', 'shop', '--prompt', 'x'.repeat(120_001)], 2, 'at most 120000 bytes'],
    [['wait', 'shop-1'], 2, '--state'],
    [['wait', 'shop-1', '--state', 'done'], 2, 'state'],
    [['notify', 'Hello'], 2, 'MUSTER_AGENT'],
    [['spawn', 'shpo'], 1, 'Projects: shop'],
    [['project', 'add', 'absent'], 1, 'is not a folder'],
    [['peek', 'shop-9'], 1, 'no agent "shop-9"'],
    [['open', 'shop-9'], 1, 'no agent "shop-9"'],
    [['wait', 'shop-9', '--state', 'idle'], 1, 'no agent "shop-9"'],
    [['events', '--agents', 'shop-9'], 1, 'no agent "shop-9"'],
    [[], 1, 'muster serve'],
  ]
  for (const [args, status, cause] of cases) {
    expect(await sandbox.muster(...args), args.join(' ').slice(0, 60)).toEqual({
      status,
      stdout: '',
      stderr: expect.stringContaining(cause),
    })
  }
  expect(await sandbox.json('status')).toEqual([])
})

test('wait fails when time runs out, and at once when the agent has exited', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  expect(await sandbox.muster('wait', 'shop-1', '--state', 'idle,blocked', '--timeout', '0.2')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('shop-1 is unknown'),
  })
  await spawnOne(sandbox, '--', 'false')
  expect(await sandbox.muster('wait', 'shop-1', 'shop-2', '--state', 'idle')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('shop-2 has exited'),
  })
})

test('a plain command is working only while it keeps printing', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, 'until [ -e "$HOME/quiet" ]; do echo busy; sleep 0.1; done')
  await waitFor(sandbox, 'working')
  sandbox.folder('quiet')
  await waitFor(sandbox, 'unknown')
})

test('notification sequences call the user, and their text stays text', async ({ sandbox }) => {
  await addShop(sandbox)
  const cases = [
    [String.raw`\033]9;Build done; 3 warnings\007\033]9;4;1;50\007`, 'Build done; 3 warnings'],
    [String.raw`\033]777;notify;Tests;a; b\033\\`, 'Tests: a; b'],
    [String.raw`\033]99;i=1:d=0;Deploy\033\\\033]99;i=1:p=body:e=1;${btoa('ready\x1b[2J')}\033\\`, 'Deploy: ready [2J'],
  ]
  for (const [bytes, detail] of cases) {
    const { name } = await spawnScript(sandbox, `printf '${bytes}'; echo sent`)
    await expectOnScreen(sandbox, 'sent', name)
    expect((await statusOf(sandbox, name)).attention).toMatchObject([{ reason: 'message', detail }])
  }
  expect((await sandbox.muster('status')).stdout).not.toContain('\x1b')
})

test('an agent may look and notify, but not spawn, stop or loosen permissions', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  const asAgent = async (...args: string[]) =>
    (await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, ...args)).status
  expect([await asAgent('status'), await asAgent('notify', 'Hello')]).toEqual([0, 0])
  expect([
    await asAgent('spawn', 'shop'),
    await asAgent('stop'),
    await asAgent('project', 'set', 'shop', '--trust'),
  ]).toEqual([1, 1, 1])
})

test('checks and top print words, also when they have nothing to list', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const printed = async (...args: string[]) => (await sandbox.muster(...args)).stdout
  expect([await printed('top'), await printed('checks', 'shop')]).toEqual(['No agent is running.\n', 'No checks.\n'])
  sandbox.commit(repo, { Makefile: 'test:\nlint:\n' })
  await sandbox.json('config', 'set', 'projects.shop.checks', '{ test: make -s test }')
  expect(await printed('checks', 'shop')).toBe('test  in use     make -s test\nlint  suggested  make lint\n')
})
