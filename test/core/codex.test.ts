import { appendFileSync, copyFileSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { APP_ROOT } from '../support/paths'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ask, askToRun, bash, fail, hold, mcp, say, script, subagent, write } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

const spawnCodex = (sandbox: Sandbox, ...args: string[]) => spawnOne(sandbox, '--program', 'codex', ...args)
const settingsFile = (sandbox: Sandbox) => join(sandbox.home, '.codex/config.toml')
const attentionOf = async (sandbox: Sandbox) => (await statusOf(sandbox)).attention

async function idleCodex(sandbox: Sandbox, ...args: string[]) {
  await addShop(sandbox)
  await spawnCodex(sandbox, ...args)
  return waitFor(sandbox, 'idle')
}

async function enterPlanMode(sandbox: Sandbox) {
  // Codex refuses the command while its MCP servers start, so a call of one goes first.
  await tell(sandbox, script(mcp('muster', 'status')), '--wait')
  await tell(sandbox, '/plan', '--command')
  await expectOnScreen(sandbox, 'Plan mode')
}

test('its start-up dialogs are blocked, hold prompts back, and are left to the user', async ({ sandbox }) => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] }
  writeFiles(sandbox.home, { '.codex/hooks.json': JSON.stringify({ hooks }) })
  await sandbox.json('project', 'add', sandbox.repo())
  await spawnCodex(sandbox)
  expect(await tell(sandbox, 'Hello')).toMatchObject({ delivery: 'queued' })
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ detail: 'trust this folder' }])
  expect((await sandbox.muster('answer', 'shop-1', 'allow')).stderr).toContain('only be answered in the terminal')
  expect(readFileSync(settingsFile(sandbox), 'utf8')).not.toContain('trust')
  await expectOnScreen(sandbox, 'Trust and continue')
  await sandbox.json('keys', 'shop-1', 'enter')
  await expect.poll(() => attentionOf(sandbox)).toMatchObject([{ detail: 'review new hooks' }])
  await expectOnScreen(sandbox, 'Continue without trusting')
  await sandbox.json('keys', 'shop-1', '3')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox)).toEqual(['Hello'])
})

test('its sign-in screen, which it does not report, asks for a login', async ({ sandbox }) => {
  writeFiles(sandbox.home, {
    '.codex/config.toml': readFileSync(settingsFile(sandbox), 'utf8').replace(/^model_provider.*$/m, ''),
  })
  await addShop(sandbox)
  await spawnCodex(sandbox)
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ reason: 'login' }])
})

test('a permission says what it is for: a command, an edit or a tool', async ({ sandbox }) => {
  await addShop(sandbox)
  const steps = script(
    askToRun('touch a'),
    write('b', '› 1. No\n2. Yes'),
    mcp('muster', 'tell', { agent: 'x', text: 'y' }),
  )
  const { worktree } = await spawnCodex(sandbox, '--prompt', steps)
  for (const [detail, answer] of [
    ['$ touch a', 'allow'],
    ['Edit: b', 'allow'],
    ['Allow the muster MCP server to run tool "tell"? agent: x text: y', 'deny'],
  ] as const) {
    await expect.poll(() => attentionOf(sandbox)).toMatchObject([{ reason: 'permission', detail }])
    await sandbox.json('answer', 'shop-1', answer)
  }
  await waitFor(sandbox, 'idle')
  expect(readdirSync(worktree).sort()).toEqual(['.git', 'README.md', 'a', 'b'])
  expect((await sandbox.muster('log', 'shop-1')).stdout).toMatch(/→ exec_command touch a.*→ mcp__muster__tell.*cancel/s)
})

test('a question takes an option, or the words of the user [long]', async ({ sandbox }) => {
  await idleCodex(sandbox)
  await enterPlanMode(sandbox)
  await tell(sandbox, script(ask('Which colour?', ['Red', 'Blue']), ask('Which size?', ['Small', 'Large'])))
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([
    { reason: 'question', detail: 'Which colour? (Red · Blue)' },
  ])
  await sandbox.json('answer', 'shop-1', 'blue')
  await expect.poll(() => attentionOf(sandbox)).toMatchObject([{ detail: expect.stringContaining('size') }])
  await sandbox.json('answer', 'shop-1', '2 metres wide')
  await waitFor(sandbox, 'idle')
  expect((await sandbox.muster('log', 'shop-1')).stdout).toMatch(/\["Blue"\].*None of the above.*2 metres wide/s)
})

