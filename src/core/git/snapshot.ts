import { randomUUID } from 'node:crypto'
import { cp, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { nullIfMissing } from '../errors'
import { git, gitLine, unobserved, type Checkout } from './git'
import { gitFolder } from './head'

/** Lets `act` work on a copy of the index in `folder`, a checkout's private git folder. */
export async function withScratchIndex<Result>(
  { cwd, env }: Checkout,
  folder: string,
  act: (scratch: Checkout) => Promise<Result>,
): Promise<Result> {
  const index = join(folder, `muster-index-${randomUUID()}`)
  try {
    // The index's own time is how git knows which entries it cannot trust.
    await cp(join(folder, 'index'), index, { preserveTimestamps: true }).catch(nullIfMissing)
    return await act(unobserved({ cwd, env: { ...env, GIT_INDEX_FILE: index } }))
  } finally {
    await rm(index, { force: true })
  }
}

/** Not `whole` when git had to leave something out, such as a nested repository that has no commit. */
export async function treeOfFiles(scratch: Checkout): Promise<{ tree: string; whole: boolean }> {
  const { exit } = await git(scratch, ['add', '--all', '--ignore-errors'], { expect: [0, 1] })
  return { tree: await gitLine(scratch, ['write-tree']), whole: exit === 0 }
}

/** A checkout's files as a tree: staged, unstaged and untracked, but not ignored. Its own index is not touched. */
export async function snapshotTree(checkout: Checkout): Promise<string> {
  const folder = gitFolder(checkout.cwd)
  if (!folder) throw new Error(`${checkout.cwd} is not a git checkout.`)
  return (await withScratchIndex(checkout, folder, treeOfFiles)).tree
}

/** Makes a checkout's files those of the tree, as uncommitted changes. */
export async function layOutTree(checkout: Checkout, tree: string): Promise<void> {
  await git(checkout, ['read-tree', '--reset', '-u', tree])
  await git(checkout, ['reset', '--quiet'])
}
