import type { Agent } from '../agents/agent'
import type { FactOf } from '../attention/facts'
import { checkoutAt, gitLine } from '../git/git'
import type { GitHubApi } from '../github/api'
import { pullsFromBranch, type Candidate } from '../github/find-pulls'
import type { Pull } from '../github/pull'
import { pushTarget, sameName, type Forge } from '../github/remotes'

/** Ties a PR to the agent's branch for good, since a branch's name alone may be used again. */
export type Link = FactOf<'pull'>

export function linkFact({ id, number, url, state, head, byViewer }: Pull, branch: string): Link {
  return { kind: 'pull', at: Date.now(), id, branch, number, url, state, head, byViewer }
}

/** That of its live branch: an open one before any other. In a rebase it is on no branch, and keeps its PR. */
export function currentLink({ knowledge, branch }: Agent): Link | undefined {
  const links = [...knowledge.pulls.values()].filter((link) => !branch || link.branch === branch)
  return links.findLast(({ state }) => state === 'open') ?? links.at(-1)
}

/** That, and the open PRs that it has left behind on other branches. */
export function activeLinks(agent: Agent): Link[] {
  const current = currentLink(agent)
  return [...agent.knowledge.pulls.values()].filter(
    (link) => link === current || (link.state === 'open' && link.byViewer),
  )
}

/** The id of the PR of an agent's live branch, if GitHub has one. */
export async function findPullOf(api: GitHubApi, forge: Forge, agent: Agent, branch: string): Promise<string | null> {
  const { owner } = pushTarget(forge, branch)
  const isFromOurs = (found: Candidate, isInParent: boolean): boolean => {
    if (!found.isCrossRepository) return !isInParent && sameName(owner, forge.owner)
    return sameName(found.headRepositoryOwner?.login, owner) || found.viewerDidAuthor
  }
  // GitHub's times are whole seconds.
  const isNew = ({ createdAt }: Candidate): boolean => createdAt >= Math.floor(agent.record.createdAt / 1000) * 1000
  // "git push -u origin HEAD:other" gives the branch another name there.
  const alias = forge.settings.get(`branch.${branch}.merge`)?.replace(/^refs\/heads\//, '')
  const [named, aliased] = await Promise.all([
    pullsFromBranch(api, forge, branch, isFromOurs),
    alias && alias !== branch ? pullsFromBranch(api, forge, alias, isFromOurs) : [],
  ])
  const found = [...named, ...aliased.filter((each) => isNew(each) && each.viewerDidAuthor)]
  const best = found.find(({ state }) => state === 'open') ?? found.find(isNew)
  if (best || found.length === 0) return best?.id ?? null
  // Its own new commit proves that a PR is its own, whatever the clocks say.
  const checkout = checkoutAt(agent.record.worktree)
  const tip = await gitLine(checkout, ['rev-parse', 'HEAD']).catch(() => null)
  const { start } = agent.record
  return (start && tip !== start.commit && found.find(({ headRefOid }) => headRefOid === tip)?.id) || null
}
