import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { parseRemote } from '../../src/core/github/remotes'
import type { PollContext } from '../../src/core/pulls/poll'
import { paceAfter, Poller } from '../../src/core/pulls/poller'
import type { PullView } from '../../src/shared/pulls'
import { test } from '../support/fixtures'
import { crash, spawnScript, statusOf } from '../support/fleet'
import { startGitHub } from '../support/github'
import { reactionsOf, shopOnGitHub } from '../support/hub'
import { outputOf, writeFiles } from '../support/sandbox'

const HOSTILE = '<img src=x onerror=alert(1)> \x1b]52;c;aGk=\x07\x1b[2J $(touch pwned) `id`'

test('PRs are grouped by what to do next, and say what stands in the way', async ({ sandbox }) => {
  const { repo, path, agentWithPull, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  const [green, red, running, argued] = [
    await agentWithPull(),
    await agentWithPull(),
    await agentWithPull(),
    await agentWithPull(),
  ]
  green.pr.check('test', 'failure')
  green.pr.check('test', 'success')
  green.pr.review({ author: 'reviewer', state: 'APPROVED' })
  red.pr.check('lint', 'failure')
  red.pr.status('deploy', 'success')
  running.pr.check('test', 'pending')
  argued.pr.review({ author: 'reviewer', state: 'CHANGES_REQUESTED', threads: [{ path: 'a', line: 1, body: 'No' }] })
  sandbox.commit(path, { 'shop-4.txt': 'other\n' })
  sandbox.git(path, 'push', 'origin', 'main')
  sandbox.git(path, 'push', 'origin', `${sandbox.commit(path, { b: '' })}:refs/heads/mine`)
  const mine = repo.pull({ head: 'mine' })
  expect(await prs()).toMatchObject([
    { agent: 'shop-1', group: 'ready', canMerge: true, review: 'approved', checks: { state: 'passed', total: 1 } },
    { agent: 'shop-2', group: 'needs-you', checks: { state: 'failed', passed: 1, failing: [{ name: 'lint' }] } },
    { agent: 'shop-4', group: 'needs-you', conflicts: true, unresolvedThreads: 1, review: 'changes-requested' },
    { agent: 'shop-3', group: 'waiting', reason: '1 check running', additions: 1, files: 1, canMerge: false },
    { agent: null, group: 'other', url: mine.url },
  ])
  expect(await statusOf(sandbox)).toMatchObject({ pr: { number: 1, state: 'open' }, attention: [{ reason: 'ready' }] })
  expect((await statusOf(sandbox, 'shop-2')).attention[0]?.detail).toBe(
    '#2 · lint failed. shop-2 is not told, since reactions are off',
  )
  expect(outputOf(await sandbox.muster('prs'))).toMatch(
    /^Ready to merge\nacme\/shop#1 +shop-1.*Needs you.*failed: lint/s,
  )
  for (const name of ['#2', `${red.pr.url}/files`])
    expect(await sandbox.json('open', name)).toMatchObject({ agent: 'shop-2' })

  const [adopter] = await sandbox.json('spawn', 'shop', mine.url, '--', 'cat')
  expect(adopter).toMatchObject({ branch: 'mine', pr: { url: mine.url } })
  expect((await sandbox.muster('spawn', 'shop', mine.url, '--', 'cat')).stderr).toContain('which shop-5 has')
})

test("a stranger's fork, an old merged PR and the agent's own words are no match [long]", async ({ sandbox }) => {
  const { github, repo, path, push, prs } = await shopOnGitHub(sandbox)
  sandbox.git(path, 'checkout', '-b', 'elsewhere')
  sandbox.commit(path, { old: 'old\n' })
  sandbox.git(path, 'clone', '--bare', `${path}.git`, `${path}-fork.git`)
  for (const remote of ['origin', `${path}-fork.git`]) sandbox.git(path, 'push', remote, 'HEAD:fix')
  repo.pull({ head: 'fix', createdAt: '2020-01-01T00:00:00Z' }).merge()
  sandbox.git(path, 'push', 'origin', ':fix')
  const fork = github.repo('stranger/shop', `${path}-fork.git`, { parent: repo })
  const theirs = Array.from({ length: 12 }, () => repo.pull({ head: 'fix', from: fork, author: 'stranger' }))
  const agent = await spawnScript(sandbox, '', '--branch', 'fix')
  await sandbox.json('update', '--agent', 'shop-1', '--pr', theirs[0]?.url ?? '')
  expect(await prs()).toEqual([])
  expect(await sandbox.json('cleanup')).toEqual([])

  push(agent, { new: 'new\n' })
  const own = repo.pull({ head: 'fix' })
  for (let more = 0; more < 12; more++) repo.pull({ head: 'fix', from: fork, author: 'stranger' })
  expect(await prs()).toMatchObject([{ agent: 'shop-1', number: own.number }])

  own.merge()
  sandbox.git(agent.worktree, 'checkout', '-b', 'next')
  sandbox.commit(agent.worktree, { next: '' })
  sandbox.git(agent.worktree, 'push', '-u', 'origin', 'HEAD:renamed')
  const next = repo.pull({ head: 'renamed' })
  expect(await prs()).toMatchObject([{ agent: 'shop-1', number: next.number, state: 'open' }])
})

test('from a fork, over SSH addresses, a PR is opened upstream and found there', async ({ sandbox }) => {
  const { github, repo, path, prs } = await shopOnGitHub(sandbox)
  const forkPath = `${path}-fork.git`
  sandbox.git(path, 'clone', '--bare', `${path}.git`, forkPath)
  github.repo('me/shop', forkPath, { parent: repo })
  sandbox.git(path, 'remote', 'set-url', 'origin', 'git@github.com:me/shop.git')
  sandbox.git(path, 'remote', 'add', 'upstream', 'https://github.com/acme/shop')
  sandbox.git(path, 'config', `url.${forkPath}.insteadOf`, 'git@github.com:me/shop.git')
  sandbox.git(path, 'config', `url.${path}.git.insteadOf`, 'https://github.com/acme/shop')
  await sandbox.json('project', 'set', 'shop', '--github', '')
  const { worktree } = await spawnScript(sandbox, '', '--issue', '7')
  expect((await sandbox.muster('pr', 'create', 'shop-1')).stderr).toContain('no commit that main lacks')
  sandbox.commit(worktree, { cart: '' }, 'Add a cart\n\nIt holds things.')
  expect(await sandbox.json('pr', 'create', 'shop-1')).toMatchObject({ repository: 'acme/shop', title: 'Add a cart' })
  expect(repo.pulls).toMatchObject([{ body: 'It holds things.\n\nFixes #7' }])
  const head = sandbox.commit(worktree, { cart: 'more' })
  await sandbox.json('pr', 'create', 'shop-1')
  expect(await prs()).toMatchObject([{ agent: 'shop-1', head }])
  expect(sandbox.git(forkPath, 'rev-parse', 'shop-1')).toBe(head)
})

test.for([
  ['https://user:secret@GitHub.com/Acme/shop.js.git/', 'github.com Acme shop.js'],
  ['git@github.com:acme/shop.git', 'github.com acme shop'],
  ['ssh://git@ssh.github.com:443/acme/shop', 'github.com acme shop'],
  ['git://git.example.com/acme/shop', 'git.example.com acme shop'],
  ['/srv/acme/shop.git', null],
  ['file:///acme/shop', null],
] as const)('the remote %s', async ([url, expected]) => {
  const found = await parseRemote(url, { PATH: '' })
  expect(found && `${found.host} ${found.owner} ${found.name}`).toBe(expected)
})

test('a token comes from gh, a paste or a command, and goes to no host that the user did not name', async ({
  sandbox,
}) => {
  const github = await startGitHub()
  onTestFinished(github.close)
  const path = sandbox.repo('shop', { remote: true })
  github.repo('acme/shop', `${path}.git`)
  sandbox.env.GITHUB_API_URL = `${github.url}/api/v3`
  sandbox.git(path, 'remote', 'set-url', 'origin', 'https://github.example.com/acme/shop.git')
  await sandbox.json('project', 'add', path)
  const host = 'github.example.com'
  const complaint = async () => (await sandbox.muster('prs', '--refresh')).stderr
  expect(await complaint()).toContain(`There is no token for ${host}`)
  expect(github.requests).toEqual([])

  const secrets = join(sandbox.musterHome, 'secrets.json')
  expect((await sandbox.muster('connect', host, '--token', 'wrong')).stderr).toContain('refuses the token')
  const pasted = await sandbox.musterWith({ input: `\uFEFF${github.token}\r\n` }, 'connect', host, '--token', '-')
  expect(pasted).toMatchObject({ stdout: `Connected to ${host} as me.\n`, stderr: expect.stringContaining(secrets) })
  expect(statSync(secrets).mode & 0o777).toBe(0o600)
  expect(await complaint()).toBe('')

  writeFiles(sandbox.home, { token: github.token })
  await sandbox.json('connect', host, '--token-command', 'cat ~/token')
  expect(readFileSync(secrets, 'utf8')).not.toContain(github.token)
  writeFiles(sandbox.home, { token: (github.token = 'renewed') })
  expect(await complaint()).toBe('')

  await sandbox.json('connect', host, '--forget')
  expect(await complaint()).toContain('There is no token')
  writeFiles(sandbox.bin, { gh: `#!/bin/sh\n[ "$*" = "auth token --hostname=${host}" ] && cat ~/token\n` })
  await sandbox.run('chmod', ['+x', join(sandbox.bin, 'gh')])
  expect(await complaint()).toBe('')
})

test('a remote cannot draw an enterprise token to its host', async ({ sandbox }) => {
  const path = sandbox.repo('shop')
  sandbox.git(path, 'remote', 'add', 'origin', 'https://github.localhost/acme/shop.git')
  Object.assign(sandbox.env, { GH_TOKEN: 'cloud', GH_ENTERPRISE_TOKEN: 'enterprise' })
  await sandbox.json('project', 'add', path, '--base', 'main')
  expect((await sandbox.muster('prs', '--refresh')).stderr).toContain('There is no token for github.localhost')
})

test('50 unchanged PRs in 3 repositories cost two requests and ten points at most [long]', async ({ sandbox }) => {
  const { github, repo, path, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  const projects = [{ name: 'shop', repo, path }]
  for (const name of ['api', 'docs']) {
    const folder = sandbox.repo(name, { remote: true })
    projects.push({ name, path: folder, repo: github.repo(`acme/${name}`, `${folder}.git`) })
    await sandbox.json('project', 'add', folder, '--github', `acme/${name}`, '--no-reactions')
  }
  for (const [place, project] of projects.entries()) {
    const agents = await sandbox.json('spawn', project.name, '--count', place ? '17' : '16', '--', 'cat')
    const commit = sandbox.commit(project.path, { change: '' })
    sandbox.git(project.path, 'push', 'origin', ...agents.map(({ branch }) => `${commit}:refs/heads/${branch}`))
    for (const { branch } of agents)
      project.repo
        .pull({ head: branch ?? '' })
        .review({ author: 'reviewer', state: 'COMMENTED', threads: [{ path: 'a', line: 1, body: 'Hm' }] })
    project.repo.check(commit, 'test', 'failure')
  }
  expect((await prs()).filter(({ agent, unresolvedThreads }) => agent && unresolvedThreads === 1)).toHaveLength(50)
  expect(github.requests.length).toBeLessThan(20)
  github.requests.length = 0
  await prs()
  expect(github.requests.length).toBeLessThanOrEqual(2)
  expect(github.requests.reduce((sum, { cost }) => sum + cost, 0)).toBeLessThanOrEqual(10)

  github.failNext(502)
  expect((await prs()).filter(({ staleSince }) => !staleSince)).toHaveLength(50)
})

test('30 branches with no PR cost two requests at most [long]', async ({ sandbox }) => {
  const { github, path, prs } = await shopOnGitHub(sandbox)
  const agents = await sandbox.json('spawn', 'shop', '--count', '30', '--', 'cat')
  sandbox.git(path, 'push', 'origin', ...agents.map(({ branch }) => `${branch}`))
  await prs()
  github.requests.length = 0
  expect(await prs()).toEqual([])
  expect(github.requests.length).toBeOneOf([1, 2])
})

test('a PR with 150 threads and 150 checks is read whole [long]', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox)
  const { pr } = await agentWithPull()
  const threads = Array.from({ length: 150 }, (_, line) => ({ path: 'a.ts', line: line + 1, body: `Finding ${line}.` }))
  for (const [place] of threads.entries()) pr.check(`job ${place}`, place === 149 ? 'pending' : 'success')
  pr.review({ author: 'reviewer', state: 'COMMENTED', threads })
  for (const thread of pr.threads.slice(0, 5)) thread.resolve()
  expect(await prs()).toMatchObject([{ unresolvedThreads: 145, checks: { state: 'pending', total: 150, passed: 149 } }])
  const [prompt, ...others] = await reactionsOf(sandbox)
  expect(prompt?.match(/Finding \d+/g)).toHaveLength(145)
  expect(prompt).toContain('> a.ts:150\nreviewer wrote:\n> Finding 149.')
  expect(others).toEqual([])
})

