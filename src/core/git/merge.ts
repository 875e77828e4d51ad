import { git, gitLine, isAncestor, type Checkout } from './git'

/** The tree of a merge, with no checkout touched. Throws if the two conflict. */
export async function mergedTree(checkout: Checkout, ours: string, theirs: string): Promise<string> {
  const merging = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs]
  const { exit, stdout, stderr } = await git(checkout, merging, { expect: [0, 1] })
  const [tree, ...files] = stdout.split('\0').filter(Boolean)
  if (!tree) throw new Error(stderr.trim())
  if (exit !== 0) throw new Conflict(ours, files)
  return tree
}

export class Conflict extends Error {
  constructor(
    other: string,
    readonly files: string[],
  ) {
    super(`It conflicts with commit ${other} in ${files.join(', ')}. Merge that commit first.`)
  }
}

/** A commit that has both: one of the two where that will do. */
export async function mergeInMemory(
  checkout: Checkout,
  ours: string,
  theirs: string,
  message: string,
): Promise<string> {
  if (await isAncestor(checkout, ours, theirs)) return theirs
  if (await isAncestor(checkout, theirs, ours)) return ours
  const tree = await mergedTree(checkout, ours, theirs)
  return gitLine(checkout, ['commit-tree', tree, '-p', ours, '-p', theirs], { input: `${message}\n` })
}
