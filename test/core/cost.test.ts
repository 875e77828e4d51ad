import { calcPrice } from '@pydantic/genai-prices'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { costCsv } from '../../src/cli/cost-table'
import type { Fact, FactOf } from '../../src/core/attention/facts'
import { listPrice } from '../../src/core/cost/price'
import { totalUsd } from '../../src/core/cost/spending'
import { readStatusLine } from '../../src/core/programs/claude/status-line'
import { readTranscript } from '../../src/core/programs/codex/transcript'
import type { CostReport } from '../../src/shared/cost'
import type { InboxEntry } from '../../src/shared/inbox'
import { knowing } from '../support/facts'
import { test } from '../support/fixtures'
import { addShop, crash, expectOnScreen, promptsReceived, spawnOne, statusOf, tell, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ask, askToRun, bash, hold, script, subagent, tool } from '../support/scripted-model'

const tokens = { input: 100, output: 20, cacheRead: 1000, cacheWrite: 200 }
const usage = (id: string, at = 1, more = {}): FactOf<'usage'> => ({
  kind: 'usage',
  at,
  id,
  model: 'new',
  tokens,
  ...more,
})
const spent = (usd: number, at: number, conversation = 'a'): Fact => ({ kind: 'spent', at, conversation, usd })
const costOf = (...facts: Fact[]) => totalUsd(knowing(...facts).spending.shares, {})

const cost = (sandbox: Sandbox, ...flags: string[]) => sandbox.json<CostReport>('cost', ...flags)
const reasons = async (sandbox: Sandbox, name?: string) =>
  (await statusOf(sandbox, name)).attention.map(({ reason }) => reason)
const carriedOn = (sandbox: Sandbox) => promptsReceived(sandbox).filter((text) => text.includes('Carry on'))

/** Each scripted reply of Claude Code's default model, or of Codex's, then costs a dollar. */
function aDollarAReply(sandbox: Sandbox, config = {}) {
  const price = { input: 0, output: 50_000 }
  sandbox.configure({ prices: { 'claude-opus-5-6': price, scripted: price }, ...config })
}

test.for(['claude-opus-4-6', 'claude-sonnet-4-5', 'gpt-5.4', 'gemini-2.5-pro', 'deepseek-chat'])(
  'a request to %s costs what the price library says',
  (model) => {
    for (const at of [Date.UTC(2026, 1, 1, 3), Date.UTC(2026, 11, 1, 20)])
      for (const cacheRead of [1000, 300_000]) {
        const counts = { input_tokens: 300 + cacheRead, output_tokens: 20, cache_read_tokens: cacheRead }
        const writes = { cache_write_tokens: 200, cache_write_1h_tokens: 50 }
        const expected = calcPrice({ ...counts, ...writes }, model, { timestamp: new Date(at) })
        const fact = usage('a', at, { tokens: { ...tokens, cacheRead }, cacheWriteHour: 50 })
        expect(listPrice(expected?.model.prices ?? {}, fact)).toBeCloseTo(expected?.total_price ?? NaN, 9)
      }
  },
)

test('a message counts once, at its final usage, for the task that it was part of', () => {
  const early = usage('a', 5, { tokens: { ...tokens, output: 1 }, usd: 0.5 })
  const prompt = { kind: 'prompt', text: '', digest: '', command: false, interrupt: false } as const
  const task = (id: string, at: number): Fact => ({ ...prompt, id, at, reaction: { causes: [], task: id } })
  const { spending } = knowing(
    task('one', 1),
    task('two', 6),
    early,
    usage('a', 5, { usd: 1 }),
    usage('b', 7, { usd: 2 }),
    early,
  )
  expect(spending.tokens?.output).toBe(40)
  expect(spending.shares).toMatchObject([
    { task: 'one', usd: 1 },
    { task: 'two', usd: 2 },
  ])
})

test('a model with no list price costs what its program reports, and without that is unknown', () => {
  expect(costOf(spent(0, 0), usage('a'))).toBeNull()
  expect(costOf(spent(0, 0), usage('a'), usage('b', 1, { usd: 1 }), spent(3, 2))).toBe(3)
  // One message after the report, and one from before it that is read late.
  expect(costOf(spent(0, 0), usage('a'), spent(4, 2), usage('b'), usage('c', 3))).toBe(6)
  // A crash resets the total, and a fork begins with that of its source.
  expect(
    costOf(spent(0, 0), usage('a'), spent(2, 2), spent(0, 3), usage('b', 4), spent(2, 5), spent(2, 6, 'fork')),
  ).toBe(4)
})