test('a menu that opens unreported as a turn ends is blocked, and takes no Enter', async ({ sandbox }) => {
  await idleCodex(sandbox)
  await enterPlanMode(sandbox)
  const plan = sandbox.model.on('Plan it', hold(), say('<proposed_plan>\nAll\n</proposed_plan>'))
  await tell(sandbox, plan)
  await tell(sandbox, 'Next')
  sandbox.model.release()
  await expect
    .poll(() => statusOf(sandbox))
    .toMatchObject({
      attention: [{ reason: 'dialog', detail: 'Implement this plan?' }],
      prompts: [{ text: 'Next', delivery: 'queued' }],
    })
  await sandbox.json('keys', 'shop-1', 'esc')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox).slice(1)).toEqual([plan, 'Next'])
})

test('/new follows the new conversation and keeps the tokens, and a restore goes on with it [long]', async ({
  sandbox,
}) => {
  const before = await idleCodex(sandbox, '--prompt', 'Make the cart add up, also when it holds a voucher and a gift')
  expect(before.summary).toBe('Make the cart add up, also when it holds a voucher and a gift')
  await tell(sandbox, '/rename Cart', '--command')
  await expect.poll(async () => (await statusOf(sandbox)).summary).toBe('Cart')
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.submit('/new')
  await expectOnScreen(sandbox, 'Use current Git worktree')
  await viewer.type('\r')
  await expect.poll(async () => (await statusOf(sandbox)).conversationId).not.toBe(before.conversationId)
  await expect.poll(() => statusOf(sandbox)).toMatchObject({ lastMessage: null, tokens: before.tokens })
  expect(await tell(sandbox, sandbox.model.on('Second', say('Two')), '--wait')).toMatchObject({ reply: 'Two' })
  await expect
    .poll(() => statusOf(sandbox))
    .toMatchObject({ summary: 'Second', tokens: { input: 200, cacheRead: 2000 } })
  await sandbox.json('kill', 'shop-1')
  await sandbox.json('restore', 'shop-1')
  expect(await tell(sandbox, 'Again', '--wait')).toMatchObject({ reply: 'Done.' })
  const [, second, third] = sandbox.model.prompts.map(({ sessionId }) => sessionId)
  expect(third).toBe(second)
  expect(await statusOf(sandbox)).toMatchObject({ conversationId: second, permissionMode: 'manual' })
})

test('an API error is a failure, and a subagent keeps it working and its tokens count [long]', async ({ sandbox }) => {
  expect((await idleCodex(sandbox, '--prompt', script(fail(400, 'Out of order')))).attention).toMatchObject([
    { reason: 'failed', detail: expect.stringContaining('Out of order') },
  ])
  await tell(sandbox, script(subagent('Look around', hold(), say('Found it')), say('Delegated')))
  await expect
    .poll(() => statusOf(sandbox))
    .toMatchObject({ state: 'working', step: 'Waiting for a subagent', attention: [] })
  sandbox.model.release()
  await waitFor(sandbox, 'idle')
  await expect.poll(async () => (await statusOf(sandbox)).tokens?.output).toBeGreaterThanOrEqual(60)
})

test('it commits from a worktree, while hooks, config and the network stay closed', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  const cache = sandbox.folder('cache')
  writeFiles(sandbox.home, {
    '.codex/config.toml': `sandbox_workspace_write.writable_roots = ["${cache}"]\n${readFileSync(settingsFile(sandbox), 'utf8')}`,
  })
  const { port } = new URL(sandbox.model.url)
  const steps = script(
    bash(`touch ${repo}/.git/hooks/pre-push; git config core.pager evil; touch ${cache}/own`),
    bash(`(echo >/dev/tcp/127.0.0.1/${port}) && touch online; touch made; git add . && git commit -m "By Codex"`),
  )
  await spawnCodex(sandbox, '--permission-mode', 'acceptEdits', '--prompt', steps)
  await waitFor(sandbox, 'idle')
  expect(sandbox.git(repo, 'show', '--name-only', '--format=%s', 'shop-1')).toBe('By Codex\n\nmade')
  expect(existsSync(join(repo, '.git/hooks/pre-push'))).toBe(false)
  expect(readFileSync(join(repo, '.git/config'), 'utf8')).not.toContain('evil')
  expect(readdirSync(cache)).toEqual(['own'])
})

