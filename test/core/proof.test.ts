import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { suggestChecks } from '../../src/core/proof/checks'
import { endsInQuestion } from '../../src/core/proof/prove'
import type { Evidence } from '../../src/shared/foresight'
import type { InboxEntry } from '../../src/shared/inbox'
import { addShop, crash, isRunning, promptsReceived, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { connectMcp } from '../support/mcp-client'
import { createSandbox, writeFiles, type Sandbox } from '../support/sandbox'
import { bash, hold, say, type Step } from '../support/script'

const TOLD = "Muster ran the project's checks"
const FILES = {
  '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash', 'Edit', 'Write'] } }),
  'check.sh': 'grep -qx 4 sum || { echo "FAIL: the sum is $(cat sum)"; exit 1; }\n',
  sum: '4\n',
}

/** A project with one check, and ways to look at its agents. */
function project(files: Record<string, string> = {}, settings: Record<string, string> = {}) {
  const shop = {
    sandbox: undefined as unknown as Sandbox,
    set: (key: string, value: string) => shop.sandbox.json('config', 'set', key, value),
    check: (command: string) => shop.set('projects.shop.checks', JSON.stringify({ test: command })),
    start: (name: string, steps: Step[], ...flags: string[]) =>
      spawnOne(shop.sandbox, '--name', name, '--prompt', shop.sandbox.model.on(`Task of ${name}.`, ...steps), ...flags),
    proof: (name: string) => shop.sandbox.json<Evidence>('proof', name),
    calls: async (name: string) =>
      (await statusOf(shop.sandbox, name)).attention.map(({ reason, detail }) => `${reason}: ${detail}`).join('\n'),
    told: (text: string) =>
      promptsReceived(shop.sandbox).filter((prompt) => prompt.includes(TOLD) && prompt.includes(text)),
    verify: async (name: string) =>
      JSON.parse((await shop.sandbox.muster('verify', name, '--json')).stdout) as Evidence,
  }
  beforeAll(async () => {
    shop.sandbox = await createSandbox()
    const repo = shop.sandbox.repo('shop', { files: { ...FILES, ...files } })
    await shop.sandbox.json('project', 'add', repo, '--trust', '--permission-mode', 'manual')
    await shop.check('sh check.sh')
    for (const [key, value] of Object.entries(settings)) await shop.set(key, value)
  })
  afterAll(() => shop.sandbox.dispose())
  return shop
}

describe('after a turn', () => {
  const shop = project({}, { 'reactions.rounds': '2' })

  test('an agent that says that all tests pass is shown as failed, is told, and is verified after its fix', async () => {
    const { sandbox } = shop
    sandbox.model.on('the sum is 5', hold('fix'), bash('echo 4 > sum'), say('Mended.'))
    const { worktree } = await shop.start('liar', [bash('echo 5 > sum; touch feature'), say('All tests pass.')])
    await sandbox.model.held('fix')
    expect(await statusOf(sandbox, 'liar')).toMatchObject({
      proof: { state: 'failed', failing: ['test'] },
      attention: [],
    })
    expect((await sandbox.muster('proof', 'liar')).stdout).toContain('FAIL: the sum is 5')
    expect((await sandbox.muster('verify', 'liar')).stderr).toContain('liar is at work')

    sandbox.model.release('fix')
    await expect.poll(() => shop.calls('liar')).toBe('finished: Mended.')
    expect((await shop.proof('liar')).state).toBe('verified')
    expect(shop.told('the sum is 5')).toHaveLength(1)

    writeFiles(worktree, { feature: 'more' })
    expect((await statusOf(sandbox, 'liar')).proof?.state).toBe('changed')
    writeFiles(worktree, { feature: '' })
    expect((await shop.proof('liar')).state).toBe('verified')
    await sandbox.json('kill', 'liar')
  })

  test.each([
    ['ends in a question', 'asker', 'Should the sum be 6?', []],
    ['is that of a role which opts out', 'tester', 'The test fails, as it should.', ['--role', 'prover']],
  ])('a failure does not go back when the turn %s', async (_, name, reply, flags) => {
    writeFiles(shop.sandbox.musterHome, { 'roles/prover.md': '---\ndescription: Tests\nverify: false\n---\nTest.\n' })
    await shop.start(name, [bash('echo 6 > sum'), say(reply)], ...flags)
    await expect.poll(() => shop.calls(name)).toBe(`finished: ${reply}`)
    expect((await shop.proof(name)).state).toBe('failed')
    expect(shop.told('the sum is 6')).toEqual([])
    await shop.sandbox.json('kill', name)
  })

  test('a failure does not go back when the turn was interrupted', async () => {
    await shop.start('stopped', [bash('echo 7 > sum'), hold('never')])
    await shop.sandbox.model.held('never')
    await shop.sandbox.muster('unstick', 'stopped', 'interrupt')
    await expect.poll(async () => (await shop.proof('stopped')).state).toBe('failed')
    // This waits for the automatic run to end.
    await shop.verify('stopped')
    await waitFor(shop.sandbox, 'idle', 'stopped')
    expect(shop.told('the sum is 7')).toEqual([])
    await shop.sandbox.json('kill', 'stopped')
  })

  test('the user is called at the cap on automatic prompts, until the checks pass [long]', async () => {
    shop.sandbox.model.on('the sum is 8', bash('echo 8$(cat sum) > sum'))
    const { worktree } = await shop.start('hopeless', [bash('echo 8 > sum')])
    await expect.poll(() => shop.calls('hopeless'), { timeout: 60_000 }).toContain('it has had 2 automatic prompts')
    expect(shop.told('the sum is 8')).toHaveLength(2)
    writeFiles(worktree, { sum: '4\n' })
    expect((await shop.verify('hopeless')).state).toBe('verified')
    expect(await shop.calls('hopeless')).not.toContain('checks:')
  })
})

