import { z } from 'zod'
import type { IssueView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { allPages, page, PAGE_INFO, PAGE_SIZE, type Page } from '../github/questions'
import type { Issue, IssueFilter } from '../issues/issue'
import type { LinearApi } from './api'

const ENDED = ['completed', 'canceled', 'duplicate']
const NOT_BEGUN = ['triage', 'backlog', 'unstarted']

const nodes = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z.object({ nodes: z.array(item) }).transform((list) => list.nodes)

const comment = z.object({
  body: z.string(),
  createdAt: z.string(),
  user: z.object({ id: z.string(), displayName: z.string(), guest: z.boolean(), app: z.boolean() }).nullable(),
})

const ticket = z.object({
  id: z.string(),
  identifier: z.string(),
  title: z.string(),
  description: z.string().nullable(),
  url: z.string(),
  branchName: z.string(),
  state: z.object({ type: z.string() }),
  creator: z.object({ id: z.string() }).nullable(),
  attachments: nodes(z.object({ url: z.string() })),
  comments: page(comment),
})

const TICKET = `query Ticket($id: String!, $after: String) { issue(id: $id) {
  id identifier title description url branchName state { type } creator { id } attachments(first: 50) { nodes { url } }
  comments(first: ${PAGE_SIZE}, after: $after) { ${PAGE_INFO} nodes { body createdAt user { id displayName guest app } } } } }`

/** Comments that an integration copied in, as from a public issue or a customer's mail, have no user. */
export async function readTicket(api: LinearApi, key: string): Promise<Omit<Issue, 'openPull'> & { links: string[] }> {
  const read = async (after: string | null): Promise<z.output<typeof ticket>> =>
    (await api.request(TICKET, { id: key, after }, z.object({ issue: ticket }))).issue
  const found = await read(null)
  const comments = await allPages(async (after) => (await read(after)).comments, found.comments)
  return {
    key: found.identifier,
    linearId: found.id,
    title: oneLine(found.title),
    url: found.url,
    body: found.description ?? '',
    branch: found.branchName,
    comments: comments
      .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
      .flatMap(({ user, body }) =>
        user && (user.id === found.creator?.id || (!user.guest && !user.app)) ? { author: user.displayName, body } : [],
      ),
    isOpen: !ENDED.includes(found.state.type),
    links: found.attachments.map(({ url }) => url),
  }
}

const listed = z.object({
  identifier: z.string(),
  title: z.string(),
  url: z.url({ protocol: /^https?$/ }),
  updatedAt: z.string(),
  labels: nodes(z.object({ name: z.string() })),
  assignee: z.object({ displayName: z.string() }).nullable(),
})

const TICKETS = `query Tickets($filter: IssueFilter, $after: String) {
  issues(filter: $filter, first: ${PAGE_SIZE}, after: $after, orderBy: updatedAt) { ${PAGE_INFO}
    nodes { identifier title url updatedAt labels(first: 10) { nodes { name } } assignee { displayName } } } }`

export async function listTickets(
  api: LinearApi,
  { search, label, assignee, team }: IssueFilter & { team?: string },
  limit: number,
): Promise<IssueView[]> {
  const person = assignee?.replace(/^@/, '') ?? ''
  const filter = {
    state: { type: { nin: ENDED } },
    team: team && { key: { eqIgnoreCase: team } },
    title: search && { containsIgnoreCase: search },
    labels: label && { some: { or: label.map((name) => ({ name: { eqIgnoreCase: name } })) } },
    assignee:
      assignee &&
      (assignee === '@me'
        ? { isMe: { eq: true } }
        : { [person.includes('@') ? 'email' : 'displayName']: { eqIgnoreCase: person } }),
  }
  const read = async (after: string | null): Promise<Page<z.output<typeof listed>>> =>
    (await api.request(TICKETS, { filter, after }, z.object({ issues: page(listed) }))).issues
  return (await allPages(read, undefined, ({ length }) => length >= limit)).map((found) => ({
    key: found.identifier,
    source: 'linear',
    title: oneLine(found.title),
    url: found.url,
    labels: found.labels.map(({ name }) => oneLine(name)),
    assignees: found.assignee ? [oneLine(found.assignee.displayName)] : [],
    updatedAt: found.updatedAt,
    takenBy: null,
  }))
}

const succeeded = z.object({ result: z.object({ success: z.literal(true) }) })

/** A link with that address is updated, so this can be repeated. */
export async function attach(api: LinearApi, issueId: string, link: { url: string; title: string }): Promise<void> {
  const mutation =
    'mutation Attach($input: AttachmentCreateInput!) { result: attachmentCreate(input: $input) { success } }'
  await api.request(mutation, { input: { issueId, ...link } }, succeeded)
}

const states = z.object({
  issue: z.object({
    state: z.object({ type: z.string() }),
    team: z.object({ states: nodes(z.object({ id: z.string(), type: z.string(), position: z.number() })) }),
  }),
})

/** To the team's first state of that type, and never backwards. */
export async function moveTicket(api: LinearApi, id: string, to: 'started' | 'completed'): Promise<void> {
  const query = `query States($id: String!) {
    issue(id: $id) { state { type } team { states(first: 100) { nodes { id type position } } } } }`
  const { state, team } = (await api.request(query, { id }, states)).issue
  const [next] = team.states.filter(({ type }) => type === to).sort((a, b) => a.position - b.position)
  if (!next || (to === 'started' ? !NOT_BEGUN.includes(state.type) : ENDED.includes(state.type))) return
  const mutation = `mutation Move($id: String!, $input: IssueUpdateInput!) {
    result: issueUpdate(id: $id, input: $input) { success } }`
  await api.request(mutation, { id, input: { stateId: next.id } }, succeeded)
}
