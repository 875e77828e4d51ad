import { randomUUID } from 'node:crypto'
import { cp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { nullIfMissing } from '../errors'
import { git, gitLine, type Checkout } from './git'
import { gitFolder } from './head'

/** A checkout's files as a tree: staged, unstaged and untracked, but not ignored. Its own index is not touched. */
export async function snapshotTree({ cwd, env }: Checkout): Promise<string> {
  const folder = gitFolder(cwd)
  if (!folder) throw new Error(`${cwd} is not a git checkout.`)
  const index = join(folder, `muster-index-${randomUUID()}`)
  const scratch = { cwd, env: { ...env, GIT_INDEX_FILE: index } }
  try {
    // The index's own time is how git knows which entries it cannot trust.
    await cp(join(folder, 'index'), index, { preserveTimestamps: true }).catch(nullIfMissing)
    // Exits with 1 after adding the rest when it meets a nested repository that has no commit.
    await git(scratch, ['add', '--all', '--ignore-errors'], { expect: [0, 1] })
    return await gitLine(scratch, ['write-tree'])
  } finally {
    await rm(index, { force: true })
  }
}

/** Makes a checkout's files those of the tree, as uncommitted changes. */
export async function layOutTree(checkout: Checkout, tree: string): Promise<void> {
  await git(checkout, ['read-tree', '--reset', '-u', tree])
  await git(checkout, ['reset', '--quiet'])
}
