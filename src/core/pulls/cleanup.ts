import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { isInUse, isWatchedOrAtWork } from '../agents/in-use'
import { uncommittedIn } from '../agents/work'
import { byMuster, killAgents } from '../archive/kill'
import type { Core } from '../core'
import { fetchRef } from '../git/base'
import { checkoutAt, git, gitLine } from '../git/git'
import { gitFolder } from '../git/head'
import { forgeOf, sameName, slugOf } from '../github/remotes'
import { findProject } from '../projects/project'
import { isBusy } from '../prompts/automatic'
import { loginEnvironment } from '../system/login-shell'
import { activeLinks, currentLink } from './links'

// An agent that the user has brought back is not taken away again.
const CLEANED_UP = 'cleanup'

/** The commit of its live branch that was merged or landed. */
function mergedPart(agent: Agent): { head: string; number?: number } | undefined {
  const link = currentLink(agent)
  const { landed } = agent.knowledge.latest
  if (link?.state === 'open') return undefined
  const all = [link?.state === 'merged' ? link : [], landed && landed.branch === agent.branch ? landed : []].flat()
  return all.sort((a, b) => a.at - b.at).at(-1)
}

/** What it has beyond that commit, as the end of a sentence. Ancestry says nothing after a squash, so the PR's head counts. */
export async function newerWork({ record }: Agent, { head }: { head: string }): Promise<string | null> {
  if (!gitFolder(record.worktree)) return 'its worktree cannot be read'
  const checkout = checkoutAt(record.worktree)
  if ((await uncommittedIn(checkout)).length > 0) return 'it has uncommitted changes'
  const { exit } = await git(checkout, ['merge-base', '--is-ancestor', 'HEAD', head], { expect: 'any' })
  if (exit === 0) return null
  return exit === 1 ? 'it has commits that were not merged' : 'the merged commit could not be fetched to compare'
}

/** Someone else may have pushed to the PR. */
async function fetchIfMissing(core: Core, { record }: Agent, head: string, number: number): Promise<void> {
  const repo = { cwd: record.repository, env: await loginEnvironment() }
  if (await gitLine(repo, ['rev-parse', '--quiet', '--verify', `${head}^{commit}`], { expect: 'any' })) return
  const forge = await forgeOf(findProject(core.config.current, record.project ?? ''))
  const remotes = [...(forge?.remotes ?? [])]
  const [remote] =
    remotes.find(([, each]) => each && forge && sameName(slugOf(each), slugOf(forge))) ?? remotes[0] ?? []
  if (remote) await fetchRef(repo, remote, `refs/pull/${number}/head`, `refs/muster/pull/${number}`).catch(() => {})
}

/** Null when it can be archived. */
async function whyItStays(core: Core, agent: Agent): Promise<string | null> {
  const merged = mergedPart(agent)
  const link = currentLink(agent)
  if (!merged) return link ? `its PR #${link.number} is ${link.state}` : 'it has no merged PR'
  if (merged.number) await fetchIfMissing(core, agent, merged.head, merged.number)
  const newer = await newerWork(agent, merged)
  const { state, owesTurn } = agent.assess()
  if (newer || !isBusy(agent)) return newer
  return state === 'idle' && owesTurn ? 'a prompt waits for it' : `it is ${state}`
}

/** The agents whose work is all merged. `note` hears why each of the others stays. */
export async function findMerged(core: Core, agents: Agent[], note: (text: string) => void): Promise<Agent[]> {
  const verdicts = await Promise.all(agents.map((agent) => whyItStays(core, agent).catch(messageOf)))
  for (const [place, why] of verdicts.entries()) if (why) note(`${agents[place]?.name} stays, since ${why}.`)
  return agents.filter((_, place) => !verdicts[place])
}

function isLeftAlone(core: Core, agent: Agent): boolean {
  const { config } = core
  const { knowledge, record } = agent
  const { state, attention, snoozed } = agent.assess()
  return (
    config.current.projects[record.project ?? '']?.autoCleanup !== false &&
    mergedPart(agent) !== undefined &&
    !knowledge.handled.has(CLEANED_UP) &&
    ['idle', 'asleep', 'exited'].includes(state) &&
    !isInUse(core, agent, config.current.cleanupAfter) &&
    attention.length === 0 &&
    !snoozed &&
    activeLinks(agent).every((link) => link.state !== 'open')
  )
}

/** Archives merged agents that nobody has used for a while. */
export async function cleanUpIdle(core: Core): Promise<void> {
  const idle = core.fleet.all.filter((agent) => isLeftAlone(core, agent))
  for (const agent of await findMerged(core, idle, () => {})) {
    if ((await isWatchedOrAtWork(core, agent)) || !isLeftAlone(core, agent)) continue
    agent.add({ kind: 'handled', at: Date.now(), causes: [CLEANED_UP] })
    await killAgents(core, [agent.name], byMuster())
  }
}
