import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { CoreClient } from '../../src/shared/node/core-client'
import { test } from '../support/fixtures'
import { addShop, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import type { Sandbox } from '../support/sandbox'
import { bash, mcp, say, script, tool, write } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

async function mcpClient(...args: Parameters<typeof connectMcp>) {
  const client = await connectMcp(...args)
  onTestFinished(client.close)
  return client
}

async function startOrchestrator(sandbox: Sandbox) {
  const folder = sandbox.folder('office', { 'CLAUDE.md': 'Be brief.' })
  await sandbox.json('orchestrator', '--folder', folder, '--trust', '--model', 'opus', '--permission-mode', 'manual')
  expect(await waitFor(sandbox, 'idle', 'orchestrator')).toMatchObject({
    duty: 'orchestrator',
    project: null,
    worktree: folder,
    model: 'opus',
  })
}

const log = async (sandbox: Sandbox) => (await sandbox.muster('log', 'orchestrator', '--full')).stdout

test('a real orchestrator spawns, tells, waits for, reads and focuses an agent', async ({ sandbox }) => {
  await addShop(sandbox)
  await startOrchestrator(sandbox)
  const focused: string[] = []
  const events = { board() {}, stopped() {}, focus: (agent: string) => void focused.push(agent) }
  const window = new CoreClient({
    home: sandbox.musterHome,
    startCore() {},
    subscribe: { window: true, events, onLost() {} },
  })
  onTestFinished(() => window.close())
  const orders = sandbox.model.on(
    'Get issue 7 done',
    mcp('muster', 'spawn', {
      project: 'shop',
      issue: '#7',
      prompt: sandbox.model.on('Fix the cart', mcp('muster', 'update', { pr: '1121' })),
    }),
    mcp('muster', 'spawn', { project: 'shop', issue: '7' }),
    mcp('muster', 'tell', { agent: 'shop-1', text: sandbox.model.on('Then report', say('All green')) }),
    mcp('muster', 'wait', { agents: ['shop-1'], state: ['idle'] }),
    tool('Read', { file_path: join(sandbox.musterHome, 'worktrees/shop-1/README.md') }),
    mcp('muster', 'open', { agent: '#1121' }),
    say('It is done.'),
  )
  expect(await sandbox.json('tell', 'orchestrator', orders, '--wait', '--timeout', '60')).toMatchObject({
    reply: 'It is done.',
  })
  expect(await log(sandbox)).toMatch(/Skipped issue 7, which shop-1 has.*"lastMessage":"All green".*# shop/s)
  expect(focused).toEqual(['shop-1'])
  expect(await statusOf(sandbox)).toMatchObject({ issue: '7', pr: { number: 1121 }, model: null })
  expect((await sandbox.muster('broadcast', 'Hello')).stderr).toContain('Skipped orchestrator')
})

test("a wait gives way to the user's next prompt, told or typed", async ({ sandbox }) => {
  await addShop(sandbox)
  await startOrchestrator(sandbox)
  const viewer = await openViewer(sandbox, 'orchestrator')
  const ways = [(text: string) => sandbox.json('tell', 'orchestrator', text), viewer.submit]
  for (const [round, send] of ways.entries()) {
    await sandbox.json('tell', 'orchestrator', sandbox.model.on(`Watch ${round}`, mcp('muster', 'events')))
    await expect.poll(async () => (await log(sandbox)).split('mcp__muster__events').length).toBe(round + 2)
    await send(`Hello ${round}`)
    await waitFor(sandbox, 'idle', 'orchestrator')
    expect(sandbox.model.prompts.at(-1)?.text).toBe(`Hello ${round}`)
  }
})

test('a planner answers, and cannot change anything', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  await sandbox.json('project', 'set', 'shop', '--permission-mode', 'acceptEdits')
  const { call } = await mcpClient(sandbox)
  const question = script(write('plan.md', 'x'), bash('touch other'), say('Split the cart in two.'))
  expect(await call('plan', { project: 'shop', question })).toEqual({ text: 'Split the cart in two.', isError: false })
  expect(['plan.md', 'other'].filter((file) => existsSync(join(repo, file)))).toEqual([])
  expect(await sandbox.json('status')).toEqual([])
  expect(await sandbox.json('archive', 'list')).toMatchObject([{ name: 'shop-planner-1', ref: null }])
})

test('an MCP client is never the user, and an ordinary agent may only report and message', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  await spawnScript(sandbox)
  const outside = await mcpClient(sandbox)
  const names = outside.tools.map(({ name }) => name)
  expect(names).toEqual(expect.arrayContaining(['spawn', 'status', 'tell', 'events', 'open']))
  expect(names.filter((name) => ['answer', 'keys', 'attach', 'stop', 'project_set'].includes(name))).toEqual([])
  const parameters = outside.tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties ?? {}))
  expect(parameters.filter((parameter) => !('description' in parameter))).toEqual([])
  for (const loosening of [{ permissionMode: 'bypassPermissions' }, { command: ['true'] }, { program: 'bash' }]) {
    expect(await outside.call('spawn', { project: 'shop', ...loosening })).toMatchObject({
      isError: true,
      text: expect.stringContaining('Only the user'),
    })
  }
  await spawnOne(sandbox, '--', 'bash')
  expect(await outside.call('tell', { agent: 'shop-3', text: 'touch x' })).toMatchObject({ isError: true })
  await sandbox.json('keys', 'shop-3', 'a')
  const { id } = await sandbox.json<{ id: string }>('tell', 'shop-3', 'true')
  expect(await outside.call('prompt_withdraw', { agent: 'shop-3', id })).toMatchObject({
    isError: true,
    text: expect.stringContaining('Only the user'),
  })
  expect((await outside.call('status')).text).not.toContain('null')

  const agent = await mcpClient(sandbox, { MUSTER_AGENT: 'shop-1' }, '--manager')
  expect(await agent.call('spawn', { project: 'shop' })).toMatchObject({ isError: true })
  expect(await agent.call('update', { agent: 'shop-2', summary: 'Forged' })).toMatchObject({ isError: true })
  expect(await agent.call('tell', { agent: 'shop-2', text: 'Hello' })).toMatchObject({ isError: false })
})

test("a real agent's notify tool calls the user with no dialog", async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(mcp('muster', 'notify', { text: 'Come and see' })))
  expect((await waitFor(sandbox, 'idle,blocked')).attention[0]).toMatchObject({
    reason: 'message',
    detail: 'Come and see',
  })
})
