import type { AgentView } from '../../shared/agent'
import { oneLine } from '../../shared/text'
import { currentLink } from '../pulls/links'
import type { Agent } from './agent'
import { PORTS_PER_AGENT } from './allocate'

export function agentView(agent: Agent): AgentView {
  const { record, terminal, knowledge } = agent
  const { exited, slept, mode, title, message, conversation, said, ticket } = knowledge.latest
  const { state, attention, snoozed, step } = agent.assess()
  const permissionMode = mode?.mode ?? record.permissionMode
  const summary =
    (title?.byUser ? title.text : said?.summary || ticket?.title || title?.text) ??
    knowledge.firstPrompt ??
    record.prompt ??
    record.command?.join(' ')
  const lastLine = terminal?.lastLine ?? exited?.lastLine
  const activeAt = Math.max(knowledge.activeAt, terminal?.output?.to ?? 0)
  const disagreement =
    said?.branch &&
    said.branch !== agent.branch &&
    `It says that its branch is ${said.branch}, but its worktree is on ${agent.branch ?? 'no branch'}.`
  return {
    name: record.name,
    project: record.project,
    duty: record.duty,
    role: record.role?.name ?? null,
    team: record.team ? { name: record.team.name, stage: record.team.stage } : null,
    follows: record.follows ?? null,
    program: record.program,
    state,
    attention,
    dialog: agent.dialogId(),
    request: agent.request(),
    snoozed,
    prompts: knowledge.prompts.inStage('held', 'unconfirmed', 'failed').map(({ id, text, command, at, stage }) => ({
      id,
      text,
      command,
      since: new Date(at).toISOString(),
      delivery: stage === 'unconfirmed' || stage === 'failed' ? stage : 'queued',
    })),
    cutOff: knowledge.cutOff,
    step,
    worktree: record.worktree,
    inPlace: record.worktree === record.repository,
    branch: agent.branch,
    start: record.start && { ref: record.start.ref, commit: record.start.commit },
    ports: { first: record.port, last: record.port + PORTS_PER_AGENT - 1 },
    pid: agent.pid,
    exit: slept ? null : (exited?.exit ?? null),
    model: record.model,
    permissionMode,
    skipsPermissions: permissionMode === 'bypassPermissions' || knowledge.latest.launching?.skipsPermissions === true,
    summary: summary ? oneLine(summary, 120) : null,
    lastLine: lastLine ? oneLine(lastLine) : null,
    lastMessage: message?.text ?? null,
    conversationId: conversation?.id ?? null,
    createdAt: new Date(record.createdAt).toISOString(),
    lastActivityAt: activeAt ? new Date(activeAt).toISOString() : null,
    costUsd: knowledge.tokens && knowledge.unpriced === 0 ? Number(knowledge.spentUsd.toFixed(6)) : null,
    tokens: knowledge.tokens,
    status: said?.status || null,
    issue: ticket?.key ?? (said?.issue || null),
    pr: pullOf(agent),
    reactions: agent.reacts,
    warnings: [agent.drift, disagreement].flatMap((warning) => warning || []),
    notes: knowledge.notes,
  }
}

function pullOf(agent: Agent): AgentView['pr'] {
  const link = currentLink(agent)
  if (link) return { number: link.number, url: link.url, state: link.state }
  const said = agent.knowledge.latest.said?.pr
  return said ? { number: Number(/\d+$/.exec(said)), url: said.startsWith('http') ? said : null, state: null } : null
}
