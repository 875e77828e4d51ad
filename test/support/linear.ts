import { randomBytes, randomUUID } from 'node:crypto'
import { connection, listen, now, readCall, Refusal, run, unmodelled, type Page, type Reply } from './graphql-service'
import { matches, type Filter } from './linear-filter'
import { linearSchema } from './linear-schema'

const VIEWER = 'me'

/** Out of order, as Linear may list them. */
const STATES = [
  { name: 'In Review', type: 'started', position: 1002 },
  { name: 'Shipped', type: 'completed', position: 3 },
  { name: 'Inbox', type: 'triage', position: 0 },
  { name: 'In Progress', type: 'started', position: 2 },
  { name: 'Someday', type: 'backlog', position: 0 },
  { name: 'Up Next', type: 'unstarted', position: 1 },
  { name: 'Dropped', type: 'canceled', position: 4 },
  { name: 'Duplicate', type: 'duplicate', position: 5 },
] as const

type State = (typeof STATES)[number]
type Fault = 'rate-limit' | 401 | 500

interface CommentOptions {
  user?: string
  guest?: boolean
  /** Someone outside the workspace, who wrote through an integration. */
  external?: string
  /** An integration, or with `user` an app's own user. */
  bot?: boolean | string
  body: string
}

export interface TicketOptions {
  identifier: string
  title: string
  description?: string
  branchName?: string
  labels?: string[]
  assignee?: string
  state?: State['type']
  creator?: string | null
  comments?: CommentOptions[]
}

export type Ticket = ReturnType<typeof newTicket>
export type Linear = Awaited<ReturnType<typeof startLinear>>

/** A Linear on loopback, with the real schema. The viewer is `me`. */
export async function startLinear() {
  const key = `lin_api_${randomBytes(20).toString('hex')}`
  const tickets: Ticket[] = []
  const faults: { fault: Fault; seconds: number }[] = []
  const requests: { operation: string; authorization?: string; variables: Record<string, unknown> }[] = []
  const server = await listen(({ headers: { authorization } }, body) => {
    const call = readCall(linearSchema(), body)
    requests.push({ operation: call.operation, authorization, variables: call.variables })
    const next = faults.shift()
    if (next || authorization !== key) return faultReply(next?.fault ?? 401, next?.seconds)
    const result = run(linearSchema(), call, rootView(tickets))
    return { status: result.data === undefined ? 400 : 200, body: result }
  })
  const url = `${server.url}/graphql`
  return {
    url,
    key,
    env: { LINEAR_API_KEY: key, LINEAR_API_URL: url },
    requests,
    close: server.close,
    failNext(fault: Fault, times = 1, { seconds = 2 } = {}) {
      faults.push(...Array.from({ length: times }, () => ({ fault, seconds })))
    },
    issue(options: TicketOptions) {
      const ticket = newTicket(options)
      tickets.push(ticket)
      return ticket
    },
  }
}

function faultReply(fault: Fault, seconds = 0): Reply {
  const body = (message: string, code: string, type: string) => ({ errors: [{ message, extensions: { code, type } }] })
  if (fault === 500)
    return { status: 500, body: body('Internal server error', 'INTERNAL_SERVER_ERROR', 'internal error') }
  if (fault === 401) {
    return {
      status: 401,
      body: body('Authentication required, not authenticated', 'AUTHENTICATION_ERROR', 'authentication error'),
    }
  }
  const headers = {
    'x-ratelimit-requests-limit': '2500',
    'x-ratelimit-requests-remaining': '0',
    'x-ratelimit-requests-reset': String(Date.now() + seconds * 1000),
  }
  return { status: 400, headers, body: body('Rate limit exceeded', 'RATELIMITED', 'ratelimited') }
}

function newTicket({ identifier, title, state = 'unstarted', comments = [], ...options }: TicketOptions) {
  const slug =
    title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? ''
  const [first] = STATES.filter(({ type }) => type === state).sort((one, other) => one.position - other.position)
  const { name, type } = first as State
  return {
    id: randomUUID(),
    identifier,
    title,
    url: `https://linear.app/acme/issue/${identifier}/${slug}`,
    branchName: `${VIEWER}/${identifier.toLowerCase()}-${slug}`,
    ...options,
    state: { name, type },
    comments: comments.map((comment) => ({ ...comment, id: randomUUID(), createdAt: now() })),
    attachments: [] as { url: string; title: string }[],
    createdAt: now(),
    updatedAt: now(),
  }
}

