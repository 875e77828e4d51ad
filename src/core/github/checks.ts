import { z } from 'zod'
import type { GitHubApi } from './api'
import { items, listField, page, readList, repositoryField, time, type List } from './questions'
import type { Repository } from './remotes'

// The newest commit of a base often has no result yet.
const BASE_COMMITS = 3

export const check = z.object({
  /** The same for a re-run, and on the base. */
  key: z.string(),
  name: z.string(),
  /** `stopped` is not green, but leaves an agent nothing to fix. */
  outcome: z.enum(['passed', 'failed', 'pending', 'stopped']),
  url: z.string().nullable(),
  /** Its id in GitHub Actions, which has its log. */
  job: z.number().nullable(),
  title: z.string().nullable(),
})
export type Check = z.output<typeof check>

const OUTCOMES: Record<string, Check['outcome']> = {
  SUCCESS: 'passed',
  SKIPPED: 'passed',
  NEUTRAL: 'passed',
  FAILURE: 'failed',
  ERROR: 'failed',
  TIMED_OUT: 'failed',
  STARTUP_FAILURE: 'failed',
  PENDING: 'pending',
  EXPECTED: 'pending',
}

const link = z
  .url({ protocol: /^https?$/ })
  .nullable()
  .catch(null)

const checkRun = z
  .object({
    databaseId: z.number().nullable(),
    name: z.string(),
    title: z.string().nullable(),
    conclusion: z.string().nullable(),
    detailsUrl: link,
    checkSuite: z.object({
      app: z.object({ slug: z.string() }).nullable(),
      workflowRun: z.object({ event: z.string(), workflow: z.object({ name: z.string() }) }).nullable(),
    }),
  })
  .transform(({ databaseId, name, title, conclusion, detailsUrl, checkSuite: { app, workflowRun } }) => ({
    key: `${workflowRun?.workflow.name ?? app?.slug ?? ''}/${name}`,
    event: workflowRun?.event ?? '',
    // Ids rise, and a queued run has no time yet.
    order: databaseId ?? 0,
    name,
    title,
    outcome: conclusion ? (OUTCOMES[conclusion] ?? 'stopped') : 'pending',
    url: detailsUrl,
    job: app?.slug === 'github-actions' ? databaseId : null,
  }))

const status = z
  .object({
    context: z.string(),
    description: z.string().nullable(),
    state: z.string(),
    targetUrl: link,
    createdAt: time,
  })
  .transform(({ context: name, description: title, state, targetUrl: url, createdAt: order }) => ({
    key: name,
    event: '',
    order,
    name,
    title,
    outcome: OUTCOMES[state] ?? 'stopped',
    url,
    job: null,
  }))

const CONTEXTS: List<Check & { event: string; order: number }> = {
  of: 'StatusCheckRollup',
  name: 'contexts',
  selection: `... on StatusContext { context description state targetUrl createdAt }
    ... on CheckRun { databaseId name title conclusion detailsUrl
      checkSuite { app { slug } workflowRun { event workflow { name } } } }`,
  item: z.union([checkRun, status]),
  weight: 1,
}

export const CHECKS_FIELD = `statusCheckRollup { id ${listField(CONTEXTS)} }`
export const checkedCommit = z.object({
  statusCheckRollup: z.object({ id: z.string(), contexts: page(CONTEXTS.item) }).nullable(),
})

/** The newest run of each check. */
export async function readChecks(api: GitHubApi, commit: z.output<typeof checkedCommit> | undefined): Promise<Check[]> {
  const rollup = commit?.statusCheckRollup
  const runs = rollup ? await readList(api, rollup.id, CONTEXTS, rollup.contexts) : []
  const newest = new Map(runs.sort((a, b) => a.order - b.order).map((run) => [`${run.key} ${run.event}`, run]))
  return [...newest.values()].map((run) => check.parse(run))
}

/** The keys of the checks whose latest result on a branch is a failure. */
export async function failingOn(api: GitHubApi, repository: Repository, branch: string): Promise<string[]> {
  const history = `target { ... on Commit { history(first: ${BASE_COMMITS}) { nodes { ${CHECKS_FIELD} } } } }`
  const { ref } = await api.ask({
    field: (bind) =>
      repositoryField(
        bind,
        repository,
        `ref(qualifiedName: ${bind('String!', `refs/heads/${branch}`)}) { ${history} }`,
      ),
    answer: z.object({
      ref: z.object({ target: z.object({ history: z.object({ nodes: items(checkedCommit) }) }) }).nullable(),
    }),
    weight: 1,
  })
  const commits = await Promise.all((ref?.target.history.nodes ?? []).map((commit) => readChecks(api, commit)))
  const results = commits.flat().filter(({ outcome }) => outcome === 'passed' || outcome === 'failed')
  const latest = new Map(results.reverse().map(({ key, outcome }) => [key, outcome]))
  return [...latest].flatMap(([key, outcome]) => (outcome === 'failed' ? key : []))
}
