import { processFile, type CodeViewDiffItem, type DiffLineAnnotation, type FileDiffMetadata } from '@pierre/diffs'
import type { FileChange } from '../../shared/diff'
import type { Placed } from './comments'
import { placeOf } from './lines'
import { languageOf } from './syntax'

type Item = CodeViewDiffItem<string>

/** Where a comment is drawn. Its metadata is the comment's id. */
export type Anchor = DiffLineAnnotation<string> & { path: string }

const TYPES = { added: 'new', deleted: 'deleted', modified: 'change', renamed: 'rename-changed' } as const
// Line 0 stands for the whole file.
const TOP = { side: 'additions', lineNumber: 0 } as const

const made = new WeakMap<FileChange, { stamp: string; item: Item }>()
let version = 0

export function anchorOf({ comment, line }: Placed): Anchor {
  return { ...(line ? placeOf(line) : TOP), path: comment.path, metadata: comment.id }
}

/** The files as @pierre/diffs takes them. It draws an item again only when its version changes. */
export function itemsOf(files: FileChange[], isFolded: (file: FileChange) => boolean, anchors: Anchor[]): Item[] {
  return files.map((file) =>
    itemOf(
      file,
      isFolded(file),
      anchors.filter(({ path }) => file.hunks && path === file.path),
    ),
  )
}

function itemOf(file: FileChange, collapsed: boolean, annotations: Anchor[]): Item {
  const stamp = JSON.stringify([collapsed, annotations])
  const known = made.get(file)
  if (known?.stamp === stamp) return known.item
  version++
  const fileDiff = known?.item.fileDiff ?? parse(file)
  const item: Item = { id: file.path, type: 'diff', fileDiff, annotations, collapsed, version }
  made.set(file, { stamp, item })
  return item
}

function parse({ path, status, hunks }: FileChange): FileDiffMetadata {
  const patch = `diff --git a/x b/x\n--- a/x\n+++ b/x\n${hunks ?? ''}`
  const parsed = processFile(patch, { cacheKey: String(version), isGitDiff: true }) as FileDiffMetadata
  return { ...parsed, name: path, type: TYPES[status], lang: languageOf(path) }
}
