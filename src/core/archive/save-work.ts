import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { globSync } from 'tinyglobby'
import { git, gitLine, gitList, unobserved, type Checkout } from '../git/git'
import { branchIn, rebaseIn } from '../git/head'
import { treeOfFiles, withScratchIndex } from '../git/snapshot'
import { readText } from '../system/files'
import type { SavedWork } from './entry'

// The files of a private git folder that name commits: its reflog, its own refs, and operations under way.
const NAMES_COMMITS = [
  '{logs,refs,sequencer}/**',
  '*_{HEAD,AUTOSTASH}',
  'rebase-{merge,apply}/{orig-head,onto,autostash,amend,done,git-rebase-todo,rewritten*}',
]
const OBJECT_ID = /\b(?!0{40})[0-9a-f]{40}(?:[0-9a-f]{24})?\b/g

/**
 * Saves a worktree under a ref, shaped like a stash: a commit of the files, whose parents are HEAD and a commit of the
 * index. The latter's further parents keep from `git gc` all that only the private git folder knows of.
 */
export async function saveWork(worktree: Checkout, gitFolder: string, name: string): Promise<SavedWork> {
  const ref = `refs/muster/archive/${name}`
  const hasFiles = existsSync(worktree.cwd)
  // Named outright, since in a folder that has lost its .git file git would find a repository further up.
  const env = { ...worktree.env, GIT_DIR: gitFolder, GIT_WORK_TREE: worktree.cwd }
  const checkout = hasFiles ? { ...worktree, env } : { cwd: gitFolder, env: { ...env, GIT_WORK_TREE: gitFolder } }
  const [head = null, ...others] = await resolveCommits(checkout, [
    'HEAD',
    ref,
    ...(await mentioned(checkout, gitFolder)),
  ])
  const { index, sides, files } = await withScratchIndex(checkout, gitFolder, async (scratch) => {
    const staged = await treeOfIndex(scratch)
    return { ...staged, files: hasFiles ? await treeOfFiles(scratch) : { tree: staged.index, whole: true } }
  })

  // fast-import needs no identity, signs nothing, takes any number of parents, and does it all in one process.
  const commit = (mark: number, message: string, parents: (string | null)[], content: string[]): string[] => [
    `reset ${ref}`,
    `commit ${ref}`,
    `mark :${mark}`,
    `committer Muster <muster@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
    `data <<END\n${message}\nEND`,
    ...[...new Set(parents)].filter(Boolean).map((parent, place) => `${place === 0 ? 'from' : 'merge'} ${parent}`),
    ...content,
    '',
  ]
  const blobs = sides.map((id) => `M 100644 ${id} ${id}`)
  const hasSides = sides.length > 0
  const stream = [
    ...(hasSides ? commit(1, `Sides of the conflicts of ${name}`, [], blobs) : []),
    ...commit(2, `Index of ${name}`, [head, ...others, hasSides ? ':1' : null], [`M 040000 ${index} ""`]),
    ...commit(3, `Files of ${name}`, [head, ':2'], [`M 040000 ${files.tree} ""`]),
    'get-mark :3',
    'done\n',
  ]
  const saved = await gitLine(unobserved(checkout), ['fast-import', '--quiet', '--force', '--done'], {
    input: stream.join('\n'),
  })
  const live = await branchIn(gitFolder, () => checkout)
  const rebase = rebaseIn(gitFolder)
  const branch = live ? { name: live, tip: head } : rebase && { name: rebase.name, tip: rebase.tip }
  return { ref, commit: saved, head, index, branch, whole: files.whole, gitFolder }
}

async function mentioned(checkout: Checkout, gitFolder: string): Promise<string[]> {
  const texts = globSync(NAMES_COMMITS, { cwd: gitFolder, absolute: true }).map(readText)
  if (existsSync(join(gitFolder, 'reftable')))
    texts.push(await gitLine(checkout, ['rev-list', '--walk-reflogs', 'HEAD', '--'], { expect: 'any' }))
  return [...new Set(texts.join('\n').match(OBJECT_ID))]
}

/** Null for each name that is no commit. */
export async function resolveCommits(checkout: Checkout, names: string[]): Promise<(string | null)[]> {
  const answers = await gitLine(checkout, ['cat-file', '--batch-check'], { input: `${names.join('\n')}\n` })
  return answers.split('\n').map((line) => /^(\w+) commit \d+$/.exec(line)?.[1] ?? null)
}

/** A tree cannot hold a conflict, so the blobs of its `sides` are given apart. */
async function treeOfIndex(scratch: Checkout): Promise<{ index: string; sides: string[] }> {
  const { exit, stdout } = await git(scratch, ['write-tree'], { expect: 'any' })
  if (exit === 0) return { index: stdout.trim(), sides: [] }
  const unmerged = (await gitList(scratch, ['ls-files', '--unmerged', '-z'])).map((line) => {
    const [, mode, id = '', path] = /^(\d+) (\w+) \d\t(.*)$/s.exec(line) ?? []
    return { mode, id, path }
  })
  const input = unmerged.map(({ mode, id, path }) => `${mode} ${id} 0\t${path}\0`).join('')
  await git(scratch, ['update-index', '-z', '--index-info'], { input })
  const sides = unmerged.filter(({ mode }) => mode !== '160000').map(({ id }) => id)
  return { index: await gitLine(scratch, ['write-tree']), sides }
}
