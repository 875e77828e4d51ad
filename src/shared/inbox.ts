import {
  ATTENTION_KINDS,
  groupsNeedingAttention,
  type AgentView,
  type Attention,
  type AttentionReason,
  type Group,
  type Request,
} from './agent'
import type { Overrun } from './cost'
import type { PullView } from './pulls'
import { callerName, callersOf, type TaskView, type TeamView } from './teams'
import { spellOut } from './text'

/** One decision, with all that it takes. */
export interface InboxEntry {
  /** Changes with its agents, and with anything that a decision on it rests on. */
  id: string
  /** Several only for identical permissions, or a budget that they share. `stamp` is that agent's share of `id`. */
  agents: { name: string; dialog: string | null; stamp: string; upTo: string }[]
  reason: AttentionReason
  /** Of the agent that has waited longest. */
  since: string
  /** In one line. */
  detail: string
  request: Request | null
  /** The question or the message, whole where that is known. */
  text: string
  pull: PullView | null
  task: TaskView | null
  overBudget: Overrun | null
  /** The further reasons of its agents. */
  also: (Attention & { agent: string })[]
}

export function inboxOf(agents: AgentView[], pulls: PullView[], teams: TeamView[] = []): InboxEntry[] {
  return groupsNeedingAttention(callersOf({ agents, teams })).flatMap((group) => {
    const team = teams.find((each) => callerName(each) === group[0].name)
    return (team ? entryOfTeam(team) : entryOf(group as Group, pulls, teams)) ?? []
  })
}

/** A team that has no agent stands in for one. */
function entryOfTeam(team: TeamView): InboxEntry | null {
  const [lead, ...further] = team.attention
  if (!lead) return null
  const { reason, detail, since } = lead
  const name = callerName(team)
  const task = team.tasks.find(({ id }) => id === lead.task) ?? null
  const stamp = JSON.stringify([name, detail, task?.step])
  const agents = [{ name, dialog: null, stamp, upTo: since }]
  const text = spellOut(task?.detail ?? detail)
  return {
    id: shortId(stamp),
    agents,
    reason,
    since,
    detail,
    request: null,
    text,
    pull: null,
    task,
    overBudget: null,
    also: further.map((each) => ({ ...each, agent: name })),
  }
}

function entryOf(group: Group, pulls: PullView[], teams: TeamView[]): InboxEntry | null {
  const [first] = group
  const [lead] = first.attention
  if (!lead) return null
  const { reason, since } = lead
  const number = Number(/^#(\d+)/.exec(lead.detail)?.[1] ?? first.pr?.number)
  const isAboutPull = reason === 'pr' || reason === 'ready'
  const pull = (isAboutPull && pulls.find((each) => each.agent === first.name && each.number === number)) || null
  const team = teams.find(({ project, name }) => project === first.project && name === first.team?.name)
  const task = team?.tasks.find(({ id }) => id === lead.task) ?? null
  const request = first.request ?? (reason === 'question' ? questionIn(lead.detail) : null)
  const agents = group.map(({ name, dialog, attention }) => ({
    name,
    dialog,
    stamp: JSON.stringify([
      name,
      dialog,
      attention.map((each) => each.since),
      reason,
      request?.id,
      pull?.head,
      task?.step,
    ]),
    upTo: attention.reduce((latest, each) => (each.since > latest ? each.since : latest), since),
  }))
  return {
    id: shortId(agents.map(({ stamp }) => stamp).join()),
    agents,
    reason,
    since,
    detail: request?.title ?? lead.detail,
    request,
    text: request ? (reason === 'question' ? request.title : '') : spellOut(task?.detail ?? wholeText(first, lead)),
    pull,
    task,
    overBudget: reason === 'over-budget' ? first.overBudget : null,
    also: group.flatMap(({ name, attention }) => attention.slice(1).map((each) => ({ ...each, agent: name }))),
  }
}

function wholeText({ lastMessage, prompts, exit }: AgentView, { reason, detail }: Attention): string {
  if (reason === 'unconfirmed') {
    const prompt = prompts.findLast(({ delivery }) => delivery !== 'queued')
    return prompt && detail.endsWith('…') ? `${detail}\n\n${prompt.text}` : detail
  }
  // The transcript trails the report, so its last message may still be an earlier one.
  const bare = (text: string): string => text.replace(/[\s\p{C}…]/gu, '')
  return reason === 'finished' && !exit && lastMessage && bare(lastMessage).startsWith(bare(detail))
    ? lastMessage
    : detail
}

/** For a question that only its one line tells of: "Which? (This · That)". */
function questionIn(detail: string): Request | null {
  const [, title, labels] = /^(.*) \(([^()]+ · [^()]+)\)$/.exec(spellOut(detail)) ?? []
  const options = labels?.split(' · ').map((label) => ({ label, description: '' })) ?? []
  return title ? { id: '', tool: 'question', title, parts: [], options } : null
}

/** FNV-1a, short enough to type. It only names an entry: answers are checked against the dialogs themselves. */
function shortId(text: string): string {
  let hash = 0x811c9dc5
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x1000193)
  return (hash >>> 0).toString(16).padStart(8, '0')
}

export function headingOf({ agents, reason, detail }: InboxEntry): string {
  if (agents.length > 1 && reason === 'over-budget') return `${agents.length} agents are over budget`
  return agents.length > 1 ? `${agents.length} agents want \`${detail}\`` : ATTENTION_KINDS[reason].label
}

export function nothingNeedsYou(agents: AgentView[]): string {
  const working = agents.filter(({ state }) => state === 'working').length
  return `Nothing needs you.${working > 0 ? ` ${working} working.` : ''}`
}