test('when GitHub fails, the last data stays with its cause, and nothing is concluded [long]', async ({ sandbox }) => {
  const { github, repo, agentWithPull, prs } = await shopOnGitHub(sandbox)
  const { pr } = await agentWithPull()
  pr.check('test', 'failure')
  await prs()
  const expectKept = async (cause: string) => {
    const { stdout, stderr } = await sandbox.muster('prs', '--refresh', '--json')
    expect(stderr).toContain(cause)
    expect(stderr).toContain('Last checked')
    expect(JSON.parse(stdout)).toMatchObject([
      { state: 'open', checks: { state: 'failed' }, staleSince: expect.any(String) },
    ])
  }
  const faults = [
    [401, 'refuses the token in GH_TOKEN. Give a new one'],
    [403, 'answered with status 403'],
    [502, 'failed with status 502'],
    ['reset', 'cannot be reached'],
  ] as const
  for (const [fault, cause] of faults) {
    github.failNext(fault, 100)
    await expectKept(cause)
    github.recover()
  }
  github.failNext(502, 100)
  await crash(sandbox, 'core')
  await expectKept('status 502')
  github.recover()
  repo.unreadable = true
  await expectKept('Could not resolve')
  expect(await sandbox.json('cleanup')).toEqual([])
  repo.unreadable = false

  const isFresh = async () => (await prs())[0]?.staleSince === null
  for (const limit of ['primary-limit', 'secondary-limit'] as const) {
    const liftedAt = Date.now() + 3000
    github.requests.length = 0
    github.failNext(limit, 1, { seconds: 4 })
    await expectKept('Muster waits until')
    await expect.poll(isFresh, { interval: 500 }).toBe(true)
    expect(Date.now()).toBeGreaterThan(liftedAt)
    expect(github.requests.length).toBeLessThanOrEqual(5)
  }
  expect(await reactionsOf(sandbox)).toHaveLength(1)
})

