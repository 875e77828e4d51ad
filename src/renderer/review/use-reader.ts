import type { CodeViewLineSelection } from '@pierre/diffs'
import type { CodeViewHandle } from '@pierre/diffs/react'
import { useRef, useState, type RefObject } from 'react'
import type { FileChange } from '../../shared/diff'
import type { Sight } from './files'
import { indexOf, linesOf, placeOf, type Line } from './lines'

export type Viewer = RefObject<CodeViewHandle<string, undefined> | null>

/** Where the user is in the diff. */
export interface Reader {
  file: FileChange | undefined
  selection: CodeViewLineSelection | null
  select: (selection: CodeViewLineSelection | null) => void
  goTo: (file: FileChange | undefined) => void
  stepFile: (by: number) => void
  stepLine: (by: number, extend: boolean) => void
  /** Called when the user takes over the scrolling. The current file is from then on the one at the top. */
  release: () => void
  onScroll: () => void
}

export function sightOf(viewer: Viewer, files: FileChange[]): Sight {
  const view = viewer.current?.getInstance()
  if (!view) return { files: [], isAtTop: true }
  const top = view.getScrollTop()
  const indexAt = (y: number): number => files.findLastIndex(({ path }) => (view.getTopForItem(path) ?? Infinity) <= y)
  return { files: files.slice(Math.max(0, indexAt(top + 1)), indexAt(top + view.getHeight()) + 1), isAtTop: top <= 0 }
}

function endsOf(lines: Line[], { range }: CodeViewLineSelection): [number, number] {
  return [indexOf(lines, range.start, range.side), indexOf(lines, range.end, range.endSide ?? range.side)]
}

export function selectedLines(file: FileChange, selection: CodeViewLineSelection | null): Line[] {
  if (selection?.id !== file.path) return []
  const ends = endsOf(linesOf(file), selection)
  if (ends.includes(-1)) return []
  return linesOf(file).slice(Math.min(...ends), Math.max(...ends) + 1)
}

export function useReader(viewer: Viewer, files: FileChange[], isFolded: (file: FileChange) => boolean): Reader {
  const [path, setPath] = useState<string>()
  const [selection, setSelection] = useState<CodeViewLineSelection | null>(null)
  const isSteered = useRef(false)
  const file = files.find((each) => each.path === path) ?? files[0]

  const select: Reader['select'] = (next) => {
    isSteered.current = true
    setSelection(next)
    if (next) setPath(next.id)
  }
  const goTo: Reader['goTo'] = (next) => {
    if (!next) return
    select(null)
    setPath(next.path)
    viewer.current?.scrollTo({ type: 'item', id: next.path, align: 'start', behavior: 'instant' })
  }
  const stepFile: Reader['stepFile'] = (by) => goTo(file && files[files.indexOf(file) + by])
  const stepLine: Reader['stepLine'] = (by, extend) => {
    if (!file) return
    const lines = isFolded(file) ? [] : linesOf(file)
    const [anchor, head] = selection?.id === file.path ? endsOf(lines, selection) : [-1, -1]
    const line = head < 0 ? firstToSelect(viewer, file, lines) : lines[head + by]
    if (!line) return extend ? undefined : stepFile(by)
    const [from, to] = [placeOf((extend && lines[anchor]) || line), placeOf(line)]
    select({ id: file.path, range: { start: from.lineNumber, side: from.side, end: to.lineNumber, endSide: to.side } })
    viewer.current?.scrollTo({ type: 'line', id: file.path, ...to, align: 'nearest', behavior: 'instant' })
  }
  return {
    file,
    selection,
    select,
    goTo,
    stepFile,
    stepLine,
    release: () => (isSteered.current = false),
    onScroll: () => isSteered.current || setPath(sightOf(viewer, files).files[0]?.path),
  }
}

/** The first changed line that has not been scrolled past. */
function firstToSelect(viewer: Viewer, { path }: FileChange, lines: Line[]): Line | undefined {
  const view = viewer.current?.getInstance()
  const top = view?.getScrollAnchor(view.getScrollTop())
  const from = top?.type === 'line' && top.id === path ? Math.max(0, indexOf(lines, top.lineNumber, top.side)) : 0
  return lines.slice(from).find(({ sign }) => sign !== ' ') ?? lines[from]
}
