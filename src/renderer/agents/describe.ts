import { allAttention, describeAttention, type AgentView } from '../../shared/agent'
import { formatBudget, formatCost } from '../../shared/cost'

/** Which colour an agent's state earns. */
export function toneOf({ attention: [first], state, exit }: AgentView): 'failed' | 'attention' | undefined {
  if (first) return first.reason === 'failed' ? 'failed' : 'attention'
  if (state === 'blocked') return 'attention'
  return state === 'exited' && (exit?.code || exit?.signal) ? 'failed' : undefined
}

export function reasonOf({ attention: [first] }: Pick<AgentView, 'attention'>): string | null {
  return first ? describeAttention(first) : null
}

export function namesOf(agents: { name: string }[]): string[] {
  return agents.map(({ name }) => name)
}

/** A few agents by name, and more by their number. */
export function nameOrCount(names: string[]): string {
  return names.length > 3 ? `${names.length} agents` : new Intl.ListFormat('en-GB').format(names)
}

export function isStopped({ state }: AgentView): boolean {
  return state === 'asleep' || state === 'exited'
}

export function isQueued({ state }: AgentView): boolean {
  return state === 'queued'
}

/** Other dialogs, such as a login, are answered in the terminal. */
export function canAnswer(agent: AgentView): boolean {
  const [first] = allAttention(agent)
  return agent.dialog !== null && (first?.reason === 'permission' || first?.reason === 'question')
}

export function needYou(count: number): string {
  return count === 1 ? '1 needs you' : `${count} need you`
}

/** What an agent is about, from the best source that it has. */
export function headlineOf({ state, summary, step, lastLine, conversationId }: AgentView): string {
  // Such as a set-up command, which can take minutes.
  if (state === 'starting' && step) return step
  // The last line of a program that holds conversations is only the frame of its prompt box.
  return summary ?? step ?? (conversationId ? null : lastLine) ?? ''
}

/** The facts about an agent that are known, as label and value. */
export function detailsOf(agent: AgentView): [string, string][] {
  const { start, ports } = agent
  const details = {
    State: agent.cutOff ? `${agent.state}, cut off in a turn` : agent.state,
    Duty: agent.duty,
    Role: agent.role,
    Team: agent.team && `${agent.team.name}, ${agent.team.stage}`,
    Follows: agent.follows,
    Status: agent.status,
    Issue: agent.issue,
    PR: agent.pr && (agent.pr.url ?? `#${agent.pr.number}`),
    Reactions: agent.project && (agent.reactions ? 'on' : 'off'),
    Program: [agent.program, agent.model].filter(Boolean).join(', '),
    Permissions: agent.permissionMode,
    Branch: agent.branch,
    'Started at': start && `${start.ref} ${start.commit.slice(0, 7)}`,
    [agent.inPlace ? 'Folder' : 'Worktree']: agent.worktree,
    Ports: `${ports.first}–${ports.last}`,
    Cost: agent.tokens && formatCost({ usd: agent.costUsd, isEstimate: agent.costIsEstimate }),
    Budget: agent.budgetUsd && formatBudget(agent.budgetUsd),
    Tasks: agent.todos.map(({ subject, status }) => `${subject} (${status.replace('_', ' ')})`).join(', '),
    Conversation: agent.conversationId,
  }
  return Object.entries(details).filter((entry): entry is [string, string] => Boolean(entry[1]))
}

/** The prompts that have not reached an agent. Those in doubt come first, since they need a decision. */
export function describePrompts({ prompts }: AgentView): { text: string; tone?: 'attention' } | null {
  const inDoubt = prompts.filter(({ delivery }) => delivery !== 'queued').length
  if (inDoubt > 0) return { text: `${inDoubt} unconfirmed`, tone: 'attention' }
  return prompts.length > 0 ? { text: `${prompts.length} held` } : null
}
