import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { AgentView } from '../../src/shared/agent'
import { test } from '../support/fixtures'
import { addShop, crash, promptsReceived, spawnScript, statusOf, tell, waitFor } from '../support/fleet'
import { reactionsOf, shopOnGitHub } from '../support/hub'
import { writeFiles } from '../support/sandbox'
import { bash, hold, mcp, say, script } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

const QUICKLY = { github: { pollEvery: 1 } }
const namesOf = (agents: AgentView[]) => agents.map(({ name }) => name)

test('a merge is pinned to the commit that the user saw', async ({ sandbox }) => {
  const { push, agentWithPull, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  const { agent, pr } = await agentWithPull()
  const refusal = async (...flags: string[]) => (await sandbox.muster('merge', '#1', ...flags)).stderr
  expect(await refusal()).toContain('"muster prs" first')
  await prs()
  push(agent, { unseen: '' })
  expect(await refusal()).toContain(`has moved on to ${pr.head.slice(0, 7)}`)
  pr.check('test', 'failure')
  expect(await refusal('--commit', pr.head)).toContain('is not ready. test failed')
  expect((await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'merge', '#1')).stderr).toContain(
    'Only the user',
  )
  expect(pr.state).toBe('OPEN')
  expect(await sandbox.json('merge', pr.url, '--commit', pr.head, '--anyway')).toMatchObject({ state: 'merged' })
})

test("auto-merge is GitHub's where it can be and else Muster's, and a push ends either [long]", async ({ sandbox }) => {
  const { repo, push, agentWithPull, prs } = await shopOnGitHub(sandbox, { config: QUICKLY })
  const { agent, pr } = await agentWithPull()
  const enable = () => sandbox.json('merge', 'shop-1', '--auto', '--commit', pr.head)
  for (const isGitHubs of [true, false]) {
    Object.assign(repo, { autoMergeAllowed: isGitHubs, requiredChecks: ['test'] })
    pr.check('test', 'pending')
    expect(await enable()).toMatchObject({ autoMerge: true, state: 'open' })
    expect(Boolean(pr.autoMerge)).toBe(isGitHubs)
    push(agent, { unseen: `${isGitHubs}` })
    expect(await prs()).toMatchObject([{ autoMerge: false }])
    expect(pr.autoMerge).toBeFalsy()
    expect((await statusOf(sandbox)).attention[0]?.detail).toContain('its auto-merge is off')
  }
  pr.check('test', 'pending')
  await enable()
  await crash(sandbox, 'core')
  pr.check('test', 'success')
  await expect.poll(() => pr.state).toBe('MERGED')
})

test('auto-merge that is switched off on GitHub is not taken over by Muster', async ({ sandbox }) => {
  const { repo, agentWithPull, prs } = await shopOnGitHub(sandbox)
  Object.assign(repo, { autoMergeAllowed: true, requiredChecks: ['test'] })
  const { pr } = await agentWithPull()
  expect((await sandbox.muster('merge', 'shop-1', '--auto', '--commit', pr.head)).stdout).toContain('auto-merge is on')
  pr.autoMerge = null
  pr.check('test', 'success')
  expect(await prs()).toMatchObject([{ state: 'open', group: 'ready', autoMerge: false }])
})

test('a PR that the merge queue throws out calls the user, and is not queued again', async ({ sandbox }) => {
  const { repo, agentWithPull, prs } = await shopOnGitHub(sandbox, { config: QUICKLY, flags: ['--auto-merge'] })
  repo.mergeQueue = true
  const { pr } = await agentWithPull()
  await expect.poll(async () => (await prs())[0]?.reason).toBe('It is in the merge queue')
  pr.queued = false
  await prs()
  expect(await prs()).toMatchObject([{ group: 'needs-you', reason: 'It was taken out of the merge queue' }])
  expect([pr.queued, (await statusOf(sandbox)).attention]).toMatchObject([false, [{ reason: 'pr' }]])
  expect(await sandbox.json('merge', '#1')).toMatchObject({ reason: 'It is in the merge queue' })
})

test('the merge of a PR with no agent is reported as merged', async ({ sandbox }) => {
  const { repo, path, prs } = await shopOnGitHub(sandbox)
  sandbox.git(path, 'push', 'origin', `${sandbox.commit(path, { b: '' })}:refs/heads/mine`)
  repo.pull({ head: 'mine' })
  await prs()
  expect(await sandbox.json('merge', '#1')).toMatchObject({ state: 'merged' })
  expect(await prs()).toEqual([])
})

