import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { Receipt } from '../../src/shared/agent'
import type { InboxEntry } from '../../src/shared/inbox'
import type { PullView } from '../../src/shared/pulls'
import type { RemoteView } from '../../src/shared/remote'
import type { TaskView } from '../../src/shared/teams'
import { test } from '../support/fixtures'
import {
  addShop,
  crash,
  processesOf,
  promptsReceived,
  spawnOne,
  spawnScript,
  statusOf,
  waitFor,
} from '../support/fleet'
import { reactionsOf, shopOnGitHub } from '../support/hub'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { askToRun, bash, hold, mcp, say, script } from '../support/scripted-model'
import { askCore } from '../support/shortcut'
import { startSshHost } from '../support/ssh-host'

async function machine(sandbox: Sandbox, name: string, options = {}) {
  const host = await startSshHost(sandbox, name, options)
  onTestFinished(host.dispose)
  return host
}

async function hostWithShop(sandbox: Sandbox, name: string) {
  const host = await machine(sandbox, name)
  await host.add()
  await host.addShop()
  return host
}

const refusal = (text: string | RegExp) => ({ status: 1, stderr: expect.stringMatching(text) })
const namesOf = (agents: { name: string }[]) => agents.map(({ name }) => name).sort()
const stateOf = async (sandbox: Sandbox) => (await sandbox.json<RemoteView[]>('host', 'list'))[0]?.state
const STAY = ['--', 'sleep', '600']

test('a host is checked, and gets Muster only with consent, also as an upgrade [long]', async ({ sandbox }) => {
  await machine(sandbox, 'stranger', { isKnown: false })
  expect(await sandbox.muster('host', 'add', 'stranger', '--install')).toMatchObject(refusal('Host key verification'))
  expect((await sandbox.muster('host', 'add', '--', '-oProxyCommand=id')).status).toBe(2)

  const big = await machine(sandbox, 'big')
  expect(await sandbox.json('host', 'check', 'big')).toMatchObject({
    node: process.versions.node,
    programs: ['claude', 'codex', 'gemini', 'opencode'],
    muster: 'missing',
  })
  expect(await sandbox.muster('host', 'add', 'big')).toMatchObject(refusal('no Muster.*--install'))
  expect(existsSync(big.sandbox.musterHome)).toBe(false)
  await big.add()
  await big.addShop()
  sandbox.env.LAPTOP_SECRET = 'stays here'
  const [agent] = await sandbox.json('spawn', 'shop', ...STAY)
  expect(agent).toMatchObject({ name: 'shop-1@big', host: 'big', project: 'shop@big', branch: 'shop-1@big' })
  expect(readFileSync(`/proc/${agent?.pid}/environ`, 'utf8')).not.toContain('LAPTOP_SECRET')
  await sandbox.json('config', 'set', 'projects.shop.checks', '{ agent: make }', '--host', 'big')
  expect(await sandbox.json('checks', 'shop@big')).toMatchObject({ checks: { agent: 'make' } })

  const app = join(big.sandbox.musterHome, 'app')
  writeFileSync(join(app, 'link'), '#!/bin/sh\necho muster-link older; exec cat\n')
  writeFileSync(join(app, 'build'), 'older')
  big.cut()
  big.mend()
  await expect.poll(() => stateOf(sandbox)).toBe('outdated')
  expect(await sandbox.muster('peek', 'shop-1@big')).toMatchObject(refusal('needs an upgrade.*--install'))
  await big.add()
  expect(await sandbox.json('status')).toMatchObject([{ name: 'shop-1@big', pid: agent?.pid, warnings: [] }])

  await big.sandbox.json('stop')
  await expect.poll(() => stateOf(sandbox)).toBe('stopped')
  await sandbox.json('status')
  expect(await sandbox.muster('peek', 'shop-1@big')).toMatchObject(refusal('big is stopped'))
  await expect.poll(() => processesOf(big.sandbox, 'core.cjs')).toEqual([])
  expect(await sandbox.json('resume', 'shop-1@big')).toMatchObject([{ pid: expect.any(Number) }])
  await sandbox.json('host', 'remove', 'big')
  expect([await sandbox.json('status'), namesOf(await big.sandbox.json('status'))]).toEqual([[], ['shop-1']])
})

