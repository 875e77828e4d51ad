import { z } from 'zod'
import { MERGE_METHODS } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { Unanswered, type GitHubApi } from './api'
import { check, checkedCommit, CHECKS_FIELD, readChecks } from './checks'
import { items, listField, nodeField, page, readList, time, type List } from './questions'

const lowerCase = z.string().toLowerCase()
export const pullState = lowerCase.pipe(z.enum(['open', 'merged', 'closed']))

/** A PR without the text of its comments. */
export const pull = z.object({
  id: z.string(),
  repository: z.object({ host: z.string(), owner: z.string(), name: z.string() }),
  number: z.number(),
  url: z.url({ protocol: /^https?$/ }),
  title: z.string(),
  state: pullState,
  draft: z.boolean(),
  byViewer: z.boolean(),
  createdAt: z.number(),
  updatedAt: z.number(),
  base: z.string(),
  branch: z.string(),
  head: z.string(),
  headOwner: z.string().nullable(),
  conflicts: z.boolean().nullable(),
  /** GitHub's `mergeStateStatus`. */
  status: z.string(),
  review: z.enum(['approved', 'changes-requested', 'required']).nullable(),
  /** The reviews whose request for changes still stands. */
  objections: z.array(z.object({ id: z.string(), commit: z.string().nullable() })),
  autoMerge: z.boolean(),
  inQueue: z.boolean(),
  hasQueue: z.boolean(),
  method: lowerCase.pipe(z.enum(MERGE_METHODS)),
  additions: z.number(),
  deletions: z.number(),
  files: z.number(),
  checks: z.array(check),
  unresolved: z.array(z.object({ id: z.string(), place: z.string() })),
  remarkCount: z.number(),
})
export type Pull = z.output<typeof pull>

const thread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: z.number().nullable(),
  originalLine: z.number().nullable(),
})
const THREADS: List<z.output<typeof thread>> = {
  of: 'PullRequest',
  name: 'reviewThreads',
  selection: 'id isResolved path line originalLine',
  item: thread,
  weight: 0.5,
}

const selection = (
  api: GitHubApi,
): string => `id number url title state isDraft viewerDidAuthor createdAt updatedAt totalCommentsCount
  baseRefName headRefName headRefOid headRepositoryOwner { login } additions deletions changedFiles
  mergeable mergeStateStatus reviewDecision autoMergeRequest { mergeMethod }
  ${api.ifKnown('isInMergeQueue')} ${api.ifKnown('isMergeQueueEnabled')}
  repository { name owner { login } viewerDefaultMergeMethod }
  reviews(first: 1) { totalCount }
  latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { id state commit { oid } } }
  ${listField(THREADS)}
  commits(last: 1) { nodes { commit { oid ${CHECKS_FIELD} } } }`

const login = z.object({ login: z.string() }).transform((owner) => owner.login)

const answer = z.looseObject({
  id: z.string(),
  title: z.string(),
  createdAt: time,
  updatedAt: time,
  totalCommentsCount: z.number().nullable(),
  headRepositoryOwner: login.nullable(),
  repository: z.object({ name: z.string(), owner: login, viewerDefaultMergeMethod: z.string() }),
  reviews: z.object({ totalCount: z.number() }),
  latestOpinionatedReviews: z.object({
    nodes: items(z.object({ id: z.string(), state: z.string(), commit: z.object({ oid: z.string() }).nullable() })),
  }),
  reviewThreads: page(thread),
  commits: z.object({ nodes: items(z.object({ commit: checkedCommit.extend({ oid: z.string() }) })) }),
})

/** With a `gap`, GitHub left something out, so nothing may be concluded from what is missing. */
export async function readPull(api: GitHubApi, id: string): Promise<{ pull: Pull; gap: Error | null }> {
  let gap: Error | null = null
  const node = await api
    .ask({ field: (bind) => nodeField(bind, id, 'PullRequest', selection(api)), answer, weight: 1 })
    .catch((error: unknown) => {
      if (!(error instanceof Unanswered) || !error.part) throw error
      gap = error
      return error.part as z.output<typeof answer>
    })
  const [threads, checks] = await Promise.all([
    readList(api, id, THREADS, node.reviewThreads),
    readChecks(api, node.commits.nodes.find(({ commit }) => commit.oid === node.headRefOid)?.commit),
  ])
  const opinions = node.latestOpinionatedReviews.nodes
  const objections = opinions.filter(({ state }) => state === 'CHANGES_REQUESTED')
  // GitHub gives no decision where no review is required.
  const decision = node.reviewDecision ?? (objections[0] ?? opinions.find(({ state }) => state === 'APPROVED'))?.state
  const found = pull.parse({
    ...node,
    repository: { ...node.repository, host: api.host },
    title: oneLine(node.title),
    draft: node.isDraft,
    byViewer: node.viewerDidAuthor,
    base: node.baseRefName,
    branch: node.headRefName,
    head: node.headRefOid,
    headOwner: node.headRepositoryOwner,
    conflicts: node.mergeable === 'UNKNOWN' ? null : node.mergeable === 'CONFLICTING',
    status: node.mergeStateStatus,
    review: REVIEWS.get(decision) ?? null,
    objections: objections.map((review) => ({ id: review.id, commit: review.commit?.oid ?? null })),
    autoMerge: node.autoMergeRequest !== null,
    inQueue: node.isInMergeQueue ?? false,
    hasQueue: node.isMergeQueueEnabled ?? false,
    method: node.repository.viewerDefaultMergeMethod,
    files: node.changedFiles,
    checks,
    unresolved: threads
      .filter(({ isResolved }) => !isResolved)
      .map((each) => ({
        id: each.id,
        place: oneLine([each.path, each.line ?? each.originalLine ?? []].flat().join(':')),
      })),
    remarkCount: (node.totalCommentsCount ?? 0) + node.reviews.totalCount + threads.length,
  })
  return { pull: found, gap }
}

const REVIEWS = new Map<unknown, Pull['review']>([
  ['APPROVED', 'approved'],
  ['CHANGES_REQUESTED', 'changes-requested'],
  ['REVIEW_REQUIRED', 'required'],
])
