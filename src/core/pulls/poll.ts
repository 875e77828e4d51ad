import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Fleet } from '../agents/fleet'
import type { ConfigFile } from '../config/config-file'
import type { GitHubApi } from '../github/api'
import { failingOn } from '../github/checks'
import { ownPulls } from '../github/find-pulls'
import { readPull, type Pull } from '../github/pull'
import { readRemarks } from '../github/remarks'
import { sameName, slugOf, type Forge } from '../github/remotes'
import type { Project } from '../projects/project'
import type { Services } from '../services/services'
import { isCloud, NeedsToken } from '../services/tokens'
import { activeLinks, currentLink, findPullOf, linkFact } from './links'
import type { Pulls, Tracked } from './pulls'

// So that the command that merged a PR with no agent can still report on it.
const ENDED_KEPT_MS = 60_000

export interface PollContext {
  config: ConfigFile
  fleet: Fleet
  pulls: Pulls
  services: Services
}

export interface Hosted {
  project: Project
  forge: Forge
}

/** Reads the PRs of the projects on one host. What it asks for at once shares requests. False if the host failed. */
export async function pollHost(
  { pulls, fleet, services }: PollContext,
  host: string,
  hosted: Hosted[],
): Promise<boolean> {
  const startedAt = Date.now()
  const api = services.github(host)
  const errors: unknown[] = []
  const note = (error: unknown): null => {
    errors.push(error)
    return null
  }
  const reading = new Map<string, Promise<Pull | null>>()
  const bases = new Map<string, Promise<string[]>>()
  const baseOf = ({ repository, base }: Pull): Promise<string[]> =>
    once(bases, `${slugOf(repository)} ${base}`, () => failingOn(api, repository, base))

  const read = (project: string, id: string): Promise<Pull | null> =>
    once(reading, id, async () => {
      const before = pulls.tracked.get(id)
      // Asked beside the PR, which saves a request while it goes on failing.
      if (before && hasFailed(before.pull)) baseOf(before.pull).catch(() => {})
      try {
        const { gap, ...fresh } = await readWhole(api, id, before, baseOf)
        const isSameHead = before?.pull.head === fresh.pull.head
        const isSame = before && stampOf(before.pull) === stampOf(fresh.pull)
        if (gap && before?.pull.state === fresh.pull.state) throw gap
        if (gap) note(gap)
        const { state, head, autoMerge, inQueue } = fresh.pull
        // Someone has called the merge off on GitHub, or the queue has refused it.
        const isOff = isSameHead && state === 'open' && !autoMerge && !inQueue
        const isCalledOff = isOff && (before.pull.autoMerge || before.pull.inQueue)
        pulls.tracked.set(id, {
          ...fresh,
          project,
          readAt: startedAt,
          isStale: gap !== null,
          headAt: isSameHead ? before.headAt : before ? startedAt : Math.min(startedAt, fresh.pull.updatedAt),
          changedAt: isSame ? before.changedAt : startedAt,
          dequeued: isOff ? (before.pull.inQueue ? head : before.dequeued) : null,
          // It may have been set while this poll ran.
          pin: isCalledOff ? null : (pulls.tracked.get(id)?.pin ?? null),
        })
        return fresh.pull
      } catch (error) {
        if (before) before.isStale = true
        return note(error)
      }
    })

  const follow = async ({ project, forge }: Hosted, agent: Agent): Promise<void> => {
    const link = async (id: string | null, branch: string): Promise<void> => {
      const known = agent.knowledge.pulls.get(id ?? '')
      if (!id || (known?.state === 'merged' && pulls.tracked.has(id))) return
      const pull = await read(project.name, id)
      const isNews = pull && (pull.state !== known?.state || branch !== known.branch)
      if (isNews && fleet.has(agent)) agent.add(linkFact(pull, branch))
    }
    const { branch } = agent
    const mayHaveOther = branch && branch !== project.base && currentLink(agent)?.state !== 'open'
    await Promise.all([
      ...activeLinks(agent).map((each) => link(each.id, each.branch)),
      mayHaveOther && findPullOf(api, forge, agent, branch).then((id) => link(id, branch), note),
    ])
  }

  const wereHere = [...pulls.tracked.values()].filter(({ pull }) => pull.repository.host === host)
  const [own] = await Promise.all([
    ownPulls(api).then(
      (all) =>
        Promise.all(
          all.map(({ id, repository, headRepository }) => {
            const at = hosted.find(({ forge }) =>
              [repository, headRepository].some((slug) => sameName(slug, slugOf(forge))),
            )
            return at ? read(at.project.name, id).then(() => id) : Promise.resolve(null)
          }),
        ),
      note,
    ),
    ...wereHere.filter(({ pull }) => pull.state === 'open').map(({ project, pull }) => read(project, pull.id)),
    ...hosted.flatMap((at) =>
      fleet.all
        .filter(({ record }) => record.project === at.project.name && !(record.duty ?? record.follows ?? record.team))
        .map((agent) => follow(at, agent)),
    ),
  ])
  const owners = pulls.owners()
  for (const { pull } of own ? wereHere : []) {
    const { pull: now, readAt } = pulls.tracked.get(pull.id) ?? { pull, readAt: 0 }
    const hasJustEnded = now.state !== 'open' && startedAt - readAt < ENDED_KEPT_MS
    if (!owners.has(pull.id) && !own?.includes(pull.id) && !hasJustEnded) pulls.tracked.delete(pull.id)
  }

  const [error] = errors
  const needsToken = error instanceof NeedsToken
  const mayBeGitHub = isCloud(host) || host.includes('github') || hosted.some(({ project }) => project.github)
  const { checkedAt = null } = pulls.hosts.get(host) ?? {}
  if (needsToken && !mayBeGitHub && !checkedAt) pulls.hosts.delete(host)
  else {
    const problem = error ? messageOf(error) : null
    const projects = hosted.map(({ project }) => project.name)
    pulls.hosts.set(host, {
      host,
      projects,
      checkedAt: own ? new Date(startedAt).toISOString() : checkedAt,
      problem,
      needsToken,
    })
  }
  return own !== null
}

