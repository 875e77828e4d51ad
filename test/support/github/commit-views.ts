import { rollupState, type Check } from './checks'
import type { Repo } from './repo'

export function refView(repo: Repo, name: string): object | null {
  const tip = repo.branches.get(name)
  return tip ? { __typename: 'Ref', name, prefix: 'refs/heads/', target: () => commitView(repo, tip) } : null
}

export function commitView(repo: Repo, oid: string): object {
  return {
    __typename: 'Commit',
    id: `C_${oid}`,
    oid,
    abbreviatedOid: oid.slice(0, 7),
    url: `${repo.url}/commit/${oid}`,
    message: () => repo.bare.describe(oid, '%B'),
    messageHeadline: () => repo.bare.describe(oid, '%s'),
    committedDate: () => new Date(repo.bare.describe(oid, '%cI')).toISOString(),
    history: () => repo.bare.history(oid).map((commit) => commitView(repo, commit)),
    statusCheckRollup: () => rollupView(repo, oid),
  }
}

export function rollupView(repo: Repo, oid: string): object | null {
  const checks = repo.checksOf(oid)
  if (checks.length === 0) return null
  const contexts = checks.map((check) => checkView(repo, check))
  return { __typename: 'StatusCheckRollup', id: `SCR_${oid}`, state: rollupState(checks), contexts }
}

export function checkView(repo: Repo, check: Check): object {
  const { id, databaseId, name, state, createdAt, url } = check
  const common = {
    __typename: check.kind,
    id,
    isRequired: ({ pullRequestId, pullRequestNumber }: { pullRequestId?: string; pullRequestNumber?: number }) => {
      if ((pullRequestId ?? pullRequestNumber) === undefined)
        throw new Error('A pull request ID or number is required.')
      return repo.requiredChecks.includes(name)
    },
  }
  if (check.kind === 'StatusContext') {
    return { ...common, context: name, state, targetUrl: url, description: check.summary, createdAt }
  }
  const done = state !== 'PENDING'
  const isJob = check.app === 'github-actions'
  return {
    ...common,
    databaseId,
    name,
    status: done ? 'COMPLETED' : 'IN_PROGRESS',
    conclusion: done ? state : null,
    startedAt: createdAt,
    completedAt: done ? createdAt : null,
    title: check.title,
    summary: check.summary,
    url: `${repo.url}/runs/${databaseId}`,
    detailsUrl: url ?? `${repo.url}/${isJob ? 'actions/runs/1/job' : 'runs'}/${databaseId}`,
    checkSuite: {
      app: { slug: check.app, name: check.app },
      workflowRun: isJob ? { event: 'pull_request', workflow: { name: check.workflow } } : null,
    },
  }
}