test('a link that is cut in mid-turn, or under a call, loses nothing and repeats nothing', async ({ sandbox }) => {
  const big = await hostWithShop(sandbox, 'big')
  const { model } = big.sandbox
  const name = 'shop-1@big'
  await sandbox.json('spawn', 'shop@big', '--prompt', model.on('Begin', hold(), say('Begun.')))
  await model.held()
  expect(await sandbox.json<Receipt>('tell', name, 'Second')).toMatchObject({ agent: name, delivery: 'queued' })

  big.cut()
  await expect.poll(() => stateOf(sandbox)).toBe('unreachable')
  expect(await sandbox.muster('tell', name, 'Refused')).toMatchObject(refusal('unreachable.*Nothing was sent'))
  expect(await sandbox.muster('broadcast', 'Refused', '--json')).toMatchObject({ status: 1, stdout: '[]\n' })
  expect(await sandbox.json('queue')).toEqual([])
  await crash(sandbox, 'core')
  expect(await statusOf(sandbox, name)).toMatchObject({
    state: 'unknown',
    warnings: [expect.stringContaining('last heard')],
  })
  model.release()
  await expect.poll(() => promptsReceived(big.sandbox)).toEqual(['Begin', 'Second'])
  big.mend()
  expect(await waitFor(sandbox, 'idle', name)).toMatchObject({ attention: [{ reason: 'finished' }], warnings: [] })

  // These arrive, and their replies do not.
  big.network.drops.back = true
  const steps = script(askToRun('touch allowed'))
  const calls = [sandbox.json('tell', name, steps), sandbox.json('spawn', 'shop@big', ...STAY)] as const
  await expect
    .poll(async () => [(await statusOf(big.sandbox)).state, (await big.sandbox.json('status')).length])
    .toEqual(['blocked', 2])
  big.cut()
  big.mend()
  expect(await Promise.all(calls)).toMatchObject([{ delivery: 'delivered' }, [{ name: 'shop-2@big' }]])

  const [entry] = await sandbox.json<InboxEntry[]>('inbox')
  expect(entry).toMatchObject({ reason: 'permission', agents: [{ name }] })
  await sandbox.json('decide', entry?.id ?? '', 'allow')
  await waitFor(sandbox, 'idle', name)
  expect((await sandbox.muster('diff', name, '--stat')).stdout).toContain('allowed')
  expect([promptsReceived(big.sandbox), namesOf(await sandbox.json('status'))]).toEqual([
    ['Begin', 'Second', steps],
    [name, 'shop-2@big'],
  ])
})

test(
  'a reaction and a pipeline go on to their end while the laptop is closed, and it catches up [long]',
  { timeout: 180_000 },
  async ({ sandbox }) => {
    const big = await machine(sandbox, 'big')
    const { model } = big.sandbox
    await big.add()
    const { github, repo, push } = await shopOnGitHub(big.sandbox, { config: { github: { pollEvery: 1 } } })
    for (const pair of Object.entries(github.env))
      appendFileSync(join(big.sandbox.home, '.profile'), `export ${pair.join('=')}\n`)
    await expect.poll(() => sandbox.json('project', 'list')).toMatchObject([{ name: 'shop@big' }])
    const agent = await spawnOne(sandbox)
    const failed = push(agent, { 'cart.js': 'wrong\n' })
    const pr = repo.pull({ head: 'shop-1@big' })
    pr.check('test', 'pending')
    await expect.poll(() => sandbox.json<PullView[]>('prs')).toMatchObject([{ agent: 'shop-1@big', head: failed }])
    model.on('expected 1 to be 2', bash('echo right > cart.js && git commit -qam Fix && git push -q origin HEAD'))

    const stages = [
      { name: 'draft', role: 'writer' },
      { name: 'polish', role: 'writer', into: 'ready' },
    ]
    writeFiles(big.sandbox.musterHome, { 'teams/crew.yaml': JSON.stringify({ stages }) })
    model.on('stage draft.', hold(), mcp('muster', 'handoff', { text: 'A draft' }))
    model.on('stage polish.', mcp('muster', 'handoff', { text: 'The final text' }))
    await sandbox.json('team', 'start', 'shop@big', 'crew')
    await sandbox.json('task', 'add', 'shop@big', 'Write a line', '--id', 't1')
    await model.held()

    big.cut()
    await expect.poll(() => stateOf(sandbox)).toBe('unreachable')
    // Only the model and GitHub are watched, since a call to the host would start a core there.
    await expect.poll(() => processesOf(big.sandbox, 'link')).toEqual([])
    await crash(big.sandbox, 'core')
    pr.check('test', 'failure', { log: 'expected 1 to be 2' })
    model.release()
    await expect.poll(() => pr.head).not.toBe(failed)
    pr.check('test', 'success')
    await expect.poll(() => existsSync(join(big.sandbox.home, 'shop/queue/ready/t1.md'))).toBe(true)
    expect(await sandbox.json('prs')).toMatchObject([{ head: failed, staleSince: expect.any(String) }])

    big.mend()
    await expect
      .poll(() => sandbox.json<InboxEntry[]>('inbox'))
      .toContainEqual(
        expect.objectContaining({
          reason: 'ready',
          pull: expect.objectContaining({ head: pr.head, staleSince: null }),
        }),
      )
    expect(await sandbox.json<TaskView[]>('tasks')).toMatchObject([{ id: 't1', project: 'shop@big', state: 'done' }])
    expect([await reactionsOf(sandbox, 'shop-1@big'), promptsReceived(big.sandbox)]).toMatchObject([
      { length: 1 },
      { length: 3 },
    ])
    await sandbox.json('merge', pr.url, '--commit', pr.head)
    await expect.poll(() => sandbox.json('prs')).toMatchObject([{ agent: 'shop-1@big', state: 'merged' }])
  },
)

