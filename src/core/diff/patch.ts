import { DIFF_LIMITS, type FileChange } from '../../shared/diff'
import { formatBytes } from '../../shared/text'
import { git } from '../git/git'
import type { Span } from './looks'
import type { Place } from './place'

const SETTINGS = [
  `core.bigFileThreshold=${DIFF_LIMITS.fileBytes}`,
  'core.quotePath=false',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting])
const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' }
// Modes, the new blob, a letter, and one path, or two for a rename.
const RAW_ENTRY = /:(\d+) (\d+) \w+ (\w+) (?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0/g
const REMEDY = 'Read a part with "muster diff <agent> <folder>", or open the worktree in your editor.'

/** Plumbing, so that the user's settings neither change the output nor run a program. */
async function diffTree({ checkout }: Place, span: Span, flags: string[], paths: string[] = []): Promise<string> {
  const args = [...SETTINGS, 'diff-tree', '-r', '--find-renames', ...flags, span.from, span.tree, '--', ...paths]
  const maxOutput = DIFF_LIMITS.patchCharacters
  const { exit, stdout, stderr } = await git(checkout, args, { expect: 'any', maxOutput })
  if (stdout.length > maxOutput) throw new Error(`The diff is over the limit of ${formatBytes(maxOutput)}. ${REMEDY}`)
  if (exit !== 0) throw new Error(stderr.trim() || 'git was ended before it had made the diff.')
  return stdout
}

export async function diffText(place: Place, span: Span, paths: string[], stat = false): Promise<string> {
  return (await diffTree(place, span, stat ? ['--stat=160', '--summary'] : ['--patch'], paths)).replace(/\n$/, '')
}

export async function diffFiles(place: Place, span: Span): Promise<FileChange[]> {
  const entries = [...(await diffTree(place, span, ['--raw', '-z'])).matchAll(RAW_ENTRY)]
  if (entries.length > DIFF_LIMITS.files)
    throw new Error(`The diff is over the limit of ${DIFF_LIMITS.files.toLocaleString('en')} files. ${REMEDY}`)
  const patches = (await diffTree(place, span, ['--patch', '--unified=5'])).split(/(?<=\n)(?=diff --git )/)
  let next = 0
  return entries.map(([, oldMode = '', mode = '', blob, oldPath, letter = 'R', path = '']) => {
    // A file that became a link, or the reverse, has two patches: a deletion and an addition.
    if (letter === 'T') next++
    const hunks = hunksOf(patches[next++] ?? '')
    return {
      path,
      oldPath: oldPath ?? path,
      status: STATUSES[letter] ?? 'modified',
      oldMode,
      mode,
      content: `${mode} ${blob}`,
      additions: (hunks ?? '').split('\n+').length - 1,
      deletions: (hunks ?? '').split('\n-').length - 1,
      hunks,
    }
  })
}

function hunksOf(patch: string): string | null {
  const start = patch.indexOf('\n@@ ')
  if (start < 0) return patch.includes('\nBinary files ') ? null : ''
  const limit = DIFF_LIMITS.lineCharacters
  const cut = (line: string): string => `${line.slice(0, limit)} … (${line.length - limit} more characters)`
  const lines = patch.slice(start + 1).split('\n')
  return lines.map((line) => (line.length > limit ? cut(line) : line)).join('\n')
}
