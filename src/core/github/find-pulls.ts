import { z } from 'zod'
import { Unanswered, type Bind, type GitHubApi } from './api'
import { pullState } from './pull'
import { allPages, page, PAGE_INFO, PAGE_SIZE, repositoryField, time, type Page } from './questions'
import type { Repository } from './remotes'

const NEWEST_FIRST = 'orderBy: { field: CREATED_AT, direction: DESC }'
const FIRST_CANDIDATES = 10

const candidate = z.object({
  id: z.string(),
  state: pullState,
  createdAt: time,
  headRefOid: z.string(),
  isCrossRepository: z.boolean(),
  headRepositoryOwner: z.object({ login: z.string() }).nullable(),
  viewerDidAuthor: z.boolean(),
})
export type Candidate = z.output<typeof candidate>

/** The PRs from branches of that name, newest first, that `fit`. A fork's PRs are looked for in its parent too. */
export async function pullsFromBranch(
  api: GitHubApi,
  repository: Repository,
  branch: string,
  fits: (found: Candidate, isInParent: boolean) => boolean,
): Promise<Candidate[]> {
  const list = (bind: Bind, after: string | null): string =>
    `list: pullRequests(headRefName: ${bind('String', branch)}, first: ${after ? PAGE_SIZE : FIRST_CANDIDATES},
      after: ${bind('String', after)}, ${NEWEST_FIRST}) { ${PAGE_INFO}
      nodes { id state createdAt headRefOid isCrossRepository headRepositoryOwner { login } viewerDidAuthor } }`
  const listed = z.object({ list: page(candidate) })
  const search = async (isInParent: boolean): Promise<Candidate[]> => {
    const read = async (after: string | null): Promise<Page<Candidate>> => {
      const found = await api.ask({
        field: (bind) =>
          repositoryField(bind, repository, isInParent ? `parent { ${list(bind, after)} }` : list(bind, after)),
        answer: isInParent ? z.object({ parent: listed.nullable() }).transform(({ parent }) => parent) : listed,
        weight: 0.1,
      })
      return found?.list ?? { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } }
    }
    const isFitting = (each: Candidate): boolean => fits(each, isInParent)
    return (await allPages(read, undefined, (found) => found.some(isFitting))).filter(isFitting)
  }
  return (await Promise.all([search(false), search(true)])).flat()
}

const slug = z.object({ nameWithOwner: z.string() }).transform(({ nameWithOwner }) => nameWithOwner)
const ownPull = z.object({ id: z.string(), repository: slug, headRepository: slug.nullable() })

/** The open PRs of the token's user, in any repository. */
export function ownPulls(api: GitHubApi): Promise<z.output<typeof ownPull>[]> {
  const nodes = 'nodes { id repository { nameWithOwner } headRepository { nameWithOwner } }'
  return allPages((after) =>
    api
      .ask({
        field: (bind) =>
          `viewer { pullRequests(states: OPEN, first: ${PAGE_SIZE}, after: ${bind('String', after)}, ${NEWEST_FIRST}) {
          ${PAGE_INFO} ${nodes} } }`,
        answer: z.object({ pullRequests: page(ownPull) }).transform(({ pullRequests }) => pullRequests),
        weight: 1,
      })
      .catch((error: unknown) => {
        // One organization that refuses the token, as with single sign-on, leaves holes in every answer.
        if (error instanceof Unanswered && error.part) return error.part as Page<z.output<typeof ownPull>>
        throw error
      }),
  )
}
