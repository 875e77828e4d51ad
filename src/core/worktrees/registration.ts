import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { git, gitList, unobserved, type Checkout } from '../git/git'
import { commonFolder, gitFolder } from '../git/head'
import { despiteOtherGits } from '../git/retry'
import { listFolder, readText } from '../system/files'

export interface ListedWorktree {
  path: string
  branch: string | null
  commit: string
}

/** The main checkout comes first. */
export async function listWorktrees(repo: Checkout): Promise<ListedWorktree[]> {
  const listed: ListedWorktree[] = []
  for (const line of await despiteOtherGits(() => gitList(repo, ['worktree', 'list', '--porcelain', '-z']))) {
    const [key, value = ''] = line.split(/ (.*)/s)
    const last = listed.at(-1)
    if (key === 'worktree') listed.push({ path: value, branch: null, commit: '' })
    else if (last && key === 'HEAD') last.commit = value
    else if (last && key === 'branch') last.branch = value.replace(/^refs\/heads\//, '')
  }
  return listed
}

/** The git folder that a project's worktrees share. Null when the repository is gone. */
export function sharedFolder(repository: string): string | null {
  const folder = commonFolder(gitFolder(repository) ?? repository)
  return existsSync(join(folder, 'objects')) ? folder : null
}

/** A worktree's private git folder, by the repository's own records, since the worktree may be gone or damaged. */
export function registrationOf(shared: string, worktree: string): string | null {
  const names = [basename(worktree), ...listFolder(join(shared, 'worktrees'))]
  const isOurs = (folder: string): boolean =>
    resolve(folder, readText(join(folder, 'gitdir'))?.trim() ?? '') === join(worktree, '.git')
  return names.map((name) => join(shared, 'worktrees', name)).find(isOurs) ?? null
}

/** Gives a worktree that has lost its private git folder a new one, on no branch. Its files are not touched. */
export async function register(
  repo: Checkout,
  worktree: string,
  { head, index, scratch }: { head: string; index: string; scratch: string },
): Promise<string> {
  // git makes one only for an empty folder.
  const standIn = join(scratch, basename(worktree))
  rmSync(scratch, { recursive: true, force: true })
  await git(unobserved(repo), ['worktree', 'add', '--quiet', '--force', '--no-checkout', '--detach', standIn, head])
  await git(unobserved({ ...repo, cwd: standIn }), ['read-tree', index])
  const folder = gitFolder(standIn)
  if (!folder) throw new Error(`git made no worktree in ${standIn}.`)
  writeFileSync(join(folder, 'gitdir'), `${join(worktree, '.git')}\n`)
  rmSync(scratch, { recursive: true })
  return folder
}