test('what a program reports beyond the list prices counts, unless it came with the conversation', () => {
  const listed = [spent(0, 0), usage('a', 1, { usd: 1 })]
  expect(costOf(...listed, spent(3, 2), usage('b', 3, { usd: 1 }))).toBe(4)
  expect(costOf(...listed, spent(0.5, 2))).toBe(1)
  expect(costOf(spent(9, 0), usage('a', 1, { usd: 1 }), spent(10, 2))).toBe(1)
})

test('quota windows are read from Claude Code and Codex', () => {
  const expected = { kind: 'quota', windows: [{ minutes: 300, usedPercent: 12.5, resetsAt: 9000 }] }
  const line = { session_id: 'a', model: { id: 'a', display_name: 'A' }, cost: { total_cost_usd: 0 } }
  const rateLimits = { five_hour: { used_percentage: 12.5, resets_at: 9 } }
  expect(readStatusLine(JSON.stringify({ ...line, rate_limits: rateLimits }), 1)[0]).toMatchObject(expected)
  const limits = { primary: { used_percent: 12.5, window_minutes: 300, resets_at: 9 }, secondary: null }
  const record = { type: 'event_msg', payload: { type: 'token_count', rate_limits: limits } }
  expect(readTranscript(Buffer.from(JSON.stringify(record)), 1)).toMatchObject([expected])
})

test('a CSV cell is never a formula, and an unknown cost is empty', () => {
  const row = { name: '=1+1', detail: '\t@a,"b"', usd: null, knownUsd: 0, isEstimate: false, tokens }
  expect(costCsv({ by: 'task', rows: [row] } as CostReport).split('\n')[1]).toBe(
    `"'=1+1","'@a,""b""",,false,100,20,1000,200`,
  )
})

test("the cost is Claude Code's own, with subagents, and outlives the agent", async ({ sandbox }) => {
  const statusLine = { type: 'command', command: `tee -a ~/inputs | grep -o 'Opus 5' | sed 's/^/mine: /' # it's mine` }
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ statusLine }) })
  await addShop(sandbox)
  const { worktree } = await spawnOne(sandbox, '--prompt', script(subagent('Look around', bash('ls'), hold())))
  await sandbox.model.held()
  await expect
    .poll(async () => (await statusOf(sandbox)).subagents)
    .toMatchObject([{ type: 'general-purpose', state: 'working' }])
  await expect.poll(async () => (await statusOf(sandbox)).tokens?.output).toBe(60)
  expect((await sandbox.muster('status')).stdout).toMatch(/└ +working .*general-purpose: Look around/)
  sandbox.model.release()
  await waitFor(sandbox, 'idle')
  await expectOnScreen(sandbox, 'mine: Opus 5')
  const reported = () =>
    Number([...readFileSync(join(sandbox.home, 'inputs'), 'utf8').matchAll(/total_cost_usd":([\d.]+)/g)].at(-1)?.[1])
  // Five replies, and the request for a title, which no transcript holds.
  await expect.poll(reported).toBeCloseTo(0.012, 6)
  await expect
    .poll(() => statusOf(sandbox))
    .toMatchObject({
      costUsd: 0.012,
      tokens: { output: 100 },
      subagents: [{ state: 'done', costUsd: 0.0048 }],
    })

  sandbox.commit(worktree, { 'a.txt': 'a' })
  await sandbox.json('land', 'shop-1')
  const before = await cost(sandbox, '--by', 'subagent')
  expect(before).toMatchObject({
    rows: [{ name: 'shop-1', detail: 'general-purpose: Look around', tokens: { output: 40 } }],
    merged: { count: 1, usd: 0.012, targetUsd: 5 },
  })
  await sandbox.json('kill', 'shop-1')
  expect(await cost(sandbox, '--by', 'subagent')).toEqual(before)
  await sandbox.muster('stop')
  rmSync(join(sandbox.musterHome, 'costs.jsonl'))
  expect((await sandbox.muster('cost')).stdout).toMatch(
    /shop-1 +\$0\.01 +500 +100 +5000 +1000[^]*within the \$5\.00 target/,
  )
  await sandbox.json('restore', 'shop-1')
  expect((await cost(sandbox)).total).toEqual(before.total)
})

test('a listed model costs what Claude Code says, and one that nobody knows is unknown [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--model', 'claude-opus-4-6', '--prompt', script(hold()))
  await spawnOne(sandbox, '--model', 'mystery', '--prompt', 'Hello', '--budget', '5')
  // The request for a title then comes before the last report, and is counted with the reply.
  await expect.poll(async () => (await statusOf(sandbox)).summary).toBe('Scripted conversation')
  sandbox.model.release()
  await expect.poll(async () => (await statusOf(sandbox)).costUsd).toBe(0.0055)
  await expect
    .poll(async () => (await statusOf(sandbox, 'shop-2')).attention[0]?.detail)
    .toContain('mystery has no price')
  expect((await cost(sandbox)).total).toMatchObject({ usd: null, knownUsd: 0.0055 })
  await sandbox.json('config', 'set', 'prices.mystery', '{ input: 1, output: 5, cacheRead: 0.1 }')
  expect((await statusOf(sandbox, 'shop-2')).costUsd).toBe(0.0005)
  expect((await sandbox.muster('spawn', 'shop', '--budget', '1', '--', 'cat')).stderr).toContain('cannot be measured')
})