async function readWhole(
  api: GitHubApi,
  id: string,
  before: Tracked | undefined,
  baseOf: (pull: Pull) => Promise<string[]>,
): Promise<Pick<Tracked, 'pull' | 'remarks' | 'remarkStamp' | 'failingOnBase'> & { gap: Error | null }> {
  const { pull, gap } = await readPull(api, id)
  if (pull.state !== 'open' || gap) return { pull, gap, remarks: [], remarkStamp: '', failingOnBase: [] }
  // GitHub works conflicts out again after each push to the base, which does not mend them.
  if (pull.conflicts === null && before?.pull.conflicts && before.pull.head === pull.head) pull.conflicts = true
  const remarkStamp = remarkStampOf(pull)
  const [remarks, failingOnBase] = await Promise.all([
    before?.remarkStamp === remarkStamp ? before.remarks : readRemarks(api, pull),
    hasFailed(pull) ? baseOf(pull) : [],
  ])
  return { pull, gap, remarks, remarkStamp, failingOnBase }
}

function once<Value>(known: Map<string, Value>, key: string, make: () => Value): Value {
  const value = known.get(key) ?? make()
  known.set(key, value)
  return value
}

function hasFailed({ checks }: Pull): boolean {
  return checks.some(({ outcome }) => outcome === 'failed')
}

function remarkStampOf({ updatedAt, remarkCount, unresolved, objections }: Pull): string {
  return JSON.stringify([updatedAt, remarkCount, unresolved, objections])
}

function stampOf(pull: Pull): string {
  return JSON.stringify([pull.head, pull.checks, remarkStampOf(pull)])
}
