import type { AgentView } from '../../shared/agent'
import { oneLine } from '../../shared/text'
import type { FactOf } from '../attention/facts'
import { totalUsd } from '../cost/spending'
import { proofOf } from '../proof/state'
import { currentLink } from '../pulls/links'
import type { Agent } from './agent'
import { PORTS_PER_AGENT } from './allocate'

const SUBAGENTS_SHOWN = 20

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
    host: null,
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
    model: knowledge.latest.model?.model ?? record.model,
    permissionMode,
    skipsPermissions: permissionMode === 'bypassPermissions' || knowledge.latest.launching?.skipsPermissions === true,
    summary: summary ? oneLine(summary, 120) : null,
    lastLine: lastLine ? oneLine(lastLine) : null,
    lastMessage: message?.text ?? null,
    conversationId: conversation?.id ?? null,
    createdAt: new Date(record.createdAt).toISOString(),
    lastActivityAt: activeAt ? new Date(activeAt).toISOString() : null,
    costUsd: totalUsd(knowledge.spending.shares, agent.prices),
    costIsEstimate: knowledge.latest.quota !== undefined,
    tokens: knowledge.spending.tokens,
    budgetUsd: agent.budget,
    overBudget: knowledge.latest.limit?.over ?? null,
    subagents: subagentsOf(agent),
    todos: knowledge.latest.todos?.items ?? [],
    status: said?.status || null,
    issue: ticket?.key ?? (said?.issue || null),
    pr: pullOf(agent),
    proof: proofOf(knowledge, agent.isBeingChecked),
    reactions: agent.reacts,
    warnings: [agent.drift, disagreement, agent.logProblem].flatMap((warning) => warning || []),
    notes: knowledge.notes,
  }
}

function subagentsOf({ knowledge: { subagents, spending, latest }, pid, prices }: Agent): AgentView['subagents'] {
  const all = [...subagents.values()]
  // A teammate's turns are reported under an id that has no transcript, and by its description.
  const turnsOf = ({ team, text }: FactOf<'subagent'>): FactOf<'subagent'>[] =>
    team ? all.filter((each) => !each.type && each.text === text) : []
  const shown = all
    .filter(({ type, isReported }) => type ?? !isReported)
    .map((each) => ({ ...each, working: [each, ...turnsOf(each)].some(({ working }) => working) }))
    .filter(({ working }, index, { length }) => working || index >= length - SUBAGENTS_SHOWN)
  return shown.map(({ id, type, text, team, working, at }) => ({
    id,
    type: type ?? null,
    description: text || null,
    team: team ?? null,
    state: !pid || at < (latest.launching?.at ?? 0) ? 'done' : working ? 'working' : team ? 'idle' : 'done',
    costUsd: totalUsd(
      spending.shares.filter(({ subagent }) => subagent === id),
      prices,
    ),
  }))
}

function pullOf(agent: Agent): AgentView['pr'] {
  const link = currentLink(agent)
  if (link) return { number: link.number, url: link.url, state: link.state }
  const said = agent.knowledge.latest.said?.pr
  return said ? { number: Number(/\d+$/.exec(said)), url: said.startsWith('http') ? said : null, state: null } : null
}
