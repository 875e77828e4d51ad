// The words that the CLI and the phone both show. Each lays them out in its own way.
import { describeAttention, describeTodos, type AgentView, type Receipt } from './agent'
import { PROOF_LABELS } from './foresight'
import type { InboxEntry } from './inbox'
import { describePull, type PullView } from './pulls'
import type { TaskView } from './teams'
import { formatAge, oneLine } from './text'

const MAX_BRANCH_WIDTH = 28

export function agentRow(agent: AgentView): string[] {
  const { name, state, branch, lastActivityAt, attention, prompts, warnings, status, step, summary, lastLine } = agent
  const held = prompts.filter(({ delivery }) => delivery === 'queued').length
  const remarks = [
    attention[0] && describeAttention(attention[0]),
    agent.snoozed && `Snoozed until ${new Date(agent.snoozed.until).toLocaleString('sv').slice(0, -3)}`,
    agent.proof && PROOF_LABELS[agent.proof.state],
    agent.cutOff && 'Cut off in a turn',
    held > 0 && `${held} queued`,
    warnings[0],
    // The last line of a program with a conversation is only its footer.
    summary ?? (agent.conversationId ? null : lastLine),
    status ?? step,
    describeTodos(agent),
  ]
  return [
    name,
    state,
    lastActivityAt ? formatAge(lastActivityAt, Date.now()) : '-',
    oneLine(branch ?? '-', MAX_BRANCH_WIDTH),
    remarks.filter(Boolean).join(' · '),
  ]
}

export function taskRow({ id, stage, state, agents, title, detail }: TaskView): string[] {
  return [id, stage, state, agents.join(', ') || '-', [title, detail ?? []].flat().join(' · ')]
}

export function receiptLines({ agent, delivery, detail, reply }: Receipt): string {
  return `${agent}: ${delivery}${detail ? ` (${detail})` : ''}${reply ? `\n${reply}\n` : ''}`
}

export function pullRows(pull: PullView): string[][] {
  return [
    [`${pull.repository}#${pull.number}`, pull.agent ?? '-', formatAge(pull.createdAt, Date.now()), pull.title],
    ['', '', '', [pull.reason, ...describePull(pull), pull.head.slice(0, 7)].join(' · ')],
    ...pull.heldComments.map(({ id, author, text }) => ['', '', '', `${id} by ${author}: ${text}`]),
  ]
}

/** All that a decision on it rests on, uncut. */
export function entryBody({ agents, request, text, pull, task, also }: InboxEntry): string {
  const body = [
    ...(request?.parts.map(({ name, text: part }) => (name ? `${name}: ${part}` : part)) ?? []),
    text,
    ...(request?.options.map(({ label, description }, index) => `${index + 1}. ${label}  ${description}`.trim()) ?? []),
    pull && [oneLine(pull.title), ...describePull(pull), pull.head.slice(0, 7), pull.url].join(' · '),
    task?.file && `The task is in ${task.file}`,
    ...also.map((each) => `${agents.length > 1 ? `${each.agent} · ` : ''}${describeAttention(each)}`),
  ]
  return body.filter(Boolean).join('\n')
}