test('a queued PR is not a merged one', async ({ sandbox }) => {
  const { repo, agentWithPull } = await shopOnGitHub(sandbox)
  repo.mergeQueue = true
  const { pr } = await agentWithPull()
  expect(await sandbox.json('merge', '#1', '--commit', pr.head)).toMatchObject({
    state: 'open',
    reason: 'It is in the merge queue',
  })
  expect(await sandbox.json('cleanup')).toEqual([])
})

test('automatic merging is opt-in, and waits for every check, thread and unpushed commit', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox, { config: QUICKLY, flags: ['--no-reactions'] })
  const [green, running, argued, ahead] = [
    await agentWithPull(),
    await agentWithPull(),
    await agentWithPull(),
    await agentWithPull(),
  ]
  for (const { pr } of [green, running, argued, ahead]) pr.check('test', 'success')
  running.pr.check('optional', 'pending')
  argued.pr.review({
    author: 'cursor',
    bot: true,
    state: 'COMMENTED',
    threads: [{ path: 'a', line: 1, body: 'A bug' }],
  })
  // Its branch now has another name here than on GitHub.
  sandbox.git(ahead.agent.worktree, 'push', '-u', 'origin', 'HEAD')
  sandbox.git(ahead.agent.worktree, 'branch', '-m', 'renamed')
  sandbox.commit(ahead.agent.worktree, { unpushed: '' })
  await expect.poll(async () => (await prs())[0]).toMatchObject({ number: 1, group: 'ready' })
  await sandbox.json('project', 'set', 'shop', '--auto-merge')
  const states = () => [green, running, argued, ahead].map(({ pr }) => pr.state).join()
  await expect.poll(states).toBe('MERGED,OPEN,OPEN,OPEN')
  running.pr.check('optional', 'success')
  await expect.poll(states).toBe('MERGED,MERGED,OPEN,OPEN')
  argued.pr.threads[0]?.resolve()
  await expect.poll(states).toBe('MERGED,MERGED,MERGED,OPEN')
})

test('cleanup archives what is all merged, by any method, and says why the others stay', async ({ sandbox }) => {
  const { path, agentWithPull, prs } = await shopOnGitHub(sandbox)
  const all: Awaited<ReturnType<typeof agentWithPull>>[] = []
  for (let count = 0; count < 7; count++) all.push(await agentWithPull())
  const [squashed, rebased, amended, dirty, ahead] = all
  const other = join(sandbox.home, 'other')
  sandbox.git(sandbox.home, 'clone', '--branch', 'shop-3', `${path}.git`, other)
  sandbox.commit(other, { suggestion: '' })
  sandbox.git(other, 'push')
  await prs()
  squashed?.pr.merge('SQUASH')
  rebased?.pr.merge('REBASE')
  for (const each of [amended, dirty, ahead]) each?.pr.merge('MERGE')
  all[5]?.pr.close()
  writeFiles(dirty?.agent.worktree ?? '', { untracked: '' })
  sandbox.commit(ahead?.agent.worktree ?? '', { newer: '' })

  const { stdout, stderr } = await sandbox.muster('cleanup', '--dry-run', '--json')
  expect(namesOf(JSON.parse(stdout))).toEqual(['shop-1', 'shop-2', 'shop-3'])
  expect(stderr.trim().split('\n')).toEqual([
    'shop-4 stays, since it has uncommitted changes.',
    'shop-5 stays, since it has commits that were not merged.',
    'shop-6 stays, since its PR #6 is closed.',
    'shop-7 stays, since its PR #7 is open.',
  ])
  expect(await sandbox.json('status')).toHaveLength(7)
  expect(namesOf(await sandbox.json('cleanup'))).toEqual(['shop-1', 'shop-2', 'shop-3'])
  expect(sandbox.git(path, 'branch', '--format=%(refname:short)').split('\n')).toEqual([
    'main',
    'shop-4',
    'shop-5',
    'shop-6',
    'shop-7',
  ])
  expect(await sandbox.json('restore', 'shop-1')).toMatchObject([{ branch: 'shop-1', pr: { state: 'merged' } }])
})

