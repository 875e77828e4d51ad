import type { HostStatus } from '../../shared/pulls'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import { Unanswered } from '../github/api'
import { callUser, isBusy, isFree, react, whyNotAutomatic } from '../prompts/automatic'
import { mark } from '../prompts/hold'
import { GONE } from '../prompts/ledger'
import { causesOf } from './causes'
import { newerWork } from './cleanup'
import { currentLink } from './links'
import { cancelAutoMerge, mergeNow } from './merge'
import type { Tracked } from './pulls'
import { graceMs, listenerOf, obstacleTo, standingOf, type Standing } from './standing'
import { promptFor } from './wording'

const TOKEN_CAUSE = 'token'

/** Acts on what a poll has just read. Nothing is concluded from a PR that it could not read. */
export async function reactToPulls(core: Core): Promise<void> {
  const owners = core.pulls.owners()
  for (const tracked of [...core.pulls.tracked.values()].filter(({ isStale }) => !isStale)) {
    const agent = owners.get(tracked.pull.id)
    try {
      await keepPin(core, tracked, agent)
      if (agent) await attend(core, tracked, agent)
    } catch (error) {
      console.error(tracked.pull.url, error)
    }
  }
  for (const host of core.pulls.hosts.values()) if (host.needsToken) callForToken(core, host, owners)
}

/** Unlike a lost connection, this does not mend itself, and until it is mended no PR would call the user. */
function callForToken({ fleet, pulls }: Core, status: HostStatus, owners: Map<string, Agent>): void {
  const cause = `${TOKEN_CAUSE} ${status.host} ${status.checkedAt}`
  if (fleet.all.some(({ knowledge }) => knowledge.handled.has(cause))) return
  for (const [id, agent] of owners) {
    const pull = pulls.tracked.get(id)?.pull
    const isCalling = agent.assess().attention.length > 0
    if (pull?.state === 'open' && pull.repository.host === status.host && !isCalling)
      return callUser(agent, { cause, pull: id, reason: 'pr', text: `#${pull.number} · ${status.problem}` })
  }
}

async function attend(core: Core, tracked: Tracked, agent: Agent): Promise<void> {
  const { id, head } = tracked.pull
  dropWhatHasGone(core, tracked, agent)
  const standing = standingOf(core, tracked, agent)
  const [cause] = standing.causes
  const mayPrompt = (): boolean =>
    core.fleet.has(agent) && isFree(agent) && !whyNotAutomatic(core.config.current, agent)
  if (cause && !standing.isBehind && mayPrompt()) {
    const { activeAt } = agent.knowledge
    const text = await promptFor(core, tracked, cause)
    // While the log was fetched, someone else may have spoken to the agent.
    if (mayPrompt() && activeAt === agent.knowledge.activeAt) react(agent, text, { causes: cause.ids, pull: id, head })
  }
  if (standing.group === 'ready' && (await mergesByItself(core, tracked, agent))) return
  if (!standing.isUndecided) updateCall(core, tracked, agent, standing)
}

function dropWhatHasGone(core: Core, tracked: Tracked, agent: Agent): void {
  for (const prompt of agent.knowledge.prompts.inStage('held')) {
    const { pull, causes: ids = [], byHand } = prompt.reaction ?? {}
    if (pull !== tracked.pull.id || byHand) continue
    const { causes } = causesOf(tracked, listenerOf(core, agent), (id) => ids.includes(id))
    if (!agent.reacts || causes.flatMap((cause) => cause.ids).length < ids.length)
      mark(agent, prompt, 'withdrawn', GONE)
  }
}

function updateCall(core: Core, { pull }: Tracked, agent: Agent, standing: Standing): void {
  const { group, reason, shared, held, isBehind } = standing
  const { latest, sinceUser, reactions } = agent.knowledge
  const cause = `${pull.id} ${pull.head} ${reactions} ${reason} ${held.at(-1)?.id ?? ''}`
  const isUnmoved = sinceUser.reaction?.pull === pull.id && sinceUser.reaction.head === pull.head
  const call = (why: 'pr' | 'ready', text: string, id = cause): void =>
    callUser(agent, { cause: id, pull: pull.id, reason: why, text: `#${pull.number} · ${text}` })
  const withdraw = (): void => {
    if (latest.call?.pull === pull.id && latest.call.reason && !latest.call.isEvent)
      agent.add({ ...latest.call, at: Date.now(), reason: null })
  }
  if (latest.call?.cause.startsWith(TOKEN_CAUSE)) withdraw()
  if (shared) {
    if (!core.fleet.all.some(({ knowledge }) => knowledge.handled.has(shared))) call('pr', reason, shared)
  } else if (group === 'ready') call('ready', pull.title)
  else if (group === 'needs-you') call('pr', reason)
  else if (group === 'waiting' && isUnmoved && !isBusy(agent) && !isBehind)
    call('pr', `It answered without a push: ${latest.message?.text ?? ''}`, `${pull.id} ${reactions}`)
  else withdraw()
}

/** True while the project's automatic merge has it in hand. */
async function mergesByItself(core: Core, tracked: Tracked, agent: Agent): Promise<boolean> {
  const { pull, project, readAt, changedAt } = tracked
  if (!core.config.current.projects[project]?.autoMerge || !pull.byViewer) return false
  if (currentLink(agent)?.id === pull.id && (await newerWork(agent, pull))) return false
  // A check or a review bot may be about to start.
  if (readAt >= changedAt + graceMs(core)) await attemptMerge(core, tracked, agent)
  return true
}

async function attemptMerge(core: Core, tracked: Tracked, agent: Agent | undefined): Promise<void> {
  const { pull, pin } = tracked
  const cause = `merge ${pull.id} ${pull.head}`
  if (agent?.knowledge.handled.has(cause)) return
  try {
    await mergeNow(core, pull, pull.head, pin?.method ?? pull.method)
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error
    tracked.pin = null
    const text = `#${pull.number} was not merged: ${messageOf(error)}`
    if (agent) callUser(agent, { cause, pull: pull.id, reason: 'pr', text, isEvent: true })
  }
}

/** GitHub's auto-merge outlives a push, and so would merge a commit that the user has not seen. */
async function keepPin(core: Core, tracked: Tracked, agent: Agent | undefined): Promise<void> {
  const { pull, pin, readAt, headAt } = tracked
  if (!pin || pull.state !== 'open') return
  if (pull.head !== pin.commit) {
    await cancelAutoMerge(core, tracked)
    const text = `#${pull.number} has a new commit, so its auto-merge is off`
    if (agent)
      callUser(agent, { cause: `unpin ${pull.id} ${pull.head}`, pull: pull.id, reason: 'pr', text, isEvent: true })
  } else if (!pull.autoMerge && !pull.inQueue && !obstacleTo(tracked) && readAt >= headAt + graceMs(core)) {
    await attemptMerge(core, tracked, agent)
  }
}
