import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import type { AgentRecord } from '../agents/record'
import { gitLine, gitList, unobserved, type Checkout } from '../git/git'
import { gitFolder } from '../git/head'
import { readText } from '../system/files'
import { isPresent } from '../system/move'
import type { Entry, Shelf } from './entry'

/** Says what work, ignored files aside, is only in the archived folder. Null when the ref has it all. */
export async function workBeyondRef(
  { repository }: AgentRecord,
  shelf: Shelf,
  { work }: Entry,
  env: Environment,
): Promise<string | null> {
  if (!isPresent(shelf.worktree)) return null
  const tree = work && (await gitList({ cwd: repository, env }, ['ls-tree', '-rz', work.commit]).catch(() => null))
  if (!work || !tree) return 'no repository has its work'
  if (!work.whole) return 'git could not save all of its files'
  if (gitFolder(shelf.worktree) === join(shelf.worktree, '.git')) return 'its folder has become a repository of its own'
  const index = { cwd: repository, env: { ...env, GIT_INDEX_FILE: join(shelf.git, 'index') } }
  // These tags are for assume-unchanged and skip-worktree.
  const overlooked = (await gitList(unobserved(index), ['ls-files', '-vz']))
    .flatMap((line) => /^[a-zS] (.*)$/s.exec(line)?.[1] ?? [])
    .find((path) => existsSync(join(shelf.worktree, path)))
  if (overlooked) return `git was told to overlook changes to ${overlooked}`
  for (const path of tree.flatMap((line) => /^160000 .*?\t(.*)$/s.exec(line)?.[1] ?? [])) {
    const cwd = join(shelf.worktree, path)
    if (!isPresent(join(cwd, '.git'))) continue
    const submodule = statSync(join(cwd, '.git')).isDirectory() ? null : readText(join(cwd, '.git'))
    const inModules = submodule?.match(/\/worktrees\/[^/]+\/(modules\/.*)$/m)?.[1]
    const places = inModules && { GIT_DIR: join(shelf.git, inModules), GIT_WORK_TREE: cwd }
    if (!places || !(await isAllPushed({ cwd, env: { ...env, ...places } }).catch(() => false)))
      return `the repository in ${path} has work that its ref does not hold`
  }
  return null
}

async function isAllPushed(submodule: Checkout): Promise<boolean> {
  const changes = await gitLine(unobserved(submodule), ['status', '--porcelain', '--untracked-files=normal'])
  return !changes && !(await gitLine(submodule, ['rev-list', '-1', '--all', '--not', '--remotes', '--tags']))
}