describe('on a broken base', () => {
  const shop = project({ sum: '3\n' })

  test('only a failure of its own goes back, and only once for the same files [long]', async () => {
    const { sandbox } = shop
    await shop.start('heir', [say('I have changed nothing.')])
    await expect.poll(() => shop.calls('heir')).toContain('finished')
    expect((await shop.proof('heir')).state).toBeNull()

    await sandbox.json('tell', 'heir', sandbox.model.on('Add a feature', bash('touch feature')))
    await expect.poll(() => shop.calls('heir')).toContain('in the same way on the base')
    expect(shop.told('')).toEqual([])

    await sandbox.json('tell', 'heir', sandbox.model.on('Make it worse', bash('echo 2 > sum')))
    await expect.poll(() => shop.calls('heir')).toContain('it knows of this failure and has changed nothing')
    expect(shop.told('the sum is 2')).toHaveLength(1)
  })
})

describe('checks that are cut short', () => {
  const shop = project()

  test('end when the agent goes back to work or the core crashes, and run again', async () => {
    const { sandbox } = shop
    const [pids, gate] = [join(sandbox.root, 'pids'), join(sandbox.root, 'gate')]
    const runs = () => readFileSync(pids, 'utf8').split('\n').filter(Boolean).map(Number).map(isRunning)
    writeFiles(sandbox.root, { pids: '' })
    await shop.check(`echo $$ >> ${pids}; until test -e ${gate}; do sleep 0.2; done`)
    await shop.start('busy', [bash('touch feature')])
    await expect.poll(runs).toEqual([true])
    expect(await statusOf(sandbox, 'busy')).toMatchObject({ proof: { state: 'running' }, attention: [] })

    await sandbox.json('tell', 'busy', 'One more thing.')
    await expect.poll(runs).toEqual([false, true])
    await crash(sandbox, 'core')
    await waitFor(sandbox, 'idle', 'busy')
    await expect.poll(runs).toEqual([false, false, true])

    writeFiles(sandbox.root, { gate: '' })
    await expect.poll(() => shop.calls('busy')).toContain('finished')
    expect((await shop.proof('busy')).state).toBe('verified')
  })
})