test('a spawn goes where there is room, an issue is taken once, and a silent host holds up nobody [long]', async ({
  sandbox,
}) => {
  sandbox.configure({ capacity: { maxAgents: 1 } })
  await addShop(sandbox)
  const [big, small] = [await hostWithShop(sandbox, 'big'), await hostWithShop(sandbox, 'small')]
  await sandbox.json('config', 'set', 'capacity.maxAgents', '3', '--host', 'big')
  await sandbox.json('config', 'set', 'capacity.maxAgents', '1', '--host', 'small')
  expect(await spawnScript(sandbox, '', '--issue', '7')).toMatchObject({ name: 'shop-1', host: null })
  expect(await spawnScript(sandbox, '', '--issue', '8')).toMatchObject({ name: 'shop-1@big' })
  for (const [issue, host, holder] of [
    ['7', 'big', 'shop-1@local'],
    ['8', 'small', 'shop-1@big'],
    ['8', 'local', 'shop-1@big'],
  ] as const)
    expect((await sandbox.muster('spawn', 'shop', '--issue', issue, '--host', host, ...STAY)).stderr).toContain(
      `which ${holder} has`,
    )
  expect((await sandbox.muster('spawn', 'shop', '9', '#9')).stderr.match(/No agent was started/g)).toHaveLength(1)
  const spread = await sandbox.json('spawn', 'shop', '--count', '4', ...STAY)
  expect(namesOf(spread)).toEqual(['shop-1@small', 'shop-2', 'shop-2@big', 'shop-3@big'])
  expect(namesOf(await sandbox.json('queue'))).toEqual(['shop-2'])

  const asAgent = (...args: string[]) => sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, ...args)
  expect(await asAgent('tell', 'shop-1@big', 'Stop', '--interrupt')).toMatchObject(refusal('Only the user and'))
  expect(await sandbox.muster('edit', 'shop-1@big')).toMatchObject(refusal('works on no other'))
  expect(await sandbox.muster('peek', 'shop-1@nowhere')).toMatchObject(refusal('no host "nowhere"'))
  expect(namesOf(await sandbox.json('kill', 'shop-2', 'shop-3@big'))).toEqual(['shop-2', 'shop-3@big'])
  expect(namesOf(await sandbox.json('archive', 'list'))).toEqual(['shop-2', 'shop-3@big'])
  expect(await sandbox.muster('wait', 'shop-1', 'shop-3@big', '--state', 'exited')).toMatchObject(
    refusal('"muster restore shop-3@big" brings it back'),
  )
  const receipts = await sandbox.json<Receipt[]>('broadcast', 'Hello', '--project', 'shop')
  expect(receipts.map(({ agent }) => agent)).toEqual(['shop-1', 'shop-1@big', 'shop-2@big', 'shop-1@small'])
  const path = await sandbox.json<string>('upload', 'shop-1@big', 'a.png', btoa('picture'))
  expect([path.startsWith(big.sandbox.root), readFileSync(path, 'utf8')]).toEqual([true, 'picture'])
  const rivals = ['big', 'small', 'local'].map((host) =>
    sandbox.json('spawn', 'shop', '--issue', '6', '--host', host, ...STAY),
  )
  expect((await Promise.all(rivals)).flat()).toHaveLength(1)

  small.network.drops.back = true
  const { status, stdout, stderr } = await sandbox.muster('status')
  expect([status, stderr]).toEqual([0, expect.stringMatching(/small is (slow|unreachable)/)])
  expect(stdout).toContain('shop-1@small')
})

