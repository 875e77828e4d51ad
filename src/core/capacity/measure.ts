import type { Usage } from '../../shared/foresight'
import type { Agent } from '../agents/agent'
import { listProcesses } from '../system/process-tree'

const last = new WeakMap<Agent, { at: number; cpuSeconds: number; usage: Usage }>()

/** As last measured, for its present process. */
export function measured(agent: Agent): { at: number; usage: Usage } | undefined {
  const known = last.get(agent)
  return known && known.at >= (agent.knowledge.latest.started?.at ?? Infinity) ? known : undefined
}

/** Memory now, and CPU since the last call, of each running agent and all that it has started. */
export async function measure(agents: Agent[]): Promise<Usage[]> {
  const processes = await listProcesses()
  const children = Map.groupBy(processes, ({ parent }) => parent)
  const sessions = Map.groupBy(processes, ({ session }) => session)
  const at = Date.now()
  return agents.flatMap((agent) => {
    const tree = new Set(sessions.get(agent.pid ?? -1))
    for (const { pid } of tree) for (const child of children.get(pid) ?? []) tree.add(child)
    if (tree.size === 0) return []
    const bytes = [...tree].reduce((sum, each) => sum + each.bytes(), 0)
    const cpuSeconds = [...tree].reduce((sum, each) => sum + each.cpuSeconds, 0)
    const before = measured(agent) ? last.get(agent) : { at: agent.knowledge.latest.started?.at ?? at, cpuSeconds: 0 }
    const share = (cpuSeconds - (before?.cpuSeconds ?? 0)) / Math.max(0.1, (at - (before?.at ?? at)) / 1000)
    const usage = { agent: agent.name, bytes, cpuPercent: Math.max(0, Math.round(100 * share)) }
    last.set(agent, { at, cpuSeconds, usage })
    return usage
  })
}
