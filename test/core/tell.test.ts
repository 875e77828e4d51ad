import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import type { Receipt } from '../../src/shared/agent'
import { test } from '../support/fixtures'
import {
  addShop,
  crash,
  expectOnScreen,
  losePrompt,
  peek,
  promptsReceived,
  spawnOne,
  spawnScript,
  statusOf,
  tell,
  waitFor,
} from '../support/fleet'
import type { Sandbox } from '../support/sandbox'
import { bash, fail, hold, say, script, stream } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

async function idleClaude(sandbox: Sandbox) {
  await addShop(sandbox, { files: { 'README.md': 'Read me', 'logo.png': 'not an image' } })
  await spawnOne(sandbox)
  return waitFor(sandbox, 'idle')
}

test('text arrives whole, and as words [long]', async ({ sandbox }) => {
  const { worktree } = await idleClaude(sandbox)
  const lines = Array.from({ length: 1500 }, (_, line) => (line % 7 ? `  line ${line} ${'x'.repeat(60)}` : '')).join(
    '\n',
  )
  const texts = [
    `#*{}$ "double" 'single' \`tick\` $(touch x)`,
    '日本語 한국어 می‌خواهم 👨‍👩‍👧',
    '!touch x',
    '/clear',
    '  /help me'.trim(),
    'exit',
    ':q',
    '?',
    '-v',
    'ends in \\',
    'read @READ',
    'smile :smi',
    `${worktree}/logo.png`,
    `see\n${worktree}/logo.png\nabove`,
    `Many:${lines}.`,
    `${'word '.repeat(20_000)}.`,
  ]
  for (const text of texts) {
    const { stdout } = await sandbox.musterWith({ input: text }, 'tell', 'shop-1', '-', '--wait', '--json')
    expect(JSON.parse(stdout), text.slice(0, 40)).toMatchObject({
      agent: 'shop-1',
      delivery: 'delivered',
      reply: 'Done.',
    })
  }
  expect(promptsReceived(sandbox)).toEqual(texts)
  expect(existsSync(join(worktree, 'x'))).toBe(false)
})

test('control characters are made visible, and an Enter that the program swallows is repaired [long]', async ({
  sandbox,
}) => {
  await idleClaude(sandbox)
  expect(await tell(sandbox, 'a\x1b[201~\r\n!touch x\x03', '--wait')).toMatchObject({ delivery: 'delivered' })
  // Claude Code removes such a mark, and then wants another Enter.
  expect(await tell(sandbox, 'left\u200fright', '--wait')).toMatchObject({ delivery: 'delivered' })
  const disguised = ['\u200b/exit', '\u200bexit', '\u200b!touch x', '- a list', 'a <pasted_content id="ab"> tag']
  for (const text of disguised)
    expect(await sandbox.json('tell', 'shop-1', text, '--wait')).toMatchObject({ reply: 'Done.' })
  expect(promptsReceived(sandbox).slice(0, -1)).toEqual([
    'a␛[201~\n!touch x␃',
    'leftright',
    '/exit',
    'exit',
    '!touch x',
    '- a list',
  ])
})

test('prompts wait for the end of a turn, keep their order, and can be edited or withdrawn', async ({ sandbox }) => {
  await addShop(sandbox)
  const first = script(hold())
  await spawnOne(sandbox, '--prompt', first)
  const receipts = [await tell(sandbox, 'one'), await tell(sandbox, 'two'), await tell(sandbox, 'three')]
  expect(receipts.map(({ delivery }) => delivery)).toEqual(['queued', 'queued', 'queued'])
  await sandbox.json('prompt', 'edit', 'shop-1', receipts[0]?.id ?? '', 'uno')
  await sandbox.json('prompt', 'withdraw', 'shop-1', receipts[1]?.id ?? '')
  await crash(sandbox, 'core')
  expect((await statusOf(sandbox)).prompts).toMatchObject([{ text: 'uno' }, { text: 'three' }])
  sandbox.model.release()
  expect((await waitFor(sandbox, 'idle')).prompts).toEqual([])
  expect(promptsReceived(sandbox)).toEqual([first, 'uno', 'three'])
  expect((await sandbox.muster('prompt', 'edit', 'shop-1', receipts[0]?.id ?? '', 'late')).status).toBe(1)
})

