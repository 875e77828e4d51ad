import { describeAttention, type AgentView } from '../../shared/agent'

/** Which colour an agent's state earns. */
export function toneOf({ attention: [first], state, exit }: AgentView): 'failed' | 'attention' | undefined {
  if (first) return first.reason === 'failed' ? 'failed' : 'attention'
  if (state === 'blocked') return 'attention'
  return state === 'exited' && exit?.code ? 'failed' : undefined
}

export function reasonOf({ attention: [first] }: AgentView): string | null {
  return first ? describeAttention(first) : null
}

export function needYou(count: number): string {
  return count === 1 ? '1 needs you' : `${count} need you`
}

/** What an agent is about, from the best source that it has. */
export function headlineOf({ summary, step, lastLine, conversationId }: AgentView): string {
  // The last line of a program that holds conversations is only the frame of its prompt box.
  return summary ?? step ?? (conversationId ? null : lastLine) ?? ''
}

/** The facts about an agent that are known, as label and value. */
export function detailsOf(agent: AgentView): [string, string][] {
  const { start, ports } = agent
  const details = {
    State: agent.state,
    Program: [agent.program, agent.model].filter(Boolean).join(', '),
    Permissions: agent.permissionMode,
    Branch: agent.branch,
    'Started at': start && `${start.ref} ${start.commit.slice(0, 7)}`,
    [agent.inPlace ? 'Folder' : 'Worktree']: agent.worktree,
    Ports: `${ports.first}–${ports.last}`,
    Conversation: agent.conversationId,
  }
  return Object.entries(details).filter((entry): entry is [string, string] => Boolean(entry[1]))
}
