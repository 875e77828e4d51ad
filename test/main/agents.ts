import type { AgentView, AttentionReason } from '../../src/shared/agent'

/** As much of an agent as attention depends on. `since` is in seconds. */
export function agent(name: string, reason?: AttentionReason, detail = '', since = 0) {
  const attention = reason ? [{ reason, detail, since: new Date(since * 1000).toISOString() }] : []
  return { name, attention } as AgentView
}
