import { describeAttention } from '../../shared/agent'
import type { Digest } from '../../shared/history'
import { oneLine } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { agentView } from '../agents/view'
import { listShelves, readEntry } from '../archive/entry'
import type { Core } from '../core'

const DAY_MS = 86_400_000

/** When the user last typed in a terminal, looked at an agent or sent a prompt, within the last day. */
export function lastSignOfUser({ fleet }: Core): number {
  const signs = fleet.all.flatMap(({ terminal, knowledge: { latest } }) => [
    terminal?.keyAt ?? 0,
    latest.seen?.at ?? 0,
    latest.prompt && !latest.prompt.from && !latest.prompt.reaction ? latest.prompt.at : 0,
  ])
  return Math.max(...signs) > 0 ? Math.max(...signs) : Date.now() - DAY_MS
}

/** An agent is in one part only. One that is stuck counts however long it has been, since it still waits. */
export function digest({ fleet, home }: Core, since: number): Digest {
  const found: Digest = { since: new Date(since).toISOString(), merged: [], finished: [], stuck: [] }
  const archived = listShelves(home)
    .filter((shelf) => (readEntry(shelf)?.archivedAt ?? 0) >= since)
    .map((shelf) => fleet.read(shelf.agent))
  for (const agent of [...fleet.all, ...archived].filter(({ record }) => record.duty !== 'reviewer')) {
    const isArchived = archived.includes(agent)
    const [part, text] = newsOf(agent, since, isArchived) ?? []
    if (part) found[part].push({ agent: agent.name, archived: isArchived, text: oneLine(text ?? '', 200) })
  }
  return found
}

function newsOf(agent: Agent, since: number, isArchived: boolean): ['merged' | 'finished' | 'stuck', string] | null {
  const { pulls, latest, turns } = agent.knowledge
  const { state, attention, summary, lastMessage, lastLine, cutOff } = agentView(agent)
  const obstacle = attention.find(({ reason }) => reason !== 'finished' && reason !== 'ready')
  if (obstacle && !isArchived) return ['stuck', describeAttention(obstacle)]
  const merged = [...pulls.values()].filter((link) => link.state === 'merged' && link.at >= since)
  if (merged.length > 0) return ['merged', `${merged.map(({ number }) => `#${number}`).join(', ')} ${summary ?? ''}`]
  if (latest.landed && latest.landed.at >= since) return ['merged', `Landed on ${latest.landed.base}. ${summary ?? ''}`]
  if (isArchived) return null
  if (cutOff && (latest.slept?.at ?? 0) >= since) return ['stuck', 'It went to sleep in the middle of a turn']
  const [news] = attention
  if (news && Date.parse(news.since) >= since)
    return ['finished', news.reason === 'ready' ? describeAttention(news) : news.detail]
  const hasFinished = state === 'idle' && latest.turn?.phase === 'finished' && (turns.at(-1)?.to ?? 0) >= since
  return hasFinished ? ['finished', lastMessage ?? lastLine ?? ''] : null
}
