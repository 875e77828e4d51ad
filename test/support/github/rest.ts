import { Refusal, type Reply } from '../graphql-service'
import type { Check } from './checks'
import { openPull } from './mutations'
import type { PullOptions } from './pull'
import { findRepo, type Repo } from './repo'

const NOT_FOUND = { status: 404, body: { message: 'Not Found', status: '404' } }

/** The route is a method and a path. */
export function serveRest(repos: Repo[], route: string, body: string, logsUrl: string): Reply {
  const [, jobRepo, job] = /^GET \/repos\/([^/]+\/[^/]+)\/actions\/jobs\/(\d+)\/logs$/.exec(route) ?? []
  const [, pullRepo] = /^POST \/repos\/([^/]+\/[^/]+)\/pulls$/.exec(route) ?? []
  const name = jobRepo ?? pullRepo
  if (!name) return { status: 501, body: { message: `The test service does not model ${route}.` } }
  const repo = findRepo(repos, name)
  if (!repo) return NOT_FOUND
  if (!job) return createPull(repos, repo, JSON.parse(body) as PullOptions)
  return findJob([repo], job) ? { status: 302, headers: { location: `${logsUrl}/${job}` } } : NOT_FOUND
}

function createPull(repos: Repo[], repo: Repo, { head, base, title, body, draft }: PullOptions): Reply {
  try {
    const pull = openPull(repos, repo, { head, base, title, body, draft })
    const created = { number: pull.number, node_id: pull.id, html_url: pull.url, state: 'open', title }
    return {
      status: 201,
      body: { ...created, head: { ref: pull.branch, sha: pull.headOid }, base: { ref: pull.base } },
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
    const errors = [{ resource: 'PullRequest', code: 'custom', message: error.message }]
    return { status: 422, body: { message: 'Validation Failed', errors } }
  }
}

export function serveLog(repos: Repo[], path: string): Reply {
  const job = findJob(repos, path.slice(1))
  if (job?.log === undefined) return { status: 404 }
  const time = job.createdAt.replace('Z', '0000Z')
  const lines = job.log.replace(/\n$/, '').split('\n')
  return { status: 200, body: `\uFEFF${lines.map((line) => `${time} ${line}\n`).join('')}` }
}

function findJob(repos: Repo[], id: string): Check | undefined {
  const checks = repos.flatMap((repo) => [...repo.checks.values()].flat())
  return checks.find(
    ({ databaseId, app, log }) => databaseId === Number(id) && app === 'github-actions' && log !== undefined,
  )
}
