import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { DIFF_LIMITS } from '../../shared/diff'
import { formatBytes } from '../../shared/text'
import { git, gitLine, gitList, type Checkout } from '../git/git'
import { withScratchIndex } from '../git/snapshot'
import type { Place } from './place'

interface LooseFile {
  path: string
  size: number
  mtimeMs: number
}

/** The agent's files as a tree. Unlike `snapshotTree`, it puts only so much into the repository. */
export function workingTree({ checkout, folder }: Place): Promise<string> {
  return withScratchIndex(checkout, folder, async (scratch) => {
    const files = await uncommittedFiles(scratch)
    const large = files.filter(({ size }) => size > DIFF_LIMITS.fileBytes)
    const small = files.filter(({ size }) => size <= DIFF_LIMITS.fileBytes)
    const bytes = small.reduce((sum, { size }) => sum + size, 0)
    if (bytes > DIFF_LIMITS.uncommittedBytes) throw tooMuch(formatBytes(DIFF_LIMITS.uncommittedBytes))
    if (small.length > 0 && !(await addByName(scratch, small))) {
      const input = ['.', ...large.map(({ path }) => `:(exclude,literal)${path}`)].join('\0')
      const add = ['add', '--all', '--ignore-errors', '--pathspec-from-file=-', '--pathspec-file-nul']
      await git(scratch, add, { input, expect: [0, 1] })
    }
    if (large.length > 0) await addStandIns(scratch, large)
    return gitLine(scratch, ['write-tree'])
  })
}

/** Spares the second scan of `git add`. False where that is needed, as for a nested repository or an unreadable file. */
async function addByName(scratch: Checkout, files: LooseFile[]): Promise<boolean> {
  if (files.some(({ path }) => path.endsWith('/'))) return false
  const input = files.map(({ path }) => `${path}\0`).join('')
  const update = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin']
  return (await git(scratch, update, { input, expect: 'any' })).exit === 0
}

async function uncommittedFiles(scratch: Checkout): Promise<LooseFile[]> {
  // The two halves of the scan, side by side.
  const [tracked, untracked] = await Promise.all([
    gitList(scratch, ['ls-files', '-z', '--modified', '--unmerged']),
    gitList(scratch, ['ls-files', '-z', '--others', '--exclude-standard']),
  ])
  const paths = new Set([...tracked.map((entry) => entry.slice(entry.indexOf('\t') + 1)), ...untracked])
  if (paths.size > DIFF_LIMITS.files) throw tooMuch(DIFF_LIMITS.files.toLocaleString('en'))
  return Promise.all(
    [...paths].map(async (path) => {
      const { size = 0, mtimeMs = 0 } = (await lstat(join(scratch.cwd, path)).catch(() => null)) ?? {}
      return { path, size, mtimeMs }
    }),
  )
}

/** A few bytes that git takes for binary, and that change when the file does. */
async function addStandIns(scratch: Checkout, files: LooseFile[]): Promise<void> {
  const blobs = files.map(({ size, mtimeMs }) => {
    const text = `\0${size} ${mtimeMs}\n`
    return `blob\nmark :1\ndata ${text.length}\n${text}get-mark :1\n`
  })
  const ids = (await gitLine(scratch, ['fast-import', '--quiet'], { input: blobs.join('') })).split('\n')
  const input = files.map(({ path }, place) => `100644 ${ids[place]}\t${path}\0`).join('')
  await git(scratch, ['update-index', '-z', '--index-info'], { input })
}

function tooMuch(limit: string): Error {
  return new Error(`The uncommitted files are over the limit of ${limit}. Add those that are generated to .gitignore.`)
}
