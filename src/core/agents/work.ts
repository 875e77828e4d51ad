import type { Environment } from '../../shared/core-protocol'
import type { Core } from '../core'
import { baseRefs } from '../git/base'
import { gitLine, gitList, type Checkout } from '../git/git'
import { gitFolder } from '../git/head'
import { findProject, type Project } from '../projects/project'
import type { Agent } from './agent'

/** An agent's branch, as it stands to the base. */
export interface Work {
  checkout: Checkout
  project: Project
  branch: string
  base: string
  /** The newest commit that it shares with the base. */
  start: string
  uncommitted: string[]
}

export function uncommittedIn(checkout: Checkout): Promise<string[]> {
  return gitList(checkout, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=normal'])
}

/** The base may be further on here or on a remote, and the branch may have either merged in. */
export async function forkPoint(checkout: Checkout, base: string, listed = baseRefs(checkout, base)): Promise<string> {
  const refs = await listed
  const start = refs.size > 0 && (await gitLine(checkout, ['merge-base', 'HEAD', ...refs.keys()], { expect: [0, 1] }))
  if (!start) throw new Error(`${checkout.cwd} shares no commit with ${base}.`)
  return start
}

export async function workOf({ config }: Core, agent: Agent, env: Environment): Promise<Work> {
  const { name, record } = agent
  const project = record.project ? findProject(config.current, record.project) : undefined
  const base = project?.base
  if (!project || !base || !gitFolder(record.worktree)) throw new Error(`${name} is not in a git worktree.`)
  await agent.refresh()
  const { branch } = agent
  if (!branch || branch === base) throw new Error(`${name} is on ${branch ?? 'no branch'}, not on a branch of its own.`)
  const checkout = { cwd: record.worktree, env }
  const [start, uncommitted] = await Promise.all([forkPoint(checkout, base), uncommittedIn(checkout)])
  return { checkout, project, branch, base, start, uncommitted }
}
