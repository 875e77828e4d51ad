import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, spawnOne, statusOf, waitFor } from '../support/fleet'
import { writeFiles } from '../support/sandbox'
import { ask, bash, fail, hold, say, script, stream, subagent, title } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

test('a finished turn shows its summary, reply, tokens and conversation', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(
    sandbox,
    '--prompt',
    script(title('Fix the cart'), hold(), say('The cart adds up.')),
    '--model',
    'haiku',
  )
  await sandbox.model.held()
  expect(await waitFor(sandbox, 'working')).toMatchObject({ attention: [], permissionMode: 'manual', model: 'haiku' })
  sandbox.model.release()
  const agent = await waitFor(sandbox, 'idle')
  expect(agent).toMatchObject({
    branch: 'shop-1',
    lastMessage: 'The cart adds up.',
    attention: [{ reason: 'finished', detail: 'The cart adds up.' }],
    conversationId: sandbox.model.prompts[0]?.sessionId,
    skipsPermissions: false,
  })
  expect(agent.tokens?.output).toBeGreaterThan(0)
  await expect.poll(async () => (await statusOf(sandbox)).summary).toBe('Fix the cart')
  expect(await sandbox.json('seen', 'shop-1')).toMatchObject([{ state: 'idle', attention: [] }])
})

test('idle is not met before the first prompt has had its turn', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(say('Here.')))
  expect((await waitFor(sandbox, 'idle')).lastMessage).toBe('Here.')
})

test('a pending permission is blocked, says what is asked, and outlasts a look', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--prompt', script(bash('touch marker.txt')))
  const asked = [{ reason: 'permission', detail: 'Bash: touch marker.txt' }]
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject(asked)
  expect(await sandbox.json('seen', 'shop-1')).toMatchObject([{ attention: asked }])
  expect(existsSync(join(worktree, 'marker.txt'))).toBe(false)
})

test('a question is blocked with its options, and a running command is working', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(ask('Which colour?', ['Red', 'Blue'])))
  await spawnOne(sandbox, '--prompt', script(bash('sleep 20', 'Waiting a while')))
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([
    { reason: 'question', detail: 'Which colour? (Red · Blue)' },
  ])
  await expect
    .poll(() => statusOf(sandbox, 'shop-2'))
    .toMatchObject({ state: 'working', step: 'Waiting a while', attention: [] })
})

test('Esc and Ctrl+C leave it idle and call nobody', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', sandbox.model.on('Ramble', stream('on and on\n\n'.repeat(500), 20)))
  await expectOnScreen(sandbox, 'on and on')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.type('\x1b')
  expect((await waitFor(sandbox, 'idle')).attention).toEqual([])
  await sandbox.json('tell', 'shop-1', sandbox.model.on('Go on', stream('yet more\n\n'.repeat(3000), 20)))
  await expectOnScreen(sandbox, 'yet more')
  await viewer.type('\x03')
  expect((await waitFor(sandbox, 'idle')).attention).toEqual([])
})

test('/clear follows the new conversation and keeps the tokens, and /compact stays in it [long]', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(title('Before'), say('One')))
  const before = await waitFor(sandbox, 'idle')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.submit('/clear')
  await expect.poll(async () => (await statusOf(sandbox)).conversationId).not.toBe(before.conversationId)
  await expect.poll(() => statusOf(sandbox)).toMatchObject({ state: 'idle', lastMessage: null, tokens: before.tokens })
  await viewer.submit(script(title('After'), say('Two')))
  await expect.poll(() => statusOf(sandbox)).toMatchObject({ state: 'idle', lastMessage: 'Two', summary: 'After' })
  const after = await waitFor(sandbox, 'idle')
  expect(after.tokens?.output).toBe(2 * (before.tokens?.output ?? 0))
  await viewer.submit('/compact')
  await expectOnScreen(sandbox, 'Compacted')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ conversationId: after.conversationId, lastMessage: 'Two' })

  await sandbox.muster('stop')
  await sandbox.json('tell', 'shop-1', 'Three', '--wait')
  expect(sandbox.model.prompts.at(-1)).toMatchObject({ sessionId: after.conversationId })
  expect((await statusOf(sandbox)).tokens?.output).toBeGreaterThan(after.tokens?.output ?? Infinity)
})

test('an API error is a failure, and a refused login is blocked', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(fail(500, 'Out of order')))
  await spawnOne(sandbox, '--prompt', script(fail(401)))
  expect((await waitFor(sandbox, 'idle')).attention).toMatchObject([
    { reason: 'failed', detail: expect.stringContaining('Out of order') },
  ])
  expect((await waitFor(sandbox, 'blocked', 'shop-2')).attention).toMatchObject([{ reason: 'login' }])
})

test('it is working until its subagent is done, whose tokens count', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(say('Alone')))
  const perMessage = (await waitFor(sandbox, 'idle')).tokens?.output ?? 0
  await spawnOne(sandbox, '--prompt', script(subagent('Look around', hold(), say('Found it')), say('Delegated')))
  await expect.poll(async () => (await statusOf(sandbox, 'shop-2')).lastMessage).toBe('Delegated')
  expect(await statusOf(sandbox, 'shop-2')).toMatchObject({ state: 'working', attention: [] })
  sandbox.model.release()
  // Two replies in the first turn, one from the subagent, and one to its result.
  expect((await waitFor(sandbox, 'idle', 'shop-2')).tokens?.output).toBe(4 * perMessage)
})