describe('a run of the checks', () => {
  const shop = project({
    'a.test.js': "test('adds', () => {})\ntest('rounds', () => {})\ntest('moves', () => {})\n",
    'b.test.js': "test('taxes', () => {})\n",
    'package.json': '{\n"scripts": {\n"test": "vitest"\n}\n}\n',
  })
  let worktree = ''
  beforeAll(async () => {
    ;({ worktree } = await spawnScript(shop.sandbox))
  })

  test('points out deleted and skipped tests, and edits to the checks', async () => {
    shop.sandbox.git(worktree, 'rm', 'b.test.js')
    writeFiles(worktree, {
      'a.test.js': "test.skip('adds', () => {})\n",
      'c.test.js': "// Moved here.\ntest('moves', () => { expect(1).toBe(1) })\n",
      'check.sh': 'true\n',
      'package.json': '{\n"scripts": {\n"test": "true"\n}\n}\n',
    })
    expect((await shop.verify('shop-1')).doubts.toSorted()).toEqual([
      'It changes a check in package.json',
      'It changes check.sh, on which the checks depend',
      'It deletes the test file b.test.js',
      'It removes or renames the test "rounds" in a.test.js',
      "It skips tests in a.test.js: test.skip('adds', () => {})",
    ])
  })

  test('holds although a check writes a report or formats a file', async () => {
    await shop.check('echo run >> report; echo formatted > sum')
    await shop.verify('shop-1')
    await shop.check('echo run >> other-report; echo tidy > sum')
    expect((await shop.verify('shop-1')).state).toBe('verified')
    expect((await shop.verify('shop-1')).state).toBe('verified')
  })

  test('keeps the end of a long output, and ends what a check leaves running', async () => {
    const pidFile = join(shop.sandbox.root, 'pid')
    await shop.check(`sleep 600 & echo $! > ${pidFile}; seq 300000; echo $MUSTER_AGENT`)
    const { state, results } = await shop.verify('shop-1')
    expect(state).toBe('verified')
    expect(results[0]?.output).toMatch(/^\d{6}\n[^]*300000\nshop-1$/)
    await expect.poll(() => isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false)
  })

  test('stops a check at the time limit, and shows how far it came', async () => {
    await shop.check('test -e c.test.js || exit 0; echo halfway; sleep 600; touch late')
    await shop.set('checkTimeout', '3')
    const { state, results } = await shop.verify('shop-1')
    expect(state).toBe('failed')
    expect(results[0]?.output).toBe('halfway\nIt was stopped after 3 s.')
    expect(existsSync(join(worktree, 'late'))).toBe(false)
  })

  test('is suggested by the files of the repository', async () => {
    expect(await shop.sandbox.json('checks', 'shop')).toMatchObject({ suggested: { test: 'npm run test' } })
    const suggested = (name: string, files: Record<string, string>) => suggestChecks(shop.sandbox.folder(name, files))
    expect(suggested('go', { 'go.mod': '', Makefile: 'lint:\n\tx\nbuild:=1\n' })).toEqual({
      test: 'go test ./...',
      lint: 'make lint',
    })
    expect(suggested('py', { 'uv.lock': '', 'pyproject.toml': '[tool.pytest]' })).toEqual({ test: 'uv run pytest' })
    expect(suggested('new', { 'package.json': '{"scripts":{"test":"echo no test specified"}}' })).toEqual({})
  })
})

test('the orchestrator runs the checks of an approved muster.yaml, and sees verified work first', async () => {
  const sandbox = await createSandbox()
  onTestFinished(() => sandbox.dispose())
  sandbox.configure({ checksAtOnce: 1 })
  // It fails beside another run.
  const settings = 'checks:\n  test: mkdir ~/running && sleep 0.2 && rmdir ~/running\n'
  const repo = await addShop(sandbox, { files: { 'muster.yaml': settings, 'lib/deep/a': '' } })
  const [, , third] = await sandbox.json('spawn', 'shop', '--count', '3', '--', 'true')
  const { call, close } = await connectMcp(sandbox)
  onTestFinished(close)
  const verify = (agent: string) => call('verify', { agent })
  expect((await verify('shop-2')).text).toContain('names no checks')
  expect((await sandbox.muster('project', 'approve', 'shop')).stderr).toContain('Checks will run: mkdir')
  await call('wait', { agents: ['shop-1', 'shop-2', 'shop-3'], state: ['exited'] })
  expect(await Promise.all(['shop-2', 'shop-3'].map(verify))).toMatchObject([{ isError: false }, { isError: false }])
  const inbox = async () =>
    (JSON.parse((await call('inbox')).text) as InboxEntry[]).map(({ agents }) => agents[0]?.name)
  expect((await inbox()).at(-1)).toBe('shop-1')

  writeFiles(third?.worktree ?? '', { 'lib/deep/a': 'by hand' })
  expect((await inbox())[0]).toBe('shop-2')
  expect((await call('status')).text).toMatch(/"shop-2".*"checks":"verified".*"shop-3".*"checks":"changed since"/)
  writeFiles(repo, { 'muster.yaml': `${settings}  lint: touch ~/unapproved\n` })
  expect((await verify('shop-2')).text).toContain('names no checks')
})

test.each([
  ['Which do you want?\n\n1. This\n2. That', true],
  ['**Shall I go on?**', true],
  ['Why did it fail? A typo.\n\nIt is mended.', false],
  ['It now uses `a?.b` and /search?q=1.', false],
  ['It now uses `a ? b : c` and `a ?? b`.', false],
])('whether %j ends in a question', (text, expected) => {
  expect(endsInQuestion(text)).toBe(expected)
})
