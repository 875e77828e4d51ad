import { workingSubagents } from '../attention/knowledge'
import type { Core } from '../core'
import { hasBackgroundProcesses } from '../system/process-tree'
import type { Agent } from './agent'
import { shellOf } from './shells'

/** It has been used within that many seconds, or has a draft, a waiting prompt, a subagent at work or an open shell. */
export function isInUse({ shells }: Core, agent: Agent, seconds: number): boolean {
  const { knowledge, terminal } = agent
  const lastUse = Math.max(knowledge.activeAt, knowledge.latest.seen?.at ?? 0, terminal?.keyAt ?? 0)
  return (
    Date.now() - lastUse < seconds * 1000 ||
    knowledge.latest.draft?.present === true ||
    knowledge.prompts.inStage('held', 'typing', 'unconfirmed').length > 0 ||
    workingSubagents(knowledge).length > 0 ||
    [...shells.keys()].some((shell) => shellOf(shell)?.agent === agent.name)
  )
}

/** It has a visible pane, or work in the background. This also looks for a draft, so ask `isInUse` again afterwards. */
export async function isWatchedOrAtWork({ home, courier, host }: Core, agent: Agent): Promise<boolean> {
  const marks = [`MUSTER_HOME=${home}`, `MUSTER_AGENT=${agent.name}`]
  if (await hasBackgroundProcesses(agent.pid, (env) => marks.every((mark) => env.includes(mark)))) return true
  await courier.inspect(agent)
  return host.isWatched(agent.name)
}