test('a call that was taken back unseen comes again, and one that was seen does not', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox)
  const { pr } = await agentWithPull()
  const reasonsAfter = async (outcome: 'pending' | 'success') => {
    pr.check('test', outcome)
    await prs()
    return (await statusOf(sandbox)).attention.map(({ reason }) => reason).join()
  }
  const rerun = async () => [await reasonsAfter('pending'), await reasonsAfter('success')]
  expect([await rerun(), await rerun()]).toEqual([
    ['', 'ready'],
    ['', 'ready'],
  ])
  await sandbox.json('seen', 'shop-1')
  expect(await rerun()).toEqual(['', ''])
})

test('a token that stops working calls the user once, until it works again', async ({ sandbox }) => {
  const { github, agentWithPull, prs } = await shopOnGitHub(sandbox)
  for (const { pr } of [await agentWithPull(), await agentWithPull()]) pr.check('test', 'pending')
  const calls = async () => (await prs()) && (await sandbox.json('status')).flatMap(({ attention }) => attention)
  expect(await calls()).toEqual([])
  github.failNext(401, 100)
  await prs()
  expect(await calls()).toMatchObject([{ reason: 'pr', detail: expect.stringContaining('refuses the token') }])
  github.recover()
  expect(await calls()).toEqual([])
})