test('a prompt told to a blocked agent waits for the dialog, even one that interrupts', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--prompt', script(bash('touch marker')))
  await waitFor(sandbox, 'blocked')
  expect(await tell(sandbox, '1', '--interrupt')).toMatchObject({ delivery: 'queued', detail: 'it is blocked' })
  expect((await sandbox.muster('wait', 'shop-1', '--state', 'idle,working', '--timeout', '1.5')).status).toBe(1)
  await sandbox.json('answer', 'shop-1', 'deny')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox).slice(1)).toEqual(['1'])
  expect(existsSync(join(worktree, 'marker'))).toBe(false)
})

for (const [when, steps] of Object.entries({
  'in mid-stream': [stream('on and on\n\n'.repeat(900), 20)],
  'before any output': [hold()],
})) {
  test(`--interrupt ends a turn ${when}`, async ({ sandbox }) => {
    await addShop(sandbox)
    await spawnOne(sandbox, '--prompt', sandbox.model.on('Ramble', ...steps))
    await (when === 'in mid-stream' ? expectOnScreen(sandbox, 'on and on') : sandbox.model.held())
    expect(await tell(sandbox, sandbox.model.on('Stop that', say('Stopped')), '--interrupt', '--wait')).toMatchObject({
      delivery: 'delivered',
      reply: 'Stopped',
    })
    expect(promptsReceived(sandbox)).toEqual(['Ramble', 'Stop that'])
  })
}

test('a draft is never joined, erased or sent, and calls the user when it is in the way', async ({ sandbox }) => {
  await idleClaude(sandbox)
  const viewer = await openViewer(sandbox, 'shop-1')
  await viewer.type('half a thought')
  expect(await tell(sandbox, 'scripted')).toMatchObject({ delivery: 'queued' })
  await expect
    .poll(async () => (await statusOf(sandbox)).attention)
    .toMatchObject([{ reason: 'unsent', detail: expect.stringContaining('half a thought') }])
  expect(promptsReceived(sandbox)).toEqual([])
  await viewer.type('\r')
  expect((await waitFor(sandbox, 'idle')).attention).toMatchObject([{ reason: 'finished' }])
  expect(promptsReceived(sandbox)).toEqual(['half a thought', 'scripted'])
})

test('a draft that a stalled program has yet to show is not joined [long]', async ({ sandbox }) => {
  const { pid } = await idleClaude(sandbox)
  const viewer = await openViewer(sandbox, 'shop-1')
  await tell(sandbox, 'first', '--wait')
  process.kill(pid ?? NaN, 'SIGSTOP')
  await viewer.type('half a thought')
  await tell(sandbox, 'scripted')
  await sleep(1500)
  process.kill(pid ?? NaN, 'SIGCONT')
  await expectOnScreen(sandbox, 'half a thought')
  await viewer.type('\r')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox)).toEqual(['first', 'half a thought', 'scripted'])
})

test('stray output over the input box is cleared away, also when no prompt waits', async ({ sandbox }) => {
  const { pid } = await idleClaude(sandbox)
  const viewer = await openViewer(sandbox, 'shop-1')
  writeFileSync(`/proc/${pid}/fd/2`, 'a stray warning')
  await expect.poll(() => JSON.stringify(viewer.frames)).toContain('a stray warning')
  await expect.poll(() => peek(sandbox)).not.toContain('a stray warning')
})