test('a host gives its own state and nothing else: it can call nothing here, nor speak for another', async ({
  sandbox,
}) => {
  sandbox.configure({ on: [{ event: 'added', run: 'touch ran' }] })
  const big = await hostWithShop(sandbox, 'big')
  const [agent] = await sandbox.json('spawn', 'shop', ...STAY)
  const ask = async (command: string, input: object) => (await askCore(sandbox, command, input))?.value
  const app = join(big.sandbox.musterHome, 'app')
  const greeting = `echo muster-link ${readFileSync(join(app, 'build'), 'utf8')}`
  const board = (name: string) => ({
    m: 'board',
    a: [{ names: [name], agents: [{ ...agent, name, host: null, project: 'shop' }] }],
  })
  const [heard, said] = [join(app, 'heard'), join(app, 'said')]
  const send = (message: object) => appendFileSync(said, `${JSON.stringify({ t: 'q', ...message })}\n`)
  writeFileSync(
    join(app, 'link'),
    `#!/bin/sh\n${greeting}; read -r _; tail --pid=$$ -s 0.05 -f ${said} & exec cat >>${heard}\n`,
  )
  const request = { id: 'x', command: 'config set', input: { key: 'label', value: 'theirs' }, agent: null, shell: null }
  send({ m: 'call', i: 'asked', a: [request] })
  send(board('made-up'))
  const { cursor } = (await ask('events', { timeout: 0 })) as { cursor: number }
  big.cut()
  big.mend()
  expect(await ask('events', { after: cursor, timeout: 30 })).toMatchObject({
    events: expect.arrayContaining([expect.objectContaining({ event: 'removed', agent: 'shop-1@big' })]),
  })
  await expect.poll(() => ask('open', { agent: 'made-up@big' })).toMatchObject({ agent: 'made-up@big' })
  await expect.poll(() => readFileSync(heard, 'utf8')).toMatch(/"asked".*not found/)
  send(board('shop-1@other'))
  await expect
    .poll(async () => (await sandbox.json<RemoteView[]>('host', 'list'))[0]?.problem)
    .toContain('another version')
  expect(readFileSync(join(sandbox.musterHome, 'config.yaml'), 'utf8')).not.toContain('theirs')
  expect(existsSync(join(sandbox.musterHome, 'ran'))).toBe(false)
})

test('a host is reached through a jump host, with a key that only ssh-agent has [long]', async ({ sandbox }) => {
  const [gate, big] = [await machine(sandbox, 'gate'), await machine(sandbox, 'big')]
  const [config, key] = [join(sandbox.home, '.ssh/config'), join(sandbox.home, '.ssh/id')]
  const own = readFileSync(config, 'utf8').replaceAll('IdentityAgent none', 'IdentityAgent SSH_AUTH_SOCK')
  writeFileSync(config, `Host big\n  ProxyJump gate\n${own}`)
  sandbox.env.SSH_AUTH_SOCK = join(sandbox.root, 'agent')
  const keys = spawn('/usr/bin/ssh-agent', ['-D', '-a', sandbox.env.SSH_AUTH_SOCK], { stdio: 'ignore' })
  onTestFinished(() => void keys.kill())
  await expect.poll(() => sandbox.run('/usr/bin/ssh-add', [key])).toMatchObject({ status: 0 })
  rmSync(key)

  await big.add()
  await big.addShop()
  expect(await sandbox.json('spawn', 'shop', ...STAY)).toMatchObject([{ name: 'shop-1@big' }])
  gate.cut()
  await expect.poll(() => stateOf(sandbox)).toBe('unreachable')
  gate.mend()
  await expect.poll(() => stateOf(sandbox)).toBe('connected')
})