test('an organization that refuses the token does not hide the PRs elsewhere', async ({ sandbox }) => {
  const { github, repo, path } = await shopOnGitHub(sandbox)
  sandbox.git(path, 'push', 'origin', `${sandbox.commit(path, { b: '' })}:refs/heads/mine`)
  const closed = github.repo('corp/closed', `${path}.git`, { needsSignOn: true })
  closed.pull({ head: 'mine' })
  const { url } = repo.pull({ head: 'mine' })
  const { stdout, stderr } = await sandbox.muster('prs', '--refresh', '--json')
  expect([JSON.parse(stdout), stderr]).toMatchObject([[{ url }], ''])
})

test('an Enterprise Server that lacks newer fields is asked without them', async ({ sandbox }) => {
  const { github, repo, agentWithPull, prs } = await shopOnGitHub(sandbox)
  github.lacks = ['isInMergeQueue', 'isMergeQueueEnabled', 'closedByPullRequestsReferences']
  await agentWithPull()
  repo.issue({ title: 'Slow search' })
  expect(await prs()).toMatchObject([{ agent: 'shop-1', staleSince: null }])
  expect(await sandbox.json('spawn', 'shop', '2', '--', 'cat')).toMatchObject([{ issue: '2' }])
  expect(await sandbox.json('issues', 'shop')).toMatchObject([{ takenBy: 'shop-2' }])
})

test('a low budget slows polling, but only until it is renewed', () => {
  const pace = (remaining: number) => paceAfter(4, { remaining, resetAt: Date.now() + 600_000 }, 10_000) / 1000
  expect([4000, 120, 2, 0].map((remaining) => Math.round(pace(remaining) / 10) * 10)).toEqual([10, 60, 600, 600])
})

