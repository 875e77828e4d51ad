import { expect, onTestFinished } from 'vitest'
import { test } from './fixtures'
import { startGitHub } from './github'
import type { Sandbox } from './sandbox'

async function start(sandbox: Sandbox) {
  const github = await startGitHub()
  onTestFinished(github.close)
  const clone = sandbox.repo('shop', { remote: true })
  const repo = github.repo('acme/shop', `${clone}.git`)
  const post = (path: string, body: object, token = github.token) =>
    fetch(github.url + path, {
      method: 'POST',
      headers: { authorization: `bearer ${token}` },
      body: JSON.stringify(body),
    })
  const ask = async (query: string, variables = {}) => (await post('/graphql', { query, variables })).json()
  /** Commits on a branch, which starts from the first commit, and pushes. */
  const push = (branch: string, files: Record<string, string>, remote = 'origin') => {
    sandbox.git(
      clone,
      'checkout',
      ...(sandbox.git(clone, 'branch', '--list', branch) ? [branch] : ['-b', branch, 'main']),
    )
    const commit = sandbox.commit(clone, files)
    sandbox.git(clone, 'push', remote, branch)
    return commit
  }
  const mutate = async (name: string, input: object) => {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`
    const { errors } = await ask(`mutation ($input: ${type}!) { ${name}(input: $input) { clientMutationId } }`, {
      input,
    })
    return errors?.[0].message
  }
  return { github, repo, post, ask, push, mutate }
}

const inShop = (fields: string) => `{ repository(owner: "acme", name: "shop") { ${fields} } }`

const BY_BRANCH = `query ByBranch($branch: String!) {
  rateLimit { cost nodeCount remaining resetAt }
  gone: repository(owner: "acme", name: "gone") { id }
  shop: repository(owner: "acme", name: "shop") {
    pullRequests(headRefName: $branch, first: 3, orderBy: { field: CREATED_AT, direction: DESC }) { nodes { ...Summary } }
  }
}
fragment Summary on PullRequest {
  id number url title state isDraft createdAt updatedAt mergedAt totalCommentsCount additions deletions changedFiles
  baseRefName headRefName headRefOid isCrossRepository headRepositoryOwner { login }
  mergeable mergeStateStatus reviewDecision isInMergeQueue autoMergeRequest { mergeMethod }
  closingIssuesReferences(first: 1) { nodes { number } }
  latestOpinionatedReviews(first: 10) { nodes { state author { login } } }
  reviewThreads(first: 100) { totalCount nodes { isResolved } }
  commits(last: 1) { nodes { commit { statusCheckRollup { state contexts(first: 100) { nodes {
    ... on StatusContext { context state targetUrl createdAt }
    ... on CheckRun {
      databaseId name status conclusion startedAt detailsUrl
      checkSuite { app { slug } workflowRun { event workflow { name } } }
    }
  } } } } } }
}`

test('refuses what GitHub would, and what it does not model', async ({ sandbox }) => {
  const { ask, post } = await start(sandbox)
  const refusal = async (fields: string) => (await ask(inShop(fields))).errors[0].message
  expect(await refusal('colour')).toContain('Cannot query field "colour"')
  expect(await refusal('issues { nodes { id } }')).toContain('You must provide a `first` or `last`')
  expect(await refusal('issues(first: 101) { nodes { id } }')).toContain('Requesting 101 records')
  const deep =
    'pullRequests(first: 100) { nodes { reviews(first: 100) { nodes { comments(first: 100) { totalCount } } } } }'
  expect(await refusal(deep)).toContain('1,010,100 possible nodes')
  expect(await refusal('homepageUrl')).toContain('does not model Repository.homepageUrl')
  expect(await refusal('collaborators(affiliation: DIRECT) { totalCount }')).toContain('collaborators(affiliation:)')
  expect((await post('/api/graphql', { query: '{ viewer { login } }' }, 'wrong')).status).toBe(401)
})

test('a pull request follows its branch, and its checks stay with their commit', async ({ sandbox }) => {
  const { repo, ask, push } = await start(sandbox)
  const read = async () => (await ask(BY_BRANCH, { branch: 'cart' })).data.shop.pullRequests.nodes[0]
  repo.issue({ number: 12, title: 'The cart is empty' })
  push('cart', { 'README.md': 'a\nb\n' })
  const pr = repo.pull({ head: 'cart', body: 'Fixes #12' })
  pr.check('test', 'failure')
  pr.status('deploy', 'pending')
  const { data, errors } = await ask(BY_BRANCH, { branch: 'cart' })
  expect(errors).toMatchObject([{ type: 'NOT_FOUND', path: ['gone'] }])
  expect(data.rateLimit).toMatchObject({ cost: 1, nodeCount: 639, remaining: 4999 })
  const before = await read()
  expect(before).toMatchObject({ number: 13, additions: 2, deletions: 1, mergeStateStatus: 'UNSTABLE' })
  expect(before.closingIssuesReferences.nodes).toEqual([{ number: 12 }])
  expect(before.commits.nodes[0].commit.statusCheckRollup.state).toBe('FAILURE')

  const head = push('cart', { 'cart.ts': '' })
  push('main', { 'README.md': 'other\n' })
  const after = await read()
  expect(after).toMatchObject({ headRefOid: head, mergeable: 'CONFLICTING', mergeStateStatus: 'DIRTY' })
  expect(after.commits.nodes[0].commit.statusCheckRollup).toBeNull()
  expect(after.updatedAt).not.toBe(before.updatedAt)
})

test('pages through threads, and says who wrote what', async ({ sandbox }) => {
  const { repo, ask, push } = await start(sandbox)
  push('cart', { 'cart.ts': '' })
  const pr = repo.pull({ head: 'cart' })
  const threads = Array.from({ length: 150 }, (_, line) => ({ path: 'cart.ts', line, body: 'Why?' }))
  pr.review({ author: 'cursor', bot: true, state: 'COMMENTED', threads })
  pr.comment({ author: null, body: 'Gone' })
  const query = `query ($id: ID!, $after: String) { node(id: $id) { ... on PullRequest {
    reviews(last: 5) { nodes { state authorCanPushToRepository ...Words } }
    comments(last: 5) { nodes { ...Words } }
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isOutdated path line originalLine comments(first: 5) { nodes { state pullRequestReview { id } ...Words } } }
    }
  } } }
  fragment Words on Comment { id body createdAt updatedAt authorAssociation author { __typename login } }`
  const { node } = (await ask(query, { id: pr.id })).data
  expect(node.reviews.nodes).toMatchObject([{ authorAssociation: 'NONE', author: { __typename: 'Bot' } }])
  expect(node.comments.nodes).toMatchObject([{ author: null }])
  const rest = await ask(query, { id: pr.id, after: node.reviewThreads.pageInfo.endCursor })
  expect(rest.errors).toBeUndefined()
  expect(rest.data.node.reviewThreads.nodes).toHaveLength(50)
  expect(rest.data.node.reviewThreads.pageInfo.hasNextPage).toBe(false)
})

test.for([
  ['MERGE', 5],
  ['SQUASH', 3],
  ['REBASE', 4],
] as const)('%s merges the expected commit only', async ([mergeMethod, commits], { sandbox }) => {
  const { repo, push, mutate } = await start(sandbox)
  const stale = push('cart', { a: '1' })
  const pr = repo.pull({ head: 'cart' })
  const head = push('cart', { b: '2' })
  push('main', { c: '3' })
  const merge = (expectedHeadOid: string) =>
    mutate('mergePullRequest', { pullRequestId: pr.id, mergeMethod, expectedHeadOid })
  expect(await merge(stale)).toContain('Head branch was modified')
  expect(await merge(head)).toBeUndefined()
  expect(repo.bare.git('ls-tree', '--name-only', 'main')).toBe('README.md\na\nb\nc')
  expect(repo.bare.git('rev-list', '--count', 'main')).toBe(String(commits))
  push('cart', { d: '4' })
  expect([pr.state, pr.head]).toEqual(['MERGED', head])
})

test('opens a pull request from a fork, and auto-merges it when the rules are met', async ({ sandbox }) => {
  const { github, repo, post, push, mutate } = await start(sandbox)
  sandbox.git(sandbox.home, 'clone', '--bare', repo.bare.path, 'fork.git')
  const fork = github.repo('me/shop', `${sandbox.home}/fork.git`, { parent: repo })
  const head = push('cart', { a: '1' }, fork.bare.path)
  const input = { repositoryId: repo.id, baseRefName: 'main', title: 'Cart' }
  expect(await mutate('createPullRequest', { ...input, headRefName: 'me:main' })).toContain('No commits between')
  expect((await post('/api/v3/repos/acme/shop/pulls', { head: 'me:cart', base: 'main', title: 'Cart' })).status).toBe(
    201,
  )
  expect(await mutate('createPullRequest', { ...input, headRefName: 'me:cart' })).toContain('already exists')
  expect(repo.bare.commit('refs/pull/1/head')).toBe(head)

  const pr = repo.pullOf('cart')!
  repo.autoMergeAllowed = true
  expect(await mutate('enablePullRequestAutoMerge', { pullRequestId: pr.id })).toContain('clean status')
  Object.assign(repo, { requiredChecks: ['test'], requiresReview: true })
  expect(await mutate('mergePullRequest', { pullRequestId: pr.id })).toContain('Required status check')
  expect(await mutate('enablePullRequestAutoMerge', { pullRequestId: pr.id })).toBeUndefined()
  pr.check('test', 'success')
  pr.review({ author: 'stranger', association: 'NONE', state: 'APPROVED' })
  expect(pr.state).toBe('OPEN')
  pr.review({ author: 'reviewer', state: 'APPROVED' })
  expect(pr.state).toBe('MERGED')
})

test('lists and searches issues', async ({ sandbox }) => {
  const { repo, ask } = await start(sandbox)
  repo.issue({ title: 'Fix the cart', labels: ['good first'], assignees: ['me'], author: 'reviewer' })
  repo.issue({ title: 'Fix the till', labels: ['good first'], state: 'CLOSED' })
  repo.permissions.reviewer = 'READ'
  const nodes = [{ number: 1 }]
  expect(
    await ask(`{
    search(type: ISSUE, query: "repo:acme/shop is:issue is:open label:\\"good first\\" fix", first: 5) { nodes { ... on Issue { number } } }
    repository(owner: "Acme", name: "shop") {
      issues(first: 5, filterBy: { assignee: "me" }) { nodes { number } }
      collaborators(login: "reviewer", first: 1) { edges { permission } }
    }
  }`),
  ).toEqual({
    data: { search: { nodes }, repository: { issues: { nodes }, collaborators: { edges: [{ permission: 'READ' }] } } },
  })
})

test('serves a log from another origin, and fails on demand', async ({ sandbox }) => {
  const { github, repo, post } = await start(sandbox)
  const { databaseId } = repo.check('main', 'test', 'failure', { log: '##[error]Broken' })
  const headers = { authorization: `token ${github.token}` }
  const log = await fetch(`${github.url}/repos/acme/shop/actions/jobs/${databaseId}/logs`, { headers })
  expect(await log.text()).toMatch(/^\S+\.\d{7}Z ##\[error\]Broken\n$/)
  expect(github.requests).toMatchObject([{ kind: 'rest' }, { kind: 'log', authorization: undefined }])

  const poll = () => post('/graphql', { query: BY_BRANCH, variables: { branch: 'cart' } })
  github.failNext('primary-limit')
  github.failNext('secondary-limit', 1, { seconds: 7 })
  github.failNext('reset')
  const limited = await poll()
  expect([limited.status, limited.headers.get('x-ratelimit-remaining')]).toEqual([200, '0'])
  expect((await poll()).headers.get('retry-after')).toBe('7')
  await expect(poll()).rejects.toThrow('fetch failed')
  expect((await poll()).status).toBe(200)
  github.maxBranches = 0
  expect((await poll()).status).toBe(502)
})