test(
  'by itself, cleanup spares an agent that is in use in any way [long]',
  { timeout: 180_000 },
  async ({ sandbox }) => {
    const { repo, agentWithPull, prs } = await shopOnGitHub(sandbox, {
      config: { ...QUICKLY, cleanupAfter: 1 },
      flags: ['--no-auto-cleanup'],
    })
    const background = script(bash('setsid sleep 600 >/dev/null 2>&1 & echo $! > ../background.pid'))
    const all: Awaited<ReturnType<typeof agentWithPull>>[] = []
    for (const prompt of ['Unused', 'Visible', 'Draft', 'Unread', background, 'Second PR'])
      all.push(await agentWithPull(['--prompt', prompt]))
    await sandbox.json('wait', ...all.map(({ agent }) => agent.name), '--state', 'idle')
    await prs()
    const second = all[5]?.agent.worktree ?? ''
    sandbox.git(second, 'checkout', '-b', 'second')
    sandbox.git(second, 'push', 'origin', 'second')
    const later = repo.pull({ head: 'second' })
    await prs()
    const visible = await openViewer(sandbox, 'shop-2')
    const typist = await openViewer(sandbox, 'shop-3')
    await typist.type('half a thought')
    await expect.poll(typist.text).toContain('half a thought')
    await typist.host.unwatch('shop-3')
    for (const pr of [...all.slice(0, 5).map((each) => each.pr), later]) pr.merge()
    await expect
      .poll(async () => (await prs()).map(({ group }) => group).join())
      .toBe('ready,merged,merged,merged,merged,merged,merged')
    await sandbox.json('seen', 'shop-1', 'shop-2', 'shop-3', 'shop-5', 'shop-6')
    await sandbox.json('project', 'set', 'shop', '--auto-cleanup')
    const left = async () => (await prs()) && namesOf(await sandbox.json('status')).join()
    await expect.poll(left).toBe('shop-2,shop-3,shop-4,shop-5,shop-6')
    await visible.host.unwatch('shop-2')
    await expect.poll(left).toBe('shop-3,shop-4,shop-5,shop-6')
    process.kill(Number(readFileSync(join(sandbox.musterHome, 'worktrees/background.pid'), 'utf8')))
    await expect.poll(left).toBe('shop-3,shop-4,shop-6')
    await sandbox.json('seen', 'shop-4')
    await expect.poll(left).toBe('shop-3,shop-6')
  },
)

test("Codex's MCP server is not background work [long]", async ({ sandbox }) => {
  const { agentWithPull } = await shopOnGitHub(sandbox, { config: { ...QUICKLY, cleanupAfter: 1 } })
  const { pr } = await agentWithPull(['--program', 'codex'])
  await tell(sandbox, script(mcp('muster', 'status'), bash('true')), '--wait')
  await waitFor(sandbox, 'idle')
  await sandbox.json('seen', 'shop-1')
  pr.merge()
  await expect.poll(() => sandbox.json('status')).toEqual([])
})

test("land merges with no PR and no GitHub, and leaves the user's edits alone", async ({ sandbox }) => {
  const path = await addShop(sandbox, { files: { mine: 'base\n', shared: 'base\n' } })
  const [first, second, third] = [await spawnScript(sandbox), await spawnScript(sandbox), await spawnScript(sandbox)]
  expect((await sandbox.muster('land', 'shop-1')).stderr).toContain('no commit that main lacks')
  sandbox.commit(first.worktree, { shared: 'first\n' })
  sandbox.commit(second.worktree, { shared: 'second\n' })
  sandbox.commit(third.worktree, { third: '' }, 'Add a third')
  const before = sandbox.commit(path, { moved: '' })
  writeFiles(path, { shared: 'my edit\n', mine: 'my edit\n' })
  sandbox.git(path, 'add', 'mine')
  sandbox.git(path, 'config', 'merge.autoStash', 'true')
  expect((await sandbox.muster('land', 'shop-1')).stderr).toContain('nothing was changed')
  expect([sandbox.git(path, 'rev-parse', 'HEAD'), readFileSync(join(path, 'shared'), 'utf8')]).toEqual([
    before,
    'my edit\n',
  ])

  sandbox.git(path, 'checkout', 'shared')
  await sandbox.json('land', 'shop-1')
  expect([sandbox.git(path, 'status', '--short'), readFileSync(join(path, 'shared'), 'utf8')]).toEqual([
    'M  mine',
    'first\n',
  ])
  expect((await sandbox.muster('land', 'shop-2')).stderr).toContain('conflicts with main in shared')

  sandbox.git(path, 'checkout', '-b', 'elsewhere')
  await sandbox.json('land', 'shop-3', '--squash')
  expect(sandbox.git(path, 'log', '-1', '--format=%s %p', 'main')).toMatch(/^Add a third \w+$/)
  expect(existsSync(join(path, 'third'))).toBe(false)
  expect(namesOf(await sandbox.json('cleanup'))).toEqual(['shop-1', 'shop-3'])
})