test('a poll that fell due while the computer slept comes soon after it wakes, and a clock set back delays none', async () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const config = { current: { github: { enabled: false, pollEvery: 3600 } } }
  const context = { config, fleet: { all: [] }, pulls: { tracked: new Map(), hosts: new Map() } }
  const afterPoll = vi.fn(async () => {})
  new Poller(context as unknown as PollContext, afterPoll).start()
  await vi.advanceTimersByTimeAsync(60_000)
  expect(afterPoll).toHaveBeenCalledTimes(1)
  vi.setSystemTime(Date.now() + 3_600_000)
  await vi.advanceTimersByTimeAsync(15_000)
  expect(afterPoll).toHaveBeenCalledTimes(2)
  vi.setSystemTime(Date.now() - 36_000_000)
  await vi.advanceTimersByTimeAsync(3_600_000)
  expect(afterPoll).toHaveBeenCalledTimes(3)
})

test('a host that is not GitHub is asked for no token again, and delays no other [long]', async ({ sandbox }) => {
  const github = await startGitHub()
  onTestFinished(github.close)
  sandbox.env.GITHUB_API_URL = github.url
  sandbox.configure({ github: { pollEvery: 1 } })
  const gh = `#!/bin/sh\necho "$3" >> ~/asked\n[ "$3" = --hostname=github.com ] && echo ${github.token}\n`
  writeFiles(sandbox.bin, { gh })
  await sandbox.run('chmod', ['+x', join(sandbox.bin, 'gh')])
  const [other, shop] = [sandbox.repo('other'), sandbox.repo('shop', { remote: true })]
  sandbox.git(other, 'remote', 'add', 'origin', 'https://forge.localhost/acme/other.git')
  github.repo('acme/shop', `${shop}.git`)
  await sandbox.json('project', 'add', other, '--base', 'main')
  await sandbox.json('project', 'add', shop, '--github', 'acme/shop')
  const askedAfterPolls = async () => {
    github.requests.length = 0
    await expect.poll(() => github.requests.length).toBeGreaterThan(2)
    return readFileSync(join(sandbox.home, 'asked'), 'utf8')
  }
  const asked = await askedAfterPolls()
  expect(asked).toContain('forge.localhost')
  expect(await askedAfterPolls()).toBe(asked)
})

test('a request that hangs is given up [long]', async ({ sandbox }) => {
  const { github, agentWithPull, prs } = await shopOnGitHub(sandbox)
  await agentWithPull()
  await prs()
  github.failNext('hang')
  expect((await sandbox.muster('prs', '--refresh')).stderr).toContain('did not answer in time')
  expect(await prs()).toMatchObject([{ staleSince: null }])
})

test('switched off, it makes no request', async ({ sandbox }) => {
  const { github, agentWithPull, prs } = await shopOnGitHub(sandbox, { config: { github: { enabled: false } } })
  await agentWithPull()
  expect(await prs()).toEqual([])
  expect((await sandbox.muster('spawn', 'shop', '1')).stderr).toContain('switched off')
  expect(github.requests).toEqual([])
})

test('markup, escape sequences and shell syntax stay text in the CLI and the page', async ({ sandbox }) => {
  const { agentWithPull, prs } = await shopOnGitHub(sandbox, { flags: ['--no-reactions'] })
  const { pr } = await agentWithPull(undefined, HOSTILE)
  pr.check(HOSTILE, 'failure')
  pr.comment({ author: 'stranger', association: 'NONE', body: HOSTILE })
  await prs()
  const listing = outputOf(await sandbox.muster('prs'))
  expect(listing.match(/\$\(touch pwned\)/g)?.length).toBeGreaterThanOrEqual(3)
  expect(listing).not.toMatch(/[^\P{Cc}\n]/u)
  const page = outputOf(await sandbox.muster('prs', '--html'))
  expect(page).toContain(`<a href="${pr.url}">&#60;img src=x onerror=alert(1)&#62;`)
  expect(page).not.toMatch(/<(img|script|link)|[^\P{Cc}\n]/u)
  await sandbox.muster('prs', '--html', 'board.html')
  expect(readFileSync(join(sandbox.home, 'board.html'), 'utf8')).toContain('Needs you · 1')
  const asAgent = await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'prs', '--json')
  expect((JSON.parse(asAgent.stdout) as PullView[])[0]?.heldComments).toMatchObject([{ author: 'stranger', text: '' }])
})
