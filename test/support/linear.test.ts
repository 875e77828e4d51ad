import { GraphQLSchema, validateSchema } from 'graphql'
import { expect, onTestFinished, test } from 'vitest'
import { startLinear, type Linear } from './linear'
import { linearSchema } from './linear-schema'

async function start() {
  const linear = await startLinear()
  onTestFinished(linear.close)
  return linear
}

async function ask(linear: Linear, query: string, variables = {}, authorization = linear.key) {
  const body = JSON.stringify({ query, variables })
  const response = await fetch(linear.url, { method: 'POST', headers: { authorization }, body })
  return { status: response.status, ...(await response.json()) }
}

test('the schema that is derived from the SDK is a valid one', () => {
  const schema = linearSchema()
  expect(validateSchema(new GraphQLSchema({ ...schema.toConfig(), assumeValid: false }))).toEqual([])
})

test('refuses what Linear would', async () => {
  const linear = await start()
  const refusal = async (query: string) => (await ask(linear, query)).errors[0].message
  expect(await refusal('{ viewer { login } }')).toContain('Cannot query field "login"')
  expect(await refusal('{ issues(filter: { title: { like: "a" } }) { nodes { id } } }')).toContain(
    'unknown field "like"',
  )
  expect(await refusal('{ issue { id } }')).toContain('is required')
  expect(await refusal('{ issue(id: "INT-9") { id } }')).toBe('Entity not found: Issue')
  expect(await refusal('{ viewer { timezone } }')).toContain('does not model User.timezone')
  expect(await ask(linear, '{ viewer { id } }', {}, `Bearer ${linear.key}`)).toMatchObject({ status: 401 })
  linear.failNext('rate-limit')
  expect(await ask(linear, '{ viewer { id } }')).toMatchObject({
    status: 400,
    errors: [{ extensions: { code: 'RATELIMITED' } }],
  })
})

test('filters, searches and pages', async () => {
  const linear = await start()
  linear.issue({ identifier: 'INT-1', title: 'Fix the cart', labels: ['bug'], assignee: 'me' })
  linear.issue({ identifier: 'INT-2', title: 'Fix the till', labels: ['bug'], state: 'completed' })
  linear.issue({ identifier: 'WEB-3', title: 'Add a cart' })
  const query = `query ($filter: IssueFilter, $after: String) {
    issues(filter: $filter, first: 2, after: $after) { nodes { identifier } pageInfo { endCursor } }
  }`
  const found = async (variables: object) =>
    (await ask(linear, query, variables)).data.issues.nodes.map((node) => node.identifier)
  expect(await found({ filter: { labels: { name: { eq: 'bug' } }, state: { type: { nin: ['completed'] } } } })).toEqual(
    ['INT-1'],
  )
  expect(
    await found({ filter: { or: [{ assignee: { isMe: { eq: true } } }, { team: { key: { eq: 'WEB' } } }] } }),
  ).toEqual(['WEB-3', 'INT-1'])
  expect(await found({ after: (await ask(linear, query)).data.issues.pageInfo.endCursor })).toEqual(['INT-1'])
  expect(
    (await ask(linear, '{ searchIssues(term: "cart", first: 5) { totalCount } }')).data.searchIssues.totalCount,
  ).toBe(2)
})

test('tells authors apart, attaches a link once and moves a ticket', async () => {
  const linear = await start()
  const comments = [
    { user: 'visitor', guest: true, body: 'a' },
    { external: 'stranger', body: 'b' },
    { bot: true, body: 'c' },
  ]
  const ticket = linear.issue({ identifier: 'INT-1', title: 'Fix the cart', comments })
  const { data } = await ask(
    linear,
    `{ issue(id: "INT-1") {
    id team { states { nodes { id name } } }
    comments { nodes { user { guest app } externalUser { name } botActor { name } } }
  } }`,
  )
  expect(data.issue.comments.nodes).toEqual([
    { user: null, externalUser: null, botActor: { name: 'bot' } },
    { user: null, externalUser: { name: 'stranger' }, botActor: null },
    { user: { guest: true, app: false }, externalUser: null, botActor: null },
  ])
  const change = `mutation ($id: String!, $stateId: String!, $title: String!) {
    attachmentCreate(input: { issueId: $id, url: "https://example.com/1", title: $title }) { success }
    issueUpdate(id: $id, input: { stateId: $stateId }) { success }
  }`
  const stateId = data.issue.team.states.nodes.find(({ name }) => name === 'In Review').id
  for (const title of ['Old', 'New']) await ask(linear, change, { id: data.issue.id, stateId, title })
  expect(ticket.attachments).toEqual([{ url: 'https://example.com/1', title: 'New' }])
  expect(ticket.state).toEqual({ name: 'In Review', type: 'started' })
})