test('a dialog that holds back the report of a cost is no cause for a warning [long]', async ({ sandbox }) => {
  await addShop(sandbox)
  const spawn = (prompt: string) => spawnOne(sandbox, '--model', 'mystery', '--budget', '5', '--prompt', prompt)
  const reasons = async (name: string) => (await statusOf(sandbox, name)).attention.map(({ reason }) => reason)
  await spawn(script(ask('Which?', ['This', 'That'])))
  await expect.poll(() => reasons('shop-1')).toEqual(['question'])
  await spawn('Hello')
  await expect.poll(() => reasons('shop-2')).toContain('budget')
  expect(await reasons('shop-1')).toEqual(['question'])
})

test.for(['claude', 'codex'])(
  'a budget warns, interrupts %s and holds across a crash until it is raised',
  async (program, { sandbox }) => {
    aDollarAReply(sandbox)
    await addShop(sandbox)
    await spawnOne(
      sandbox,
      '--program',
      program,
      '--budget',
      '1.2',
      '--prompt',
      script(bash('ls'), hold('one'), bash('ls'), hold('two')),
    )
    await expect
      .poll(async () => (await statusOf(sandbox)).attention)
      .toMatchObject([{ reason: 'budget', detail: '83% of its budget of $1.20 is used' }])
    sandbox.model.release('one')
    expect(await waitFor(sandbox, 'idle')).toMatchObject({
      attention: [{ reason: 'over-budget' }],
      overBudget: { scope: 'agent', raiseTo: 3 },
    })

    await crash(sandbox, 'core')
    const asAgent = (...args: string[]) => sandbox.musterWith({ env: { MUSTER_AGENT: 'other' } }, ...args)
    expect((await asAgent('tell', 'shop-1', 'From a peer')).stdout).toContain('queued (its budget of $1.20 is used up')
    expect((await asAgent('raise', 'shop-1')).stderr).toContain('Only the user')
    expect(await reasons(sandbox)).toEqual(['over-budget'])
    expect(promptsReceived(sandbox)).toHaveLength(1)

    expect(await sandbox.json('raise', 'shop-1', '--to', '20')).toMatchObject([{ budgetUsd: 20, overBudget: null }])
    await waitFor(sandbox, 'idle')
    expect(promptsReceived(sandbox).slice(1)).toEqual([
      expect.stringContaining('From a peer'),
      expect.stringContaining('Carry on'),
    ])
  },
)

