import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import type { Fact } from '../attention/facts'
import { admit, enqueue } from '../capacity/admit'
import type { Core } from '../core'
import { furnish, type WorktreePlan } from '../worktrees/plan'
import { discardWorktree } from '../worktrees/worktree'
import type { Agent } from './agent'
import { onSameAccount } from './environment'
import { launch, resume } from './launch'
import { ownsBranch, ownsWorktree, type AgentRecord } from './record'

// While this file is in an agent's folder, nothing has run. A log that lacks a start proves less, as it may be damaged.
const PREPARING_MARK = 'preparing'
const preparingMark = ({ folder }: Agent): string => join(folder, PREPARING_MARK)

export function isPreparing(agent: Agent): boolean {
  return existsSync(preparingMark(agent))
}

export async function startAgent(
  core: Core,
  record: AgentRecord,
  plan: WorktreePlan | null,
  env: Environment,
  facts: Fact[] = [],
): Promise<Agent> {
  const agent = core.fleet.create(record, PREPARING_MARK)
  agent.add(...facts)
  const place = admit(core, agent)
  const note = (text: string): void => agent.note(text)
  try {
    if (plan && record.start) await furnish(plan, record.worktree, record.start.branch, note)
    rmSync(preparingMark(agent))
    await (place ? enqueue(core, agent, place, env) : launch(core, agent, env))
  } catch (error) {
    agent.isAdmitted = false
    await undoSpawn(core, agent, env)
    throw error
  }
  await agent.refresh()
  return agent
}

/** For many at once, as after a reboot: one that does not fit goes into the queue. */
export async function resumeInTurn(core: Core, agent: Agent, callers: Environment): Promise<void> {
  const env = (await core.host.environment(agent.name)) ?? onSameAccount(agent, callers)
  if (agent.assess().state !== 'asleep') return
  const place = admit(core, agent)
  if (place) await enqueue(core, agent, place, env)
  else await resume(core, agent, callers).finally(() => (agent.isAdmitted = false))
}

export async function undoSpawn(core: Core, agent: Agent, env: Environment): Promise<void> {
  const { record } = agent
  try {
    if (ownsWorktree(record)) {
      const made = { ...record.start, path: record.worktree, adopted: !ownsBranch(record) }
      await discardWorktree({ cwd: record.repository, env }, made)
    }
  } catch (error) {
    // It stays, so that it can be killed.
    agent.add({ kind: 'slept', at: Date.now() })
    throw error
  }
  core.fleet.discard(agent)
}
