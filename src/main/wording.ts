import { describeAttention, type Caller } from '../shared/agent'
import { oneLine } from '../shared/text'

const MERGED_LINES = 4

export function describeNeed(count: number): string {
  if (count === 0) return 'Nothing needs you'
  return count === 1 ? '1 agent needs you' : `${count} agents need you`
}

/** An agent and its most urgent attention, short enough for a menu. */
export function agentLine({ name, attention: [first] }: Caller): string {
  return first ? `${name} · ${oneLine(describeAttention(first), 60)}` : name
}

export function notificationText(agents: Caller[]): { title: string; body: string } {
  const [only] = agents
  if (only && agents.length === 1) {
    return { title: only.name, body: only.attention.map((each) => oneLine(describeAttention(each), 200)).join('\n') }
  }
  const lines = agents.slice(0, MERGED_LINES).map(agentLine)
  if (agents.length > MERGED_LINES) lines.push(`and ${agents.length - MERGED_LINES} more`)
  return { title: describeNeed(agents.length), body: lines.join('\n') }
}