test('nothing is typed into shell mode or an open menu', async ({ sandbox }) => {
  await idleClaude(sandbox)
  await sandbox.json('keys', 'shop-1', '!')
  await expectOnScreen(sandbox, 'shell mode')
  await tell(sandbox, 'touch x')
  await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'unsent' }])
  await sandbox.json('keys', 'shop-1', 'backspace', ...'/model'.split(''), 'Enter')
  await waitFor(sandbox, 'blocked')
  expect((await sandbox.muster('wait', 'shop-1', '--state', 'idle,working', '--timeout', '1.5')).status).toBe(1)
  await sandbox.json('keys', 'shop-1', 'esc')
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox)).toEqual(['touch x'])
  expect((await sandbox.muster('keys', 'shop-1', 'entr')).status).toBe(2)
})

test('a slash command has its own form, which only the user may use', async ({ sandbox }) => {
  const { conversationId } = await idleClaude(sandbox)
  const asAgent = { env: { MUSTER_AGENT: 'shop-1' } }
  expect((await sandbox.musterWith(asAgent, 'tell', 'shop-1', '--command', '/clear')).status).toBe(1)
  await sandbox.musterWith(asAgent, 'tell', 'shop-1', 'Hello')
  await waitFor(sandbox, 'idle')
  expect(await tell(sandbox, '/compact', '--command')).toMatchObject({
    delivery: expect.stringMatching(/delivered|unconfirmed/),
  })
  await expectOnScreen(sandbox, 'Compacted')
  await tell(sandbox, '/clear', '--command')
  await expect.poll(async () => (await statusOf(sandbox)).conversationId).not.toBe(conversationId)
  expect(promptsReceived(sandbox)).toEqual(['From the agent shop-1: Hello'])
})

test("a sleeping agent holds a prompt, and wakes only for the user's", async ({ sandbox }) => {
  await idleClaude(sandbox)
  await tell(sandbox, 'Before', '--wait')
  await spawnScript(sandbox)
  await sandbox.muster('stop')
  expect(await sandbox.muster('broadcast', 'Anyone?', '--json')).toMatchObject({
    stdout: '[]\n',
    stderr: expect.stringContaining('Skipped shop-1, which is asleep'),
  })
  await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-2' } }, 'tell', 'shop-1', 'Psst')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'asleep', prompts: [{ delivery: 'queued' }] })
  expect(await tell(sandbox, 'Wake up', '--wait')).toMatchObject({ delivery: 'delivered', reply: 'Done.' })
  expect(promptsReceived(sandbox)).toEqual(['Before', 'From the agent shop-2: Psst', 'Wake up'])
  expect(new Set(sandbox.model.prompts.map(({ sessionId }) => sessionId)).size).toBe(1)
})

test('each prompt arrives once though the core is killed around its typing [long]', async ({ sandbox }) => {
  await idleClaude(sandbox)
  const texts = Array.from({ length: 12 }, (_, index) => `Prompt ${index}`)
  for (const [index, text] of texts.entries()) {
    const telling = tell(sandbox, text)
    await sleep(20 + index * 8)
    await crash(sandbox, 'core')
    expect((await telling).delivery).toMatch(/delivered|queued/)
    await waitFor(sandbox, 'idle')
  }
  expect(promptsReceived(sandbox)).toEqual(texts)
})

test('a prompt in doubt is unconfirmed, calls the user and is not sent again', async ({ sandbox }) => {
  const { pid } = await idleClaude(sandbox)
  expect(await losePrompt(sandbox, pid, 'Lost')).toMatchObject({ delivery: 'unconfirmed' })
  expect(await sandbox.muster('tell', 'shop-1', 'Hello?')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('has exited'),
  })
  await sandbox.json('resume', 'shop-1')
  expect(await waitFor(sandbox, 'idle')).toMatchObject({
    attention: [{ reason: 'unconfirmed' }],
    prompts: [{ text: 'Lost', delivery: 'unconfirmed' }],
  })
  expect(promptsReceived(sandbox)).toEqual([])
})

