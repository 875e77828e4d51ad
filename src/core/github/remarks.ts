import { z } from 'zod'
import { Unanswered, type GitHubApi } from './api'
import type { Pull } from './pull'
import { items, readList, repositoryField, time, type List } from './questions'
import { sameName, slugOf, type Repository } from './remotes'

const ACCESS_KEPT_MS = 600_000

/** Something that someone wrote on a PR or an issue. */
export const remark = z.object({
  id: z.string(),
  /** `thread` is the comment that opens one. */
  kind: z.enum(['review', 'approval', 'thread', 'reply', 'comment']),
  review: z.string().nullable(),
  thread: z.string().nullable(),
  place: z.string().nullable(),
  author: z.string().nullable(),
  isBot: z.boolean(),
  canWrite: z.boolean(),
  byViewer: z.boolean(),
  at: z.number(),
  body: z.string(),
  url: z.string(),
})
export type Remark = z.output<typeof remark>

const SAID = 'id body url createdAt viewerDidAuthor authorAssociation author { __typename login }'
const said = z.object({
  id: z.string(),
  body: z.string(),
  url: z.url({ protocol: /^https?$/ }),
  createdAt: time,
  viewerDidAuthor: z.boolean(),
  authorAssociation: z.string(),
  author: z.object({ __typename: z.string(), login: z.string() }).nullable(),
  state: z.string().optional(),
  submittedAt: time.nullish(),
  pullRequestReview: z.object({ id: z.string() }).nullish(),
})
type Said = z.output<typeof said>

const list = (of: string, name: string, more: string, weight: number): List<Said> => ({
  of,
  name,
  selection: `${SAID} ${more}`,
  item: said,
  weight,
})
const REVIEWS = list('PullRequest', 'reviews', 'state submittedAt', 0.5)
const IN_THREAD = list('PullRequestReviewThread', 'comments', 'state pullRequestReview { id }', 0.2)

/** Its reviews, its comments and its unresolved threads, oldest first. Unsent and dismissed ones are left out. */
export async function readRemarks(
  api: GitHubApi,
  { id, repository, unresolved, remarkCount }: Pull,
): Promise<Remark[]> {
  if (remarkCount === 0) return []
  const reviews = readList(api, id, REVIEWS).then((all) =>
    toRemarks(api, repository, all, (each) => ({
      kind: each.state === 'APPROVED' ? 'approval' : 'review',
      review: each.id,
    })),
  )
  const threads = unresolved.map(async ({ id: thread, place }) =>
    toRemarks(api, repository, await readList(api, thread, IN_THREAD), (each, index) => ({
      kind: index === 0 ? 'thread' : 'reply',
      review: each.pullRequestReview?.id ?? null,
      thread,
      place,
    })),
  )
  const found = await Promise.all([reviews, readComments(api, repository, 'PullRequest', id), ...threads])
  return found.flat().sort((a, b) => a.at - b.at)
}

export async function readComments(
  api: GitHubApi,
  repository: Repository,
  of: 'Issue' | 'PullRequest',
  id: string,
): Promise<Remark[]> {
  return toRemarks(api, repository, await readList(api, id, list(of, 'comments', '', 0.5)), () => ({}))
}

function toRemarks(
  api: GitHubApi,
  repository: Repository,
  all: Said[],
  placed: (each: Said, index: number) => Partial<Remark>,
): Promise<Remark[]> {
  const sent = all.filter(({ state }) => state !== 'PENDING' && state !== 'DISMISSED')
  return Promise.all(
    sent.map(async (each, index): Promise<Remark> => ({
      id: each.id,
      kind: 'comment',
      review: null,
      thread: null,
      place: null,
      author: each.author?.login ?? null,
      isBot: each.author?.__typename === 'Bot',
      canWrite: await canWrite(api, repository, each),
      byViewer: each.viewerDidAuthor,
      at: each.submittedAt ?? each.createdAt,
      body: each.body,
      url: each.url,
      ...placed(each, index),
    })),
  )
}

const access = new Map<string, { at: number; canWrite: Promise<boolean> }>()

/** A member or collaborator may have only read access, so GitHub is asked. */
async function canWrite(api: GitHubApi, repository: Repository, each: Said): Promise<boolean> {
  const { author, authorAssociation, viewerDidAuthor } = each
  if (!author || author.__typename === 'Bot') return false
  if (viewerDidAuthor || authorAssociation === 'OWNER') return true
  if (authorAssociation !== 'MEMBER' && authorAssociation !== 'COLLABORATOR') return false
  const key = [api.host, slugOf(repository), author.login].join()
  const known = access.get(key)
  if (known && Math.abs(Date.now() - known.at) < ACCESS_KEPT_MS) return known.canWrite
  const asking = askAccess(api, repository, author.login)
  access.set(key, { at: Date.now(), canWrite: asking })
  asking.catch(() => access.delete(key))
  return asking
}

const collaborators = z.object({
  collaborators: z.object({
    edges: items(z.object({ permission: z.string(), node: z.object({ login: z.string() }) })),
  }),
})

async function askAccess(api: GitHubApi, repository: Repository, login: string): Promise<boolean> {
  try {
    const found = await api.ask({
      field: (bind) =>
        repositoryField(
          bind,
          repository,
          `collaborators(login: ${bind('String', login)}, first: 1) { edges { permission node { login } } }`,
        ),
      answer: collaborators,
      weight: 0.2,
    })
    return found.collaborators.edges.some(
      ({ permission, node }) => sameName(node.login, login) && ['ADMIN', 'MAINTAIN', 'WRITE'].includes(permission),
    )
  } catch (error) {
    // Only those who can push may ask. From a fork, that the author is a member is all that can be known.
    if (error instanceof Unanswered && /push access|not accessible/i.test(error.message)) return true
    throw error
  }
}
