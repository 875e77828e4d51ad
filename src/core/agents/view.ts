import type { AgentView } from '../../shared/agent'
import { oneLine } from '../../shared/text'
import type { Agent } from './agent'
import { PORTS_PER_AGENT } from './allocate'

const SKIPS_PERMISSIONS = /^--(dangerously-(skip|bypass)|yolo)|bypassPermissions$/

export function agentView(agent: Agent): AgentView {
  const { record, terminal, knowledge } = agent
  const { exited, slept, mode, title, message, conversation } = knowledge.latest
  const { state, attention, step } = agent.assess()
  const permissionMode = mode?.mode ?? record.permissionMode
  const summary = title?.text ?? knowledge.firstPrompt ?? record.prompt ?? record.command?.join(' ')
  const lastLine = terminal?.lastLine ?? exited?.lastLine
  const activeAt = Math.max(knowledge.activeAt, terminal?.output?.to ?? 0)
  return {
    name: record.name,
    project: record.project,
    program: record.program,
    state,
    attention,
    step,
    worktree: record.worktree,
    inPlace: record.start === null,
    branch: agent.branch,
    start: record.start && { ref: record.start.ref, commit: record.start.commit },
    ports: { first: record.port, last: record.port + PORTS_PER_AGENT - 1 },
    pid: agent.pid,
    exit: slept ? null : (exited?.exit ?? null),
    model: record.model,
    permissionMode,
    skipsPermissions: [permissionMode ?? '', ...(record.command ?? [])].some((word) => SKIPS_PERMISSIONS.test(word)),
    summary: summary ? oneLine(summary, 120) : null,
    lastLine: lastLine ? oneLine(lastLine) : null,
    lastMessage: message?.text ?? null,
    conversationId: conversation?.id ?? null,
    createdAt: new Date(record.createdAt).toISOString(),
    lastActivityAt: activeAt ? new Date(activeAt).toISOString() : null,
    costUsd: null,
    tokens: knowledge.tokens,
    issue: null,
    pr: null,
    notes: knowledge.notes,
  }
}