test('subagents and teammates are shown with the task list, and stopped at the budget [long]', async ({ sandbox }) => {
  Object.assign(sandbox.env, { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1', CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' })
  writeFiles(sandbox.home, { '.claude/settings.json': JSON.stringify({ teammateMode: 'in-process' }) })
  aDollarAReply(sandbox)
  await addShop(sandbox)
  const mate = tool('Agent', {
    name: 'tester',
    description: 'Test',
    subagent_type: 'general-purpose',
    prompt: script(bash('ls'), hold('mate')),
  })
  await spawnOne(
    sandbox,
    '--prompt',
    script(tool('TaskCreate', { subject: 'Read', description: 'All' }), subagent('Look', bash('ls'), hold()), mate),
  )
  await expect
    .poll(() => statusOf(sandbox))
    .toMatchObject({
      costUsd: 6,
      todos: [{ subject: 'Read', status: 'pending' }],
      subagents: [
        { type: 'general-purpose', team: null, state: 'working', costUsd: 1 },
        { type: 'tester', team: expect.any(String) as string, state: 'working', costUsd: 1 },
      ],
    })
  await sandbox.json('config', 'set', 'budgets.agent', '5')
  const { subagents, attention } = await waitFor(sandbox, 'idle')
  expect(subagents.map(({ state }) => state)).not.toContain('working')
  expect(attention[0]?.reason).toBe('over-budget')
})

test("a dialog is left alone, the user's prompt goes through, and the day's budget stops a manager's spawn [long]", async ({
  sandbox,
}) => {
  aDollarAReply(sandbox, { budgets: { day: 2 } })
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(askToRun('touch a'), hold()))
  await waitFor(sandbox, 'blocked')
  await expect.poll(async () => (await statusOf(sandbox)).costUsd).toBe(1)
  await spawnOne(sandbox, '--prompt', script(bash('ls'), hold()))
  await waitFor(sandbox, 'idle', 'shop-2')
  expect(await statusOf(sandbox)).toMatchObject({ state: 'blocked', overBudget: { scope: 'day' } })
  await sandbox.json('answer', 'shop-1', 'allow')
  await waitFor(sandbox, 'idle')
  expect(await sandbox.json<InboxEntry[]>('inbox')).toMatchObject([{ reason: 'over-budget', agents: [{}, {}] }])
  expect(await tell(sandbox, 'Where are you?', '--wait')).toMatchObject({ reply: 'Done.' })

  const manager = await connectMcp(sandbox)
  expect((await manager.call('spawn', { project: 'shop' })).text).toContain("today's budget of $2.00 is used up")
  await manager.close()
  await sandbox.json('raise', 'shop-2', '--to', '50')
  await waitFor(sandbox, 'idle', 'shop-2')
  expect(carriedOn(sandbox)).toHaveLength(1)
  expect((await cost(sandbox)).budgets).toMatchObject([{ name: 'Today', usd: 50 }])
})

test('subagents that spend on behind a dialog end with their agent, which wakes when the budget is lifted [long]', async ({
  sandbox,
}) => {
  aDollarAReply(sandbox)
  await addShop(sandbox)
  const look = subagent('Look', hold('look'), bash('ls'), bash('ls'), hold())
  const { worktree } = await spawnOne(sandbox, '--prompt', script(look, askToRun('touch a')))
  await waitFor(sandbox, 'blocked')
  await expect.poll(async () => (await statusOf(sandbox)).costUsd).toBe(2)
  await sandbox.json('config', 'set', 'budgets.project', '2')
  sandbox.model.release('look')
  await waitFor(sandbox, 'asleep')
  expect(await sandbox.json('inbox')).toMatchObject([{ detail: "shop's budget of $2.00 is used up" }])
  await sandbox.json('config', 'set', 'budgets.project', '20')
  await expect.poll(() => carriedOn(sandbox)).toHaveLength(1)
  expect(existsSync(join(worktree, 'a'))).toBe(false)
})

test("a role's maxTurns acts like a budget, for each prompt", async ({ sandbox }) => {
  writeFiles(sandbox.home, { '.claude/agents/brief.md': '---\nname: brief\nmaxTurns: 2\n---\nBe brief.\n' })
  await addShop(sandbox)
  await spawnOne(sandbox, '--role', 'brief', '--prompt', script(bash('ls'), bash('ls'), hold()))
  expect(await waitFor(sandbox, 'idle')).toMatchObject({
    attention: [{ reason: 'over-budget' }],
    overBudget: { scope: 'turns' },
  })
  await sandbox.json('raise', 'shop-1')
  await waitFor(sandbox, 'idle')
  expect(carriedOn(sandbox)).toHaveLength(1)
  expect(await tell(sandbox, script(bash('ls')), '--wait')).toMatchObject({ reply: 'Done.' })
  expect(await reasons(sandbox)).toEqual(['finished'])
})
