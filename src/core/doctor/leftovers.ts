import { existsSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import type { Finding } from '../../shared/doctor'
import { messageOf, shellQuote } from '../../shared/text'
import { ownsBranch } from '../agents/record'
import { isArchived, listShelves, readEntry, shelfOf } from '../archive/entry'
import type { Core } from '../core'
import { listRefs } from '../git/base'
import { listProjects, type Project } from '../projects/project'
import { listFolder } from '../system/files'
import { processEnvironments } from '../system/process-tree'
import { listWorktrees, sharedFolder } from '../worktrees/registration'
import { advice, fault, fine } from './finding'

/** What Muster may have made, and no agent has. It only looks: any of it could be someone's work. */
export async function checkLeftovers(core: Core, env: Environment): Promise<Finding[]> {
  const inProjects = listProjects(core.config.current).map((project) =>
    checkProject(core, project, env).catch((error: unknown) => [
      fault(project.name, messageOf(error), `See what "git status" says in ${project.path}.`),
    ]),
  )
  const found = [...strayFolders(core), ...(await Promise.all(inProjects)).flat(), ...(await strayProcesses(core))]
  return found.length > 0 ? found : [fine('leftovers', 'None')]
}

function isInUse({ fleet }: Core, path: string): boolean {
  return fleet.all.some(({ record }) => record.worktree === path)
}

function strayFolders(core: Core): Finding[] {
  const inHome = (folder: string): string[] =>
    listFolder(join(core.home, folder)).filter((name) => !name.startsWith('.'))
  const home = realpathSync(core.home)
  const paths = [
    ...inHome('worktrees').map((name) => join(home, 'worktrees', name)),
    ...inHome('archive')
      .map((name) => shelfOf(home, name))
      .flatMap((shelf) => (isArchived(shelf) || core.fleet.find(shelf.name) ? [] : shelf.folder)),
  ]
  const remedy =
    'If it is a worktree, "muster adopt <project> <path>" takes it on. Otherwise look inside, and delete it.'
  return paths.filter((path) => !isInUse(core, path)).map((path) => advice('leftover folder', path, remedy))
}

async function checkProject(core: Core, { name, path }: Project, env: Environment): Promise<Finding[]> {
  if (!existsSync(path))
    return [fault(name, `Its folder ${path} is gone.`, `Put it back, or run "muster project remove ${name}".`)]
  if (!sharedFolder(path)) return []
  const repo = { cwd: path, env }
  const inRepo = `git -C ${shellQuote(path)}`
  const [worktrees, refs] = await Promise.all([listWorktrees(repo), listRefs(repo, ['refs/heads'])])
  const ours = join(realpathSync(core.home), 'worktrees', '/')
  const registered = worktrees
    .filter((worktree) => worktree.path.startsWith(ours) && !existsSync(worktree.path) && !isInUse(core, worktree.path))
    .map(({ path: gone }) =>
      advice('leftover worktree', `${name} still lists ${gone}`, `Run: ${inRepo} worktree remove ${shellQuote(gone)}`),
    )
  const taken = new Set([
    ...worktrees.map(({ branch }) => branch),
    ...core.fleet.all.map(({ record }) => ownsBranch(record) && record.start.branch),
    ...listShelves(core.home).map((shelf) => readEntry(shelf)?.branch),
  ])
  const branches = [...refs.keys()]
    .map((ref) => ref.slice('refs/heads/'.length))
    .filter((branch) => branch.startsWith(`${name}-`) && /^\d+$/.test(branch.slice(name.length + 1)))
    .filter((branch) => !taken.has(branch))
    .map((branch) =>
      advice('leftover branch', branch, `Run "muster adopt ${name} ${branch}", or: ${inRepo} branch -d ${branch}`),
    )
  return [...registered, ...branches]
}

async function strayProcesses({ home, fleet }: Core): Promise<Finding[]> {
  const strays = new Map<string, number[]>()
  for (const [pid, environment] of await processEnvironments()) {
    const name = environment.find((pair) => pair.startsWith('MUSTER_AGENT='))?.slice('MUSTER_AGENT='.length)
    if (name && environment.includes(`MUSTER_HOME=${home}`) && !fleet.find(name)?.pid)
      strays.set(name, [...(strays.get(name) ?? []), pid])
  }
  return [...strays].map(([name, pids]) =>
    advice('leftover processes', `${name} does not run, but what it started does`, `Run: kill ${pids.join(' ')}`),
  )
}
