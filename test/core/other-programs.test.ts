import { existsSync, readFileSync } from 'node:fs'
import { open, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import { bracketed } from '../../src/core/prompts/text'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ask, fail, script } from '../support/scripted-model'

const expectUnsent = (sandbox: Sandbox) =>
  expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'unsent' }])

test('the trust dialog of Gemini CLI, which its title calls ready, takes no Enter [long]', async ({ sandbox }) => {
  await sandbox.json('project', 'add', sandbox.repo())
  await spawnOne(sandbox, '--program', 'gemini')
  await tell(sandbox, 'Hello')
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ detail: expect.stringContaining('trust') }])
  expect((await sandbox.muster('wait', 'shop-1', '--state', 'idle,working', '--timeout', '2')).status).toBe(1)
  // On a busy machine its input box shows first, and the paste is then taken back.
  await expect.poll(async () => (await statusOf(sandbox)).prompts).toMatchObject([{ delivery: 'queued' }])
  expect(existsSync(join(sandbox.home, '.gemini/trustedFolders.json'))).toBe(false)
})

test('Gemini CLI without an account asks for a login [long]', async ({ sandbox }) => {
  const file = '.gemini/settings.json'
  const settings = JSON.parse(readFileSync(join(sandbox.home, file), 'utf8')) as object
  writeFiles(sandbox.home, { [file]: JSON.stringify({ ...settings, security: {} }) })
  await addShop(sandbox)
  const env = { GEMINI_API_KEY: '', GOOGLE_GEMINI_BASE_URL: '' }
  await sandbox.musterWith({ env }, 'spawn', 'shop', '--program', 'gemini')
  await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'login' }])
})

test('a resumed Gemini CLI shows its input box early, but takes a prompt only with its conversation [long]', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--program', 'gemini', '--prompt', 'Before')
  await waitFor(sandbox, 'idle')
  await sandbox.muster('stop')
  // Its start-up stalls for as long as this pipe is open.
  const memory = join(sandbox.home, '.gemini/GEMINI.md')
  await sandbox.run('mkfifo', [memory])
  const told = tell(sandbox, 'After', '--wait')
  const pipe = await open(memory, 'w')
  await expectOnScreen(sandbox, 'Type your message')
  const early = await sandbox.muster('wait', 'shop-1', '--state', 'idle,working', '--timeout', '2')
  const { state } = await statusOf(sandbox)
  await rm(memory)
  await pipe.close()
  expect(await told).toMatchObject({ delivery: 'delivered', reply: 'Done.' })
  expect([early.status, state]).toEqual([1, 'starting'])
  expect((await sandbox.muster('log', 'shop-1')).stdout).toMatch(/❯ Before.*❯ After/s)
})

test.for(['gemini', 'opencode'])(
  '%s: an API error fails, and shell mode takes no prompt [long]',
  async (name, { sandbox }) => {
    await addShop(sandbox)
    const { worktree } = await spawnOne(sandbox, '--program', name, '--prompt', script(fail(400, 'Out of order')))
    expect((await waitFor(sandbox, 'idle')).attention).toMatchObject([
      { reason: 'failed', detail: expect.stringContaining('Out of order') },
    ])
    await sandbox.json('seen', 'shop-1')
    await sandbox.json('keys', 'shop-1', '!')
    await expectOnScreen(sandbox, 'shell mode')
    await tell(sandbox, 'touch x')
    await expectUnsent(sandbox)
    await sandbox.json('keys', 'shop-1', 'esc')
    await waitFor(sandbox, 'idle')
    expect(promptsReceived(sandbox).at(-1)).toBe('touch x')
    expect(existsSync(join(worktree, 'x'))).toBe(false)
  },
)

test("OpenCode's question takes an option, and its palette no prompt [long]", async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--program', 'opencode', '--prompt', script(ask('Which colour?', ['Red', 'Blue'])))
  expect((await waitFor(sandbox, 'blocked')).attention).toMatchObject([{ detail: 'Which colour? (Red · Blue)' }])
  await sandbox.json('answer', 'shop-1', 'blue')
  await waitFor(sandbox, 'idle')
  await sandbox.json('seen', 'shop-1')
  await sandbox.json('keys', 'shop-1', 'ctrl-p')
  await expectOnScreen(sandbox, 'Switch session')
  await tell(sandbox, 'Next')
  await expectUnsent(sandbox)
  await sandbox.json('keys', 'shop-1', 'esc')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox).at(-1)).toBe('Next')
})

test("a plain command's menu holds a prompt back", async ({ sandbox }) => {
  await addShop(sandbox)
  const asks = String.raw`printf '> 1. Yes\n  2. No\n'; read -r choice; printf '\033[2J'; echo "$choice" >got; cat >>got`
  const { worktree } = await spawnOne(sandbox, '--prompt', 'first', '--', 'sh', '-c', asks)
  await expectUnsent(sandbox)
  await sandbox.json('keys', 'shop-1', '2', 'enter')
  await expect.poll(() => readFileSync(join(worktree, 'got'), 'utf8')).toBe('2\nfirst\n')
})

test("a wrapper around Claude Code gets Claude Code's adapter [long]", async ({ sandbox }) => {
  const folder = sandbox.folder('.claude-work', { '.claude.json': '{"hasCompletedOnboarding":true}' })
  const wrapper = { command: 'env', args: ['claude'], env: { CLAUDE_CONFIG_DIR: folder } }
  sandbox.configure({ programs: { work: { adapter: 'claude', ...wrapper } } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--program', 'work')
  expect(await tell(sandbox, 'Hello', '--wait')).toMatchObject({ delivery: 'delivered', reply: 'Done.' })
  expect(existsSync(join(folder, 'projects'))).toBe(true)
})

test('a window title that spins adds nothing to the facts', async ({ sandbox }) => {
  const spins = String.raw`for i in $(seq 500); do printf '\033]0;✦ step %s\007' $i; done; printf '\033]0;◇ Ready\007'; cat`
  sandbox.configure({ programs: { spinner: { adapter: 'gemini', command: 'sh', args: ['-c', spins] } } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--program', 'spinner')
  await waitFor(sandbox, 'idle')
  expect(readFileSync(join(sandbox.musterHome, 'agents/shop-1/facts.jsonl'), 'utf8').split('\n').length).toBeLessThan(
    10,
  )
})

test('a prompt that a menu swallows gets no Enter, and is typed again afterwards', async ({ sandbox }) => {
  // Stands in for a Codex whose menu opens just as the paste comes. It notes all that it is sent.
  const program = String.raw`
    const box = '\x1b[2J\x1b[H\x1b[?25h› '
    let pastes = 0
    process.stdin.setRawMode(true).on('data', (keys) => {
      require('node:fs').appendFileSync('got', keys)
      if (keys.includes('Hello')) process.stdout.write(pastes++ ? 'Hello' : '\x1b[?25l\r› 1. Yes\r\n  2. No')
      if (keys.includes('2') && keys.length === 1) process.stdout.write(box)
    })
    process.stdout.write(box + '\x1b]7501;state=idle\x07')`
  sandbox.configure({ programs: { late: { adapter: 'codex', command: 'node', args: ['-e', program, '--'] } } })
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--program', 'late')
  await waitFor(sandbox, 'idle')
  expect(await tell(sandbox, 'Hello')).toMatchObject({ delivery: 'queued', detail: 'it is blocked' })
  await sandbox.json('keys', 'shop-1', '2')
  const paste = bracketed('Hello ')
  await expect.poll(() => readFileSync(join(worktree, 'got'), 'utf8')).toBe(`${paste}2${paste}\r`)
})
