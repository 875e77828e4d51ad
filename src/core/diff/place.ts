import { existsSync } from 'node:fs'
import type { Environment } from '../../shared/core-protocol'
import type { Agent } from '../agents/agent'
import type { Core } from '../core'
import type { Checkout } from '../git/git'
import { gitFolder } from '../git/head'

/** Where an agent's work is, and what it is compared with. */
export interface Place {
  checkout: Checkout
  /** The checkout's private git folder. */
  folder: string
  base: string
}

/** Null for an agent with no git checkout or no base. */
export function placeOf({ config }: Core, { record }: Agent, env: Environment): Place | null {
  const base = config.current.projects[record.project ?? '']?.base
  const folder = gitFolder(record.worktree)
  return base && folder ? { checkout: { cwd: record.worktree, env }, folder, base } : null
}

export function requirePlace(core: Core, agent: Agent, env: Environment): Place {
  const place = placeOf(core, agent, env)
  if (place && !existsSync(place.folder))
    throw new Error(`The repository of ${agent.name} is no longer at ${agent.record.repository}. Put it back there.`)
  if (place) return place
  throw new Error(
    `${agent.name} has no git checkout with a base branch, so there is nothing to compare. Open its folder in your editor.`,
  )
}
