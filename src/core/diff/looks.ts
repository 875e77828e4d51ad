import type { Environment } from '../../shared/core-protocol'
import type { Agent } from '../agents/agent'
import { forkPoint } from '../agents/work'
import { git, gitLine, unobserved } from '../git/git'
import { despiteOtherGits } from '../git/retry'
import { sharedFolder } from '../worktrees/registration'
import type { Place } from './place'
import { workingTree } from './working-tree'

/** The two ends of a diff, and the fork point. */
export interface Span {
  start: string
  from: string
  tree: string
}

// The time tells it from an earlier agent of that name, and from one in another home.
const refOf = ({ name, record }: Agent): string => `refs/muster/looked/${name}-${record.createdAt}`

/** A look is a commit of the files that were shown, on top of the fork point. Its ref keeps it from `git gc`. */
export async function recordLook({ checkout }: Place, agent: Agent, start: string, tree: string): Promise<void> {
  const input = [
    `commit ${refOf(agent)}`,
    `committer Muster <muster@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
    `data <<END\nFiles of ${agent.name} as last reviewed\nEND`,
    `from ${start}`,
    `M 040000 ${tree} ""\n`,
  ].join('\n')
  await despiteOtherGits(() => git(unobserved(checkout), ['fast-import', '--quiet', '--force'], { input }))
}

export async function lastLook({ checkout }: Place, agent: Agent): Promise<string | null> {
  return (await gitLine(checkout, ['rev-parse', '--quiet', '--verify', refOf(agent)], { expect: [0, 1] })) || null
}

/** Lets `git gc` have the files. A repository that has gone took the ref with it. */
export async function forgetLook(agent: Agent, env: Environment): Promise<void> {
  const cwd = sharedFolder(agent.record.repository)
  if (cwd)
    await git(unobserved({ cwd, env: { ...env, GIT_DIR: cwd } }), ['update-ref', '-d', refOf(agent)], { expect: 'any' })
}

/** From a look, or else from the base, to the files as they are now. */
export async function spanOf(place: Place, look: string | null): Promise<Span> {
  const [start, tree] = await Promise.all([forkPoint(place.checkout, place.base), workingTree(place)])
  if (!look) return { start, from: start, tree }
  // What a rebase or a merge has brought in since is not the agent's work. Git before 2.38 cannot leave it out.
  const { stdout } = await git(place.checkout, ['merge-tree', '--write-tree', look, start], { expect: 'any' })
  return { start, from: /^[\da-f]{40,}/.exec(stdout)?.[0] ?? look, tree }
}
