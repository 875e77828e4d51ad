import { z } from 'zod'
import type { IssueView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import type { Issue, IssueFilter } from '../issues/issue'
import type { Bind, GitHubApi } from './api'
import { allPages, items, page, PAGE_INFO, PAGE_SIZE, repositoryField, viewerLogin, type Page } from './questions'
import { readComments } from './remarks'
import { sameName, slugOf, type Repository } from './remotes'

const openPulls = (api: GitHubApi): string =>
  api.ifKnown('closedByPullRequestsReferences', '(first: 5, includeClosedPrs: false) { nodes { number state } }')
// Merged ones are listed too, for an issue that was opened again.
const openPull = z
  .object({ nodes: items(z.object({ number: z.number(), state: z.string() })) })
  .transform(({ nodes }) => nodes.find(({ state }) => state === 'OPEN')?.number ?? null)
  .default(null)

const common = z.object({ id: z.string(), title: z.string(), url: z.string(), state: z.string() })
const issueOrPull = z.discriminatedUnion('__typename', [
  common.extend({ __typename: z.literal('PullRequest') }),
  common.extend({
    __typename: z.literal('Issue'),
    body: z.string(),
    author: z.object({ login: z.string() }).nullable(),
    closedByPullRequestsReferences: openPull,
  }),
])

/** Issues and PRs share their numbers. */
export function lookUp(api: GitHubApi, repository: Repository, number: number): Promise<z.output<typeof issueOrPull>> {
  const selection = (): string => `__typename ... on PullRequest { id title url state }
    ... on Issue { id title url issueState: state body author { login } ${openPulls(api)} }`
  return api.ask({
    field: (bind) =>
      repositoryField(bind, repository, `issueOrPullRequest(number: ${bind('Int!', number)}) { ${selection()} }`),
    // One name cannot hold both kinds of state.
    answer: z
      .object({ issueOrPullRequest: z.looseObject({}) })
      .transform(({ issueOrPullRequest: found }): unknown => ({ ...found, state: found.state ?? found.issueState }))
      .pipe(issueOrPull),
    weight: 0.3,
  })
}

export async function readIssue(
  api: GitHubApi,
  repository: Repository,
  found: Extract<z.output<typeof issueOrPull>, { __typename: 'Issue' }>,
): Promise<Omit<Issue, 'key' | 'branch'>> {
  const comments = await readComments(api, repository, 'Issue', found.id)
  return {
    title: oneLine(found.title),
    url: found.url,
    body: found.body,
    comments: comments
      .filter(({ author, canWrite }) => canWrite || (author && sameName(author, found.author?.login)))
      .map(({ author, body }) => ({ author: author ?? '', body })),
    isOpen: found.state === 'OPEN',
    openPull: found.closedByPullRequestsReferences,
  }
}

const LISTED = `number title url updatedAt
  labels(first: 20) { nodes { name } } assignees(first: 10) { nodes { login } }`
const listed = z.object({
  number: z.number(),
  title: z.string(),
  url: z.url({ protocol: /^https?$/ }),
  updatedAt: z.string(),
  closedByPullRequestsReferences: openPull,
  labels: z.object({ nodes: items(z.object({ name: z.string() })) }),
  assignees: z.object({ nodes: items(z.object({ login: z.string() })) }),
})

/** Open issues, the most recently changed first. */
export async function listIssues(
  api: GitHubApi,
  repository: Repository,
  { search, label: labels, assignee: given }: IssueFilter,
  limit: number,
): Promise<IssueView[]> {
  const assignee = given === '@me' ? await api.ask(viewerLogin) : given?.replace(/^@/, '')
  const paging = (bind: Bind, after: string | null): string => `first: ${PAGE_SIZE}, after: ${bind('String', after)}`
  const bySearch = (after: string | null): Promise<Page<z.output<typeof listed>>> => {
    const terms = [
      `repo:${slugOf(repository)} is:issue is:open`,
      labels?.length ? `label:${labels.map(phrase).join(',')}` : [],
      assignee ? `assignee:${phrase(assignee)}` : [],
      // A word with a colon would be a qualifier.
      search?.split(/\s+/).map((word) => (/[:"]/.test(word) ? phrase(word) : word)) ?? [],
    ]
    return api.ask({
      field: (bind) =>
        `search(type: ISSUE, query: ${bind('String!', terms.flat().join(' '))}, ${paging(bind, after)}) {
          ${PAGE_INFO} nodes { ... on Issue { ${LISTED} ${openPulls(api)} } } }`,
      answer: page(listed),
      weight: 10,
    })
  }
  // The search index trails the truth, so it serves only for words.
  const byFilter = (after: string | null): Promise<Page<z.output<typeof listed>>> =>
    api.ask({
      field: (bind) =>
        repositoryField(
          bind,
          repository,
          `issues(states: OPEN, filterBy: ${bind('IssueFilters', { labels, assignee })}, ${paging(bind, after)},
            orderBy: { field: UPDATED_AT, direction: DESC }) { ${PAGE_INFO} nodes { ${LISTED} ${openPulls(api)} } }`,
        ),
      answer: z.object({ issues: page(listed) }).transform(({ issues }) => issues),
      weight: 10,
    })
  const found = await allPages(search ? bySearch : byFilter, undefined, ({ length }) => length >= limit)
  return found.map((issue) => ({
    key: `${issue.number}`,
    source: 'github',
    title: oneLine(issue.title),
    url: issue.url,
    labels: issue.labels.nodes.map(({ name }) => oneLine(name)),
    assignees: issue.assignees.nodes.map(({ login }) => login),
    updatedAt: issue.updatedAt,
    takenBy: issue.closedByPullRequestsReferences ? `#${issue.closedByPullRequestsReferences}` : null,
  }))
}

function phrase(text: string): string {
  return `"${text.replaceAll('"', '')}"`
}