test('an open menu is blocked until it is closed', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox)
  await waitFor(sandbox, 'idle')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.submit('/model')
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ reason: 'dialog' }])
  await expectOnScreen(sandbox, 'esc to cancel')
  await viewer.type('\x1b')
  await waitFor(sandbox, 'idle')
})

test('without an answer on trust the program asks, and nothing is written for it', async ({ sandbox }) => {
  await sandbox.json('project', 'add', sandbox.repo())
  await spawnOne(sandbox)
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ detail: 'trust this folder' }])
  expect(readFileSync(join(sandbox.home, '.claude.json'), 'utf8')).not.toContain('"hasTrustDialogAccepted": true')
})

test('ten agents of a trusted project start with no dialog [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const names = (await sandbox.json('spawn', 'shop', '--count', '10')).map(({ name }) => name)
  const agents = await sandbox.json('wait', ...names, '--state', 'idle,blocked')
  expect(agents.map(({ state }) => state)).toEqual(Array(10).fill('idle'))
})

test("agents in one folder keep their own conversations, and the user's hooks and permissions hold", async ({
  sandbox,
}) => {
  const config = sandbox.folder('other config', { '.claude.json': '{"hasCompletedOnboarding":true}' })
  const settings = JSON.stringify({
    permissions: { allow: ['Bash(git init allowed*)'] },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'touch "$HOME/stopped"' }] }] },
  })
  writeFiles(config, { 'settings.json': settings })
  const folder = sandbox.folder('My Projects/my_app.v2 (new)')
  await sandbox.json('project', 'add', folder, '--name', 'shop', '--trust', '--permission-mode', 'manual')
  for (const reply of ['First', 'Second']) {
    await sandbox.musterWith(
      { env: { CLAUDE_CONFIG_DIR: config } },
      'spawn',
      'shop',
      '--prompt',
      script(bash(`git init allowed${reply}`), say(reply)),
    )
  }
  expect(await sandbox.json('wait', 'shop-1', 'shop-2', '--state', 'idle')).toMatchObject([
    { worktree: folder, inPlace: true, branch: null, lastMessage: 'First' },
    { worktree: folder, lastMessage: 'Second' },
  ])
  expect([join(sandbox.home, 'stopped'), join(folder, 'allowedFirst')].map(existsSync)).toEqual([true, true])
  expect(readFileSync(join(config, 'settings.json'), 'utf8')).toBe(settings)
})

for (const prompt of ['/help me', '!touch x', '--version', 'exit', '$(touch x) `y` "z"\n日本語']) {
  test(`the first prompt ${JSON.stringify(prompt)} reaches the model as words`, async ({ sandbox }) => {
    await addShop(sandbox)
    await spawnOne(sandbox, '--prompt', prompt)
    await waitFor(sandbox, 'idle')
    expect(sandbox.model.prompts.map(({ text }) => text.replace(/\u2800/g, '').trim())).toEqual([prompt])
  })
}

test('a project that is a linked worktree, and a chosen bypass mode, start with no dialog', async ({ sandbox }) => {
  sandbox.git(sandbox.repo('main'), 'worktree', 'add', '../shop')
  await sandbox.json('project', 'add', 'shop', '--trust')
  await spawnOne(sandbox, '--here')
  // Claude Code refuses this mode to root unless it is told that it runs in a sandbox.
  await sandbox.musterWith({ env: { IS_SANDBOX: '1' } }, 'spawn', 'shop', '--permission-mode', 'bypassPermissions')
  expect(await sandbox.json('wait', 'shop-1', 'shop-2', '--state', 'idle,blocked,unknown')).toMatchObject([
    { state: 'idle', skipsPermissions: false },
    { state: 'idle', skipsPermissions: true },
  ])
})

test('an agent that was stopped at the trust dialog gets the trust and its prompt when resumed [long]', async ({
  sandbox,
}) => {
  await sandbox.json('project', 'add', sandbox.repo(), '--permission-mode', 'manual')
  await spawnOne(sandbox, '--prompt', 'The first task')
  await waitFor(sandbox, 'blocked')
  await sandbox.muster('stop')
  expect((await statusOf(sandbox)).cutOff).toBe(false)
  await sandbox.json('project', 'set', 'shop', '--trust')
  await sandbox.json('resume', 'shop-1')
  await waitFor(sandbox, 'idle')
  await sandbox.muster('stop')
  await sandbox.json('resume', 'shop-1')
  await waitFor(sandbox, 'idle')
  expect(sandbox.model.prompts).toMatchObject([{ text: 'The first task' }])
})

test('Ctrl+Z does not strand it [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox)
  await waitFor(sandbox, 'idle')
  await sandbox.json('keys', 'shop-1', 'ctrl-z')
  expect(await sandbox.json('tell', 'shop-1', 'Still there?', '--wait', '--timeout', '30')).toMatchObject({
    reply: 'Done.',
  })
})
