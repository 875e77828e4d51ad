import type { Checks, PullGroup } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import type { Check } from '../github/checks'
import type { Remark } from '../github/remarks'
import { slugOf } from '../github/remotes'
import { isBusy, whyNotAutomatic } from '../prompts/automatic'
import { causesOf, type Cause, type Listener } from './causes'
import { currentLink } from './links'
import type { Tracked } from './pulls'

// GitHub may go on showing the old head for a few seconds after a push.
const PUSH_SHOWS_WITHIN_MS = 20_000

export interface Verdict {
  group: PullGroup
  reason: string
  /** Names a cause that several PRs share, so that the user is called once. */
  shared?: string
  /** GitHub has yet to say, so an earlier verdict stands. */
  isUndecided?: true
}

export interface Standing extends Verdict {
  /** Those that have not fired. */
  causes: Cause[]
  held: Remark[]
  /** What was read may be older than the agent's last turn or push. */
  isBehind: boolean
}

export function summarizeChecks({ pull: { checks }, failingOnBase }: Tracked): Checks {
  const count = (outcome: Check['outcome']): number => checks.filter((check) => check.outcome === outcome).length
  return {
    state: (['failed', 'pending', 'stopped', 'passed'] as const).find(count) ?? 'none',
    total: checks.length,
    passed: count('passed'),
    pending: count('pending'),
    failing: checks
      .filter(({ outcome }) => outcome === 'failed' || outcome === 'stopped')
      .map(({ name, url, key }) => ({ name: oneLine(name, 80), url, failsOnBase: failingOnBase.includes(key) })),
  }
}

/** The first thing that stands between an open PR and its merge. */
export function obstacleTo(tracked: Tracked): Verdict | null {
  const { pull } = tracked
  const { state, failing, pending } = summarizeChecks(tracked)
  const yours = (reason: string): Verdict => ({ group: 'needs-you', reason })
  const waiting = (reason: string): Verdict => ({ group: 'waiting', reason })
  const names = failing.map(({ name }) => name).join(', ')
  if (pull.conflicts) return yours(`It conflicts with ${pull.base}`)
  if (state === 'failed' && !failing.every(({ failsOnBase }) => failsOnBase)) return yours(`${names} failed`)
  if (pull.unresolved.length > 0) return yours(`${counted(pull.unresolved.length, 'thread')} unresolved`)
  if (pull.objections.some(({ commit }) => commit === pull.head)) return yours('Changes are requested')
  if (state === 'failed')
    return {
      ...yours(`${names} failed, and fails on ${pull.base} too`),
      shared: `${slugOf(pull.repository)} ${pull.base} ${names}`,
    }
  if (state === 'pending') return waiting(`${counted(pending, 'check')} running`)
  if (state === 'stopped') return yours(`${names} was cancelled or needs approval`)
  if (pull.draft) return yours('It is a draft')
  if (pull.review === 'changes-requested') return waiting('The reviewer has yet to look again')
  if (pull.review === 'required') return waiting('It needs a review')
  if (pull.status === 'BEHIND') return yours(`It must be brought up to date with ${pull.base}`)
  if (pull.status === 'BLOCKED') return waiting(`A rule of ${pull.base} is not met`)
  const isKnown = pull.conflicts === false && ['CLEAN', 'HAS_HOOKS', 'UNSTABLE'].includes(pull.status)
  return isKnown ? null : { ...waiting('GitHub is working out whether it merges'), isUndecided: true }
}

export function listenerOf({ config }: Core, { record, knowledge }: Agent): Listener {
  return { bots: config.current.github.bots, since: record.createdAt, turns: knowledge.turns }
}

/** The one place that decides what is next for a PR. Sidebar, reactions and automatic merges all follow it. */
export function standingOf(core: Core, tracked: Tracked, agent: Agent | undefined): Standing {
  const { pull, readAt, headAt } = tracked
  if (!agent) return { ...verdictAtRest(core, tracked, []), group: 'other', causes: [], held: [], isBehind: false }
  const { handled, turns } = agent.knowledge
  const found = causesOf(tracked, listenerOf(core, agent), (id) => !handled.has(id))
  const pushedAt = currentLink(agent)?.id === pull.id ? core.poller.lastPushOf(agent, pull.head) : 0
  const isBehind =
    readAt < (turns.at(-1)?.to ?? 0) ||
    (pushedAt > headAt + 1000 && readAt < pushedAt + Math.min(PUSH_SHOWS_WITHIN_MS, graceMs(core)))
  const verdict = (): Verdict => {
    const atRest = verdictAtRest(core, tracked, found.held)
    const [cause] = found.causes
    if (pull.state !== 'open') return atRest
    if (agent.assess().state === 'blocked')
      return { group: 'needs-you', reason: `${agent.name} waits for your answer`, isUndecided: true }
    const fixing = (reason: string): Verdict => ({ group: 'fixing', reason })
    const what = cause?.kind === 'review' ? 'It has review comments' : atRest.reason
    if (isBusy(agent) || isBehind) {
      if (atRest.group === 'waiting' && !cause) return atRest
      return fixing(atRest.group === 'ready' && !cause ? `${agent.name} is still at work` : what)
    }
    const refusal = cause && whyNotAutomatic(core.config.current, agent)
    if (refusal) return { group: 'needs-you', reason: `${what}. ${agent.name} is not told, since ${refusal}` }
    return cause ? fixing(what) : atRest
  }
  return { ...verdict(), ...found, isBehind }
}

/** Just after a push, a repository whose CI has yet to start looks like one that has none. */
export function graceMs({ config }: Core): number {
  return config.current.github.pollEvery * 1000
}

function verdictAtRest(core: Core, tracked: Tracked, held: Remark[]): Verdict {
  const { pull, readAt, headAt, pin, dequeued } = tracked
  if (pull.state === 'merged') return { group: 'merged', reason: `Merged into ${pull.base}` }
  if (pull.state === 'closed') return { group: 'needs-you', reason: 'It was closed without a merge' }
  if (pull.inQueue) return { group: 'waiting', reason: 'It is in the merge queue' }
  const obstacle = obstacleTo(tracked)
  if (held.length > 0 && (obstacle?.group !== 'needs-you' || pull.unresolved.length > 0))
    return { group: 'needs-you', reason: `${counted(held.length, 'comment')} to forward or dismiss` }
  if (obstacle) return obstacle
  if (dequeued === pull.head && !pin) return { group: 'needs-you', reason: 'It was taken out of the merge queue' }
  if (pull.checks.length === 0 && readAt < headAt + graceMs(core))
    return { group: 'waiting', reason: 'Checks may yet start' }
  if (pull.autoMerge || pin) return { group: 'waiting', reason: 'It merges by itself' }
  return { group: 'ready', reason: pull.checks.length > 0 ? 'All checks passed' : 'Nothing stands in the way' }
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}
