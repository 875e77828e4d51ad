import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { messageOf } from '../../shared/text'
import type { ConfigFile } from '../config/config-file'
import { assertBranchName, detectBase, freshBase, type Start } from '../git/base'
import { git, gitLine, gitList, type Checkout } from '../git/git'
import { gitFolder } from '../git/head'
import { layOutTree, snapshotTree } from '../git/snapshot'
import type { Project } from '../projects/project'
import type { BranchAdoption } from './adoption'
import { findBranches, type Branches } from './branches'
import { carryInto, findCarried, type Carried, type CarryLists } from './carry'
import { addWorktree, fillSubmodules } from './worktree'

/** Marks the git that makes a worktree, so that the next core can end it if this one dies. */
export const PREPARING = 'MUSTER_PREPARING'

/** What all the worktrees of one spawn have in common, worked out once. */
export interface WorktreePlan extends Omit<Branches, 'refs'> {
  repo: Checkout
  start: Start
  /** Uncommitted work to lay over the start, as a tree. */
  work: string | null
  adoption: BranchAdoption | null
  carried: () => Promise<Carried>
  notes: string[]
}

interface Wishes extends CarryLists {
  /** The agent whose work to start from. */
  source: { name: string; worktree: string } | null
  branch: string | undefined
  /** How the agents' names begin. */
  stem: string
  adoption: BranchAdoption | null
}

/** The first commit may have been made since the project was added, or its entry may have been written by hand. */
export async function baseOfProject({ base, path }: Project, env: Environment): Promise<string | null> {
  return base ?? (gitFolder(path) ? detectBase({ cwd: path, env }) : null)
}

/** Null when the project has no commit to branch from. */
export async function planWorktrees(
  config: ConfigFile,
  project: Project,
  wishes: Wishes,
  env: Environment,
): Promise<WorktreePlan | null> {
  const repo = { cwd: project.path, env }
  const base = await baseOfProject(project, env)
  if (!base) {
    if (wishes.source || wishes.branch || wishes.adoption)
      throw new Error(`${project.name} needs a first commit before an agent can have a branch of its own.`)
    return null
  }
  if (!project.base) config.edit(['projects', project.name], { base })
  if (wishes.branch) await assertBranchName(repo, wishes.branch)
  const notes: string[] = []
  const note = (text: string): void => void notes.push(text)
  const { refs, ...branches } = await findBranches(repo, base, wishes.stem)
  const isBare = !existsSync(join(project.path, '.git'))
  let carried: Promise<Carried> | undefined
  return {
    repo,
    adoption: wishes.adoption,
    ...(wishes.source
      ? await currentWork(wishes.source, env, note)
      : { start: wishes.adoption?.start ?? (await freshBase(repo, base, refs, note)), work: null }),
    carried: () => (carried ??= findCarried(repo, isBare ? { link: [], copy: [] } : wishes, note)),
    notes,
    ...branches,
  }
}

async function currentWork(
  source: NonNullable<Wishes['source']>,
  env: Environment,
  note: (text: string) => void,
): Promise<Pick<WorktreePlan, 'start' | 'work'>> {
  const checkout = { cwd: source.worktree, env }
  const work = await snapshotTree(checkout)
  // git lists a repository that it does not track as a folder.
  const untracked = await gitList(checkout, ['ls-files', '-z', '--others', '--exclude-standard'])
  const nested = untracked.filter((path) => path.endsWith('/'))
  if (nested.length > 0) note(`The repositories inside ${source.name} are not copied: ${nested.join(', ')}`)
  return { start: { ref: source.name, commit: await gitLine(checkout, ['rev-parse', 'HEAD']) }, work }
}

/** Creates one worktree and makes it ready to run. */
export async function furnish(
  plan: WorktreePlan,
  path: string,
  branch: string,
  note: (text: string) => void,
): Promise<void> {
  const checkout = { cwd: path, env: plan.repo.env }
  const { adoption } = plan
  const adding = addWorktree(
    { ...plan.repo, env: { ...plan.repo.env, [PREPARING]: path } },
    {
      path,
      branch,
      commit: plan.start.commit,
      adopted: adoption?.kind === 'branch',
    },
  )
  // Looked up while git checks out.
  const carried = plan.carried()
  await Promise.allSettled([adding, carried])
  await adding
  if (adoption?.kind === 'copy' && adoption.remote) {
    await git(checkout, ['branch', '--quiet', `--set-upstream-to=refs/remotes/${adoption.remote}/${branch}`]).catch(
      (error: unknown) => note(`${branch} does not follow ${adoption.start.ref}: ${messageOf(error)}`),
    )
  }
  await fillSubmodules(checkout, note)
  if (plan.work) await layOutTree(checkout, plan.work)
  await carryInto(checkout, await carried, note)
  plan.notes.forEach(note)
}
