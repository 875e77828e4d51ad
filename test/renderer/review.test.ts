import { expect, test } from 'vitest'
import { commentOn, place, promptOf } from '../../src/renderer/review/comments'
import { around, arrangeFiles, treeOf } from '../../src/renderer/review/files'
import { linesOf } from '../../src/renderer/review/lines'
import type { FileChange } from '../../src/shared/diff'

const file = (path: string, hunks = '') => ({ path, hunks }) as FileChange

test('the tree puts folders first, and joins those that hold only another', () => {
  const files = arrangeFiles(
    ['a.md', 'src/x/y/b.ts', 'src/x/y/z/c.ts', 'src-2/d.ts'].map((path) => file(path)),
    [],
  )
  expect(treeOf(files).map(({ name, depth }) => ' '.repeat(depth) + name)).toEqual([
    'src/x/y/',
    ' z/',
    '  c.ts',
    ' b.ts',
    'src-2/',
    ' d.ts',
    'a.md',
  ])
})

test('nothing changes among the files on the screen, nor above them at the top', () => {
  const shown = [file('b'), file('d')]
  const latest = ['a', 'b', 'c', 'e'].map((path) => file(path, 'new'))
  expect(around(latest, { files: shown, isAtTop: false })).toEqual([latest[0], ...shown, latest[3]])
  expect(around(latest, { files: shown, isAtTop: true })).toEqual([...shown, latest[3]])
})

test('a comment whose code has gone still quotes it, in a fence that the code cannot close', () => {
  const lines = linesOf(file('a.md', '@@ -7,2 +7,2 @@\n keep\r\n-old\r\n+```\r\n\\ No newline at end of file\n'))
  const comment = { ...commentOn('a.md', lines.slice(1)), text: 'Why?' }
  expect(promptOf([place(comment, file('a.md', '@@ -1 +1 @@\n-x\n+y\n'))])).toContain(
    '1. a.md, line 8 when written\n````diff\n-old\n+```\n````\nWhy?',
  )
})
