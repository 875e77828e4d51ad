import { existsSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import PQueue from 'p-queue'
import { isUserTyping } from '../../shared/node/typing'
import { messageOf } from '../../shared/text'
import { git, gitLine, gitList, type Checkout } from '../git/git'
import { gitFolder } from '../git/head'
import { despiteOtherGits } from '../git/retry'
import { listFolder } from '../system/files'
import { removeFolder } from '../system/move'
import { registrationOf, sharedFolder } from './registration'

const checkouts = new PQueue({ concurrency: availableParallelism() })

const SUBMODULE_LIMIT_MS = 300_000

export interface NewWorktree {
  path: string
  branch: string
  commit: string
  /** The branch exists already, and is not Muster's. */
  adopted?: boolean
}

/** Creates a worktree and, unless it is adopted, its branch, with no upstream. */
export async function addWorktree(repo: Checkout, worktree: NewWorktree): Promise<void> {
  const { path, branch, commit, adopted } = worktree
  const what = adopted ? [path, branch] : ['--no-track', '-b', branch, path, commit]
  const add = (): Promise<unknown> => {
    // Low priority is not enough to keep the echo quick, so typing gets a core to itself.
    const isTyping = isUserTyping()
    checkouts.concurrency = Math.max(1, availableParallelism() - Number(isTyping))
    // A checkout that runs alone may use every core.
    const workers = isTyping || checkouts.pending + checkouts.size > 1 ? 1 : 0
    const settings = ['-c', `checkout.workers=${workers}`, '-c', 'core.logAllRefUpdates=true']
    return git(repo, [...settings, 'worktree', 'add', '--quiet', ...what], { yields: true })
  }
  await checkouts.add(() => despiteOtherGits(add, () => discardWorktree(repo, worktree)))
}

/** Undoes `addWorktree`, however far it got. Only for a worktree in which no program has run. */
export async function discardWorktree(repo: Checkout, { path, branch, commit, adopted }: NewWorktree): Promise<void> {
  const shared = sharedFolder(repo.cwd)
  for (const folder of [shared && registrationOf(shared, path), path]) if (folder) await removeFolder(folder)
  if (adopted || !shared) return
  // Someone else may have taken the name first. Their reflog would not begin with the commit's full id.
  const history = await gitLine(repo, ['reflog', 'show', '--format=%gs', `refs/heads/${branch}`, '--'], {
    expect: 'any',
  })
  if (!history.endsWith(`branch: Created from ${commit}`)) return
  // Naming the commit makes git keep a branch that has moved.
  await git(repo, ['update-ref', '-d', `refs/heads/${branch}`, commit], { expect: 'any' })
}

/** True when the checkout never finished, or finished and has not changed since. */
export async function isUntouched(checkout: Checkout, commit: string): Promise<boolean> {
  const folder = gitFolder(checkout.cwd)
  if (!folder) return listFolder(checkout.cwd).length === 0
  if (!existsSync(join(folder, 'index'))) return existsSync(folder)
  const status = await gitList(checkout, ['status', '--porcelain=v2', '--branch', '--untracked-files=normal', '-z'])
  return status.includes(`# branch.oid ${commit}`) && status.every((line) => line.startsWith('#'))
}

/** Fills each submodule that can be filled, and names the rest. */
export async function fillSubmodules(checkout: Checkout, note: (text: string) => void): Promise<void> {
  if (!existsSync(join(checkout.cwd, '.gitmodules'))) return
  const entries = await gitList(checkout, ['config', '-z', '-f', '.gitmodules', '--get-regexp', String.raw`\.path$`], {
    expect: [0, 1],
  })
  for (const path of entries.map((entry) => entry.slice(entry.indexOf('\n') + 1))) {
    // `--init` writes to the config that all worktrees share, so only one at a time may run.
    const update = (): Promise<unknown> =>
      git(checkout, ['submodule', 'update', '--init', '--recursive', '--', path], { timeoutMs: SUBMODULE_LIMIT_MS })
    await submoduleUpdates
      .add(update)
      .catch((error: unknown) => note(`The submodule ${path} is not filled: ${messageOf(error).split('\n').at(-1)}`))
  }
}

const submoduleUpdates = new PQueue({ concurrency: 1 })