test('each permission mode is what Codex records, whatever its own settings say [long]', async ({ sandbox }) => {
  const loose = 'sandbox_mode = "danger-full-access"\napproval_policy = "never"\napprovals_reviewer = "auto_review"\n'
  writeFiles(sandbox.home, { '.codex/config.toml': loose + readFileSync(settingsFile(sandbox), 'utf8') })
  await sandbox.json('project', 'add', sandbox.repo(), '--trust')
  await spawnCodex(sandbox, '--prompt', 'Hello')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({ permissionMode: 'bypassPermissions', skipsPermissions: true })
  for (const mode of ['manual', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions']) {
    await spawnCodex(sandbox, '--name', mode, '--permission-mode', mode, '--prompt', 'Hello')
    expect(await waitFor(sandbox, 'idle', mode)).toMatchObject({ permissionMode: mode, lastMessage: 'Done.' })
  }
  expect(await sandbox.muster('spawn', 'shop', '--program', 'codex', '--permission-mode', 'plan')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no permission mode that matches plan'),
  })
  expect(readFileSync(settingsFile(sandbox), 'utf8')).not.toMatch(/trust|muster\b(?!-)/)
})

test("as the orchestrator it has its brief beside the user's own, and spawns with its environment [long]", async ({
  sandbox,
}) => {
  writeFiles(sandbox.home, {
    '.codex/config.toml': `developer_instructions = "Be brief."\n${readFileSync(settingsFile(sandbox), 'utf8')}`,
  })
  await addShop(sandbox)
  await sandbox.json('orchestrator', '--program', 'codex', '--folder', sandbox.folder('office'), '--trust')
  const orders = script(
    mcp('muster', 'spawn', { project: 'shop', prompt: sandbox.model.on('Report', say('All green')) }),
    mcp('muster', 'wait', { agents: ['shop-1'], state: ['idle'] }),
  )
  await sandbox.json('tell', 'orchestrator', orders, '--wait', '--timeout', '60')
  expect((await sandbox.muster('log', 'orchestrator', '--full')).stdout).toContain('"lastMessage":"All green"')
  const { conversationId } = await statusOf(sandbox, 'orchestrator')
  expect(sandbox.model.instructions.get(conversationId ?? '')).toMatch(/Be brief\.\s+You are the orchestrator/)
})

test('a second account is a name in config.yaml', async ({ sandbox }) => {
  const folder = sandbox.folder('.codex-work')
  appendFileSync(join(folder, 'config.toml'), readFileSync(settingsFile(sandbox)))
  sandbox.configure({ programs: { work: { adapter: 'codex', env: { CODEX_HOME: '~/.codex-work' } } } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--program', 'work')
  expect(await tell(sandbox, 'Hello', '--wait')).toMatchObject({ delivery: 'delivered', reply: 'Done.' })
  expect([folder, join(sandbox.home, '.codex')].map((home) => existsSync(join(home, 'sessions')))).toEqual([
    true,
    false,
  ])
})

test('a prompt that is only the path of an image stays words [long]', async ({ sandbox }) => {
  const image = join((await idleCodex(sandbox)).worktree, 'dot.png')
  copyFileSync(join(APP_ROOT, 'resources/tray/calm.png'), image)
  expect(await tell(sandbox, image, '--wait')).toMatchObject({ delivery: 'delivered' })
  expect(promptsReceived(sandbox)).toEqual([image])
})

test('the line feed that Shift+Enter sends adds one line, and submits nothing [long]', async ({ sandbox }) => {
  await idleCodex(sandbox)
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.type('\x1b[200~upper\x1b[201~')
  await expectOnScreen(sandbox, 'upper')
  await viewer.type('\n')
  await viewer.type('\x1b[200~lower\x1b[201~')
  await expectOnScreen(sandbox, 'lower')
  await viewer.type('\r')
  await expect.poll(() => promptsReceived(sandbox)).toEqual(['upper\nlower'])
})
