import { z } from 'zod'
import type { Environment } from '../../shared/core-protocol'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { agentView } from '../agents/view'
import { workOf, type Work } from '../agents/work'
import type { Core } from '../core'
import { git, gitList } from '../git/git'
import { repositoryField } from '../github/questions'
import { getForge, pushTarget, sameName } from '../github/remotes'
import { guardsOf, pushSetting } from '../guards/policy'
import { isProtected } from '../guards/rules'
import { currentLink } from './links'
import type { Tracked } from './pulls'

// A pre-push hook may run the tests.
const PUSH_LIMIT_MS = 600_000

export interface Draft {
  title: string
  body: string
  base: string
  commits: number
  /** Files with changes that a push leaves behind. */
  uncommitted: number
}

export async function draftPull(agent: Agent, { checkout, base, start, uncommitted }: Work): Promise<Draft> {
  const messages = await gitList(checkout, ['log', '-z', '--reverse', '--no-merges', '--format=%B', `${start}..HEAD`])
  const commits = messages.map((message) => message.trim().split(/\n+(.*)/s))
  const { ticket } = agent.knowledge.latest
  const { summary, issue } = agentView(agent)
  const [subject, details] = commits.length === 1 ? (commits[0] ?? []) : []
  const story = commits.length === 1 ? details : commits.map(([line]) => `- ${line}`).join('\n')
  const key = ticket?.key ?? issue
  return {
    title: oneLine(subject ?? ticket?.title ?? summary ?? agent.name, 200),
    body: [story, key && `Fixes ${/^\d+$/.test(key) ? `#${key}` : key}`].filter(Boolean).join('\n\n'),
    base,
    commits: commits.length,
    uncommitted: uncommitted.length,
  }
}

/** Pushes the agent's branch, never by force, and opens a PR unless one is open. */
export async function createPull(
  core: Core,
  agent: Agent,
  wishes: { title?: string; body?: string; draft?: boolean },
  { env, note, byUser }: { env: Environment; note: (text: string) => void; byUser?: boolean },
): Promise<Tracked> {
  const work = await workOf(core, agent, env)
  const { checkout, project, branch, base } = work
  const { push, protect } = guardsOf(core.home, core.config.current, project)
  // Muster's own git has no push guard.
  if (!byUser && push && isProtected(protect, branch))
    throw new Error(`Agents may not push to ${branch}. ${pushSetting(project)}`)
  const [forge, draft] = await Promise.all([getForge(project), draftPull(agent, work), core.poller.refresh()])
  const { remote, owner } = pushTarget(forge, branch)
  if (!remote) throw new Error(`${project.name} has no remote to push to.`)
  if (draft.commits === 0)
    throw new Error(
      `${agent.name} has no commit that ${base} lacks.${draft.uncommitted > 0 ? ' Ask it to commit its changes.' : ''}`,
    )
  if (draft.uncommitted > 0) note(`${agent.name} has uncommitted changes, which are not part of the PR.`)
  const api = core.services.github(forge.host)
  // Before the push, so that a missing token leaves nothing half done.
  const { id: repositoryId } = await api.ask({
    field: (bind) => repositoryField(bind, forge, 'id'),
    answer: z.object({ id: z.string() }),
    weight: 0,
  })
  const findOpen = (): Tracked | undefined =>
    currentLink(agent)?.state === 'open' ? core.pulls.find(agent.name) : undefined
  const open = findOpen()?.pull
  if (open && !sameName(open.headOwner, owner)) throw new Error(`The branch of ${open.url} is not on ${remote}.`)
  const refspec = `refs/heads/${branch}:refs/heads/${open?.branch ?? branch}`
  await git(checkout, ['push', '--quiet', '--set-upstream', '--', remote, refspec], { timeoutMs: PUSH_LIMIT_MS })
  if (!open) {
    await api.mutate('createPullRequest', {
      repositoryId,
      baseRefName: base,
      headRefName: sameName(owner, forge.owner) ? branch : `${owner}:${branch}`,
      title: wishes.title ?? draft.title,
      body: wishes.body ?? draft.body,
      draft: wishes.draft ?? false,
    })
  }
  await core.poller.refresh()
  const created = findOpen()
  if (!created)
    throw new Error(`The PR of ${agent.name} is open, but could not be read yet. "muster prs" will show it.`)
  return created
}