test(
  'Codex reviews before the PR, its findings go back, and a pass opens the PR [long]',
  { timeout: 180_000 },
  async ({ sandbox }) => {
    const { model } = sandbox
    const { repo } = await shopOnGitHub(sandbox, { flags: ['--review-loop'] })
    const commit = (text: string) => bash(`echo ${text} > cart.js && git add -A && git commit -qm ${text}`)
    repo.issue({ number: 5, title: 'Fill the cart' })
    model.on('Resolve issue #5', commit('buggy'))
    model.on('> +buggy', hold(), say('cart.js:1 has a bug.\n\n**VERDICT: CHANGES**'))
    model.on('> cart.js:1 has a bug.', commit('sound'))
    model.on('> +sound', say('VERDICT: PASS'))
    await sandbox.json('spawn', 'shop', '5')
    await model.held()
    await crash(sandbox, 'core')
    expect(await sandbox.json('status')).toMatchObject([
      { name: 'shop-1', attention: [] },
      { program: 'codex', duty: 'reviewer', permissionMode: 'dontAsk' },
    ])
    model.release()
    await expect
      .poll(() => repo.pulls, { timeout: 90_000 })
      .toMatchObject([{ title: 'Fill the cart', body: expect.stringContaining('Fixes #5') }])
    expect(promptsReceived(sandbox)).toHaveLength(4)
    expect(promptsReceived(sandbox)[0]).toContain('Do not push or open a pull request')
    expect(namesOf(await sandbox.json('status'))).toEqual(['shop-1'])
  },
)

test('a review loop that never passes stops at the cap [long]', { timeout: 180_000 }, async ({ sandbox }) => {
  const { model } = sandbox
  await shopOnGitHub(sandbox, {
    config: { reactions: { rounds: 1 } },
    flags: ['--review-loop', '--reviewer', 'claude'],
  })
  await sandbox.json('spawn', 'shop')
  await tell(sandbox, 'A question')
  await expect.poll(async () => (await statusOf(sandbox)).attention).toMatchObject([{ reason: 'finished' }])
  model.on('Change it', bash('date +%N > cart.js'))
  model.on('> Still wrong', bash('date +%N > cart.js'))
  model.on('Review the changes', say('Still wrong\nVERDICT: CHANGES'))
  await tell(sandbox, 'Change it')
  await expect
    .poll(async () => (await statusOf(sandbox)).attention[0]?.detail, { timeout: 90_000 })
    .toMatch(/^The reviewer asks for changes, but it has had 1 automatic/)
  await waitFor(sandbox, 'idle')
  expect(await reactionsOf(sandbox)).toHaveLength(1)
})

test('by itself, cleanup spares an agent for which a prompt is held [long]', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox, { config: { ...QUICKLY, cleanupAfter: 1 } })
  const all = [await agentWithPull(), await agentWithPull(['--prompt', 'Work']), await agentWithPull()]
  await waitFor(sandbox, 'idle', 'shop-2')
  await prs()
  await sandbox.json('sleep', 'shop-2', 'shop-3')
  // Only the user's own prompt would wake it.
  await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'tell', 'shop-2', 'One more thing')
  await sandbox.json('kill', 'shop-1')
  await sandbox.json('seen', 'shop-2', 'shop-3')
  for (const { pr } of all) pr.merge()
  const left = async () => (await prs()) && sandbox.json('status')
  await expect.poll(left).toMatchObject([{ name: 'shop-2', prompts: [{ delivery: 'queued' }] }])
  expect(await left()).toHaveLength(1)
})