function userView(name: string, { guest = false, app = false } = {}) {
  return {
    id: `user-${name}`,
    name,
    displayName: name,
    email: `${name}@example.com`,
    isMe: name === VIEWER,
    guest,
    app,
  }
}

function filtered<View>(views: View[]) {
  return ({ filter }: { filter?: Filter }) => views.filter((view) => matches(view, filter))
}

/** Newest first, as Linear lists things. */
function listed<View extends { createdAt: string; updatedAt: string }>(views: View[]) {
  return ({ filter, orderBy = 'createdAt' }: { filter?: Filter; orderBy?: 'createdAt' | 'updatedAt' }) =>
    filtered(views)({ filter }).sort((one, other) => other[orderBy].localeCompare(one[orderBy]))
}

function statesOf({ identifier }: Ticket) {
  return STATES.map((state) => ({ ...state, id: `state-${identifier.split('-')[0]}-${state.type}-${state.position}` }))
}

function commentView({ user = VIEWER, guest, external, bot, ...comment }: Ticket['comments'][number], named: boolean) {
  const isIntegration = Boolean(bot) && !named
  return {
    ...comment,
    updatedAt: comment.createdAt,
    user: external || isIntegration ? null : userView(user, { guest, app: Boolean(bot) }),
    externalUser: external ? { id: `external-${external}`, name: external, displayName: external } : null,
    botActor: isIntegration ? { id: 'bot', type: 'integration', name: bot === true ? 'bot' : bot } : null,
  }
}

function attachmentView(ticket: Ticket, attachment: Ticket['attachments'][number]) {
  return { ...attachment, id: `${ticket.id}-${ticket.attachments.indexOf(attachment)}` }
}

function ticketView(ticket: Ticket) {
  const { description = null, creator = VIEWER, assignee, labels = [] } = ticket
  const [key, number] = ticket.identifier.split('-')
  const states = statesOf(ticket)
  return {
    ...ticket,
    number: Number(number),
    description,
    creator: creator === null ? null : userView(creator),
    assignee: assignee ? userView(assignee) : null,
    labels: filtered(labels.map((name) => ({ id: `label-${name}`, name }))),
    state: states.find(({ name }) => name === ticket.state.name),
    team: { id: `team-${key}`, key, name: key, states: filtered(states) },
    comments: listed(ticket.comments.map((comment) => commentView(comment, comment.user !== undefined))),
    attachments: filtered(ticket.attachments.map((attachment) => attachmentView(ticket, attachment))),
  }
}

function refuse(message: string): never {
  throw new Refusal(message, { extensions: { code: 'INPUT_ERROR', type: 'invalid input', userError: true } })
}

function rootView(tickets: Ticket[]) {
  const find = (id: string) =>
    tickets.find((ticket) => ticket.id === id || ticket.identifier === id.toUpperCase()) ??
    refuse('Entity not found: Issue')
  const done = { success: true, lastSyncId: Date.now() }
  return {
    viewer: userView(VIEWER),
    issue: ({ id }: { id: string }) => ticketView(find(id)),
    issues: listed(tickets.map(ticketView)),
    searchIssues: (args: Page & { term: string; filter?: Filter }) => {
      const words = args.term.toLowerCase().split(/\s+/)
      const found = tickets.filter(({ identifier, title, description = '' }) =>
        words.every((word) => `${identifier} ${title} ${description}`.toLowerCase().includes(word)),
      )
      return connection(listed(found.map(ticketView))(args), args)
    },
    attachmentCreate: ({
      input: { issueId, url, title },
    }: {
      input: { issueId: string; url: string; title: string }
    }) => {
      const ticket = find(issueId)
      const known = ticket.attachments.find((attachment) => attachment.url === url)
      const attachment = Object.assign(known ?? {}, { url, title })
      if (!known) ticket.attachments.push(attachment)
      return { ...done, attachment: attachmentView(ticket, attachment) }
    },
    issueUpdate: ({ id, input: { stateId, ...others } }: { id: string; input: { stateId?: string } }) => {
      for (const name of Object.keys(others)) unmodelled(`IssueUpdateInput.${name}`)
      const ticket = find(id)
      const { name, type } =
        statesOf(ticket).find((state) => state.id === stateId) ?? refuse('Entity not found: WorkflowState')
      Object.assign(ticket, { state: { name, type }, updatedAt: now() })
      return { ...done, issue: ticketView(ticket) }
    },
  }
}