test('a plain command gets its prompts typed, unconfirmed, and never onto a line that the user began', async ({
  sandbox,
}) => {
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--prompt', 'first', '--', 'sh', '-c', 'sleep 1; echo ready; cat >got')
  const got = () => (existsSync(join(worktree, 'got')) ? readFileSync(join(worktree, 'got'), 'utf8') : '')
  await expect.poll(got).toBe('first\n')
  expect(await tell(sandbox, 'two\nlines')).toMatchObject({ delivery: 'unconfirmed' })
  expect(await sandbox.muster('tell', 'shop-1', 'x'.repeat(5000))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('would cut a line'),
  })
  await sandbox.json('keys', 'shop-1', 'h', 'i')
  expect(await tell(sandbox, 'last')).toMatchObject({ delivery: 'queued' })
  await sandbox.json('keys', 'shop-1', 'enter')
  await expect.poll(got).toBe('first\ntwo\nlines\nhi\nlast\n')
})

test('broadcast picks by project, state or name, returns replies, and leaves shells alone', async ({ sandbox }) => {
  await idleClaude(sandbox)
  await spawnOne(sandbox)
  await waitFor(sandbox, 'idle', 'shop-2')
  await sandbox.json('project', 'add', sandbox.repo('blog'))
  await sandbox.json('spawn', 'blog', '--', 'cat')
  await sandbox.json('shell', 'shop-1')
  const broadcast = (...args: string[]) => sandbox.json<Receipt[]>('broadcast', ...args)
  expect(await broadcast(script(say('Here')), '--project', 'shop', '--wait')).toMatchObject([
    { agent: 'shop-1', delivery: 'delivered', reply: 'Here' },
    { agent: 'shop-2', delivery: 'delivered', reply: 'Here' },
  ])
  expect(await broadcast('by state', '--state', 'unknown')).toMatchObject([
    { agent: 'blog-1', delivery: 'unconfirmed' },
  ])
  expect(await broadcast('by name', '--agents', 'shop-2,blog-1')).toMatchObject([
    { agent: 'shop-2' },
    { agent: 'blog-1' },
  ])
  expect(await broadcast('touch typed')).toHaveLength(3)
  await sandbox.json('wait', 'shop-1', 'shop-2', '--state', 'idle')
  expect(await peek(sandbox, 'blog-1')).toContain('by state')
  expect(existsSync(join(sandbox.musterHome, 'worktrees/shop-1/typed'))).toBe(false)
})

test('a wait that ends with no reply fails, and says why [long]', async ({ sandbox }) => {
  await idleClaude(sandbox)
  const waitOn = (text: string) => sandbox.muster('tell', 'shop-1', text, '--wait')
  expect(await waitOn(script(fail(500, 'Out of order')))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Out of order'),
  })
  const waiting = waitOn(script(hold()))
  await sandbox.model.held()
  const { id } = await tell(sandbox, '/compact', '--command')
  expect((await sandbox.muster('prompt', 'edit', 'shop-1', id, '!touch x')).status).toBe(2)
  await sandbox.json('kill', 'shop-1')
  expect(await waiting).toMatchObject({ status: 1, stderr: expect.stringContaining('did not reply') })
})

test('--interrupt keeps a message that the user has queued in the terminal [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', sandbox.model.on('Ramble', stream('on and on\n\n'.repeat(3000), 20)))
  await expectOnScreen(sandbox, 'on and on')
  await (await openViewer(sandbox, 'shop-1')).submit('Mine')
  await expectOnScreen(sandbox, 'queued message')
  expect(await tell(sandbox, 'Urgent', '--interrupt', '--wait', '--timeout', '30')).toMatchObject({ reply: 'Done.' })
  expect(promptsReceived(sandbox)).toEqual(['Ramble', 'Mine', 'Urgent'])
})

test('the same words told again and again each arrive, through an error and a compaction [long]', async ({
  sandbox,
}) => {
  await idleClaude(sandbox)
  await tell(sandbox, sandbox.model.on('Break', fail(500)))
  for (const text of ['Again', 'Again', '/compact', 'Again'])
    await tell(sandbox, text, ...(text === 'Again' ? [] : ['--command']))
  await waitFor(sandbox, 'idle')
  expect(promptsReceived(sandbox)).toEqual(['Break', 'Again', 'Again', 'Again'])
})
