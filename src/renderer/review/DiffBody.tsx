import type { CodeViewLineSelection, SelectionSide } from '@pierre/diffs'
import { CodeView, WorkerPoolContextProvider, type CodeViewReactOptions } from '@pierre/diffs/react'
import { Plus } from 'lucide-react'
import { useEffect, useMemo, useRef, type ReactNode, type RefObject } from 'react'
import type { AgentView } from '../../shared/agent'
import type { FileChange } from '../../shared/diff'
import { IconButton } from '../ui/IconButton'
import { CommentBox } from './CommentBox'
import { commentOn, place, type Placed } from './comments'
import { FileHeader, MAX_COLOURED_LINES } from './FileHeader'
import { FileTree } from './FileTree'
import { anchorOf, itemsOf, type Anchor } from './items'
import { linesOf, placeOf } from './lines'
import { changeNotes, useKept, wantComment } from './notes'
import { openInEditor } from './open'
import { SYNTAX_POOL, THEME } from './syntax'
import { selectedLines, useReader, type Viewer } from './use-reader'

/** What a bare key does, by its name. */
export type Keys = Record<string, (isShifted: boolean) => unknown>

const OPTIONS: CodeViewReactOptions<string, undefined> = {
  theme: THEME,
  overflow: 'wrap',
  diffIndicators: 'classic',
  hunkSeparators: 'line-info-basic',
  stickyHeaders: true,
  enableLineSelection: true,
  enableGutterUtility: true,
  tokenizeMaxLength: MAX_COLOURED_LINES,
  // The heights are those of review.css.
  itemMetrics: { lineHeight: 20, diffHeaderHeight: 32 },
  layout: { paddingTop: 0, paddingBottom: 48, gap: 0 },
  // The window's theme need not be the system's, and a selection must leave the code legible.
  unsafeCSS: `:host { color-scheme: inherit }
    [data-selected-line]:is([data-line], [data-line-annotation]) {
      --diffs-computed-selected-line-bg: color-mix(in lab, var(--diffs-computed-diff-line-bg) 94%, var(--accent));
    }
    [data-selected-line]:is([data-column-number], [data-gutter-buffer]) {
      --diffs-computed-selected-line-bg: color-mix(in lab, var(--surface) 80%, var(--accent));
      color: var(--text);
    }
    [data-no-newline] span { opacity: 0.8 }
    [data-separator-content] { font-size: 11px }`,
}

interface Props {
  agent: AgentView
  files: FileChange[]
  placed: Placed[]
  isViewed: (file: FileChange) => boolean
  viewer: Viewer
  /** Gets the keys that act on files and lines. */
  keysRef: RefObject<Keys>
}

/** The tree, and the files with their comments. */
export function DiffBody({ agent, files, placed, isViewed, viewer, keysRef }: Props): ReactNode {
  const scroller = useRef<HTMLDivElement>(null)
  const reader = useReader(viewer, files, isViewed)
  const byPath = useMemo(() => new Map(files.map((file) => [file.path, file])), [files])
  // As text, so that typing in a comment does not make thousands of items anew.
  const anchors = JSON.stringify(placed.map(anchorOf))
  const items = useMemo(() => itemsOf(files, isViewed, JSON.parse(anchors) as Anchor[]), [files, isViewed, anchors])
  const focusDiff = (): void => scroller.current?.focus()

  const setViewed = ({ path, content }: FileChange, isOn: boolean): void =>
    changeNotes(agent, ({ viewed }) => ({ viewed: { ...viewed, [path]: isOn ? content : undefined } }))
  const comment = (file: FileChange, selection: CodeViewLineSelection | null): void => {
    const fresh = commentOn(file.path, selectedLines(file, selection))
    setViewed(file, false)
    const { line, label } = place(fresh, file)
    if (line) viewer.current?.scrollTo({ type: 'line', id: file.path, ...placeOf(line), align: 'nearest' })
    else reader.goTo(file)
    const earlier = on(placed, file).find((each) => each.label === label)?.comment
    if (!earlier) changeNotes(agent, ({ comments }) => ({ comments: [...comments, fresh] }))
    wantComment((earlier ?? fresh).id)
  }
  // The gutter's button stands at the selection if there is one, and else follows the pointer.
  const commentAtGutter = (id: string, hovered?: { lineNumber: number; side?: SelectionSide }): void => {
    const file = byPath.get(id)
    const range = hovered && { start: hovered.lineNumber, end: hovered.lineNumber, side: hovered.side }
    if (file) comment(file, reader.selection?.id === id ? reader.selection : range ? { id, range } : null)
    reader.select(null)
  }
  const edit = (file: FileChange): void => {
    const line = selectedLines(file, reader.selection)[0] ?? linesOf(file).find(({ sign }) => sign !== ' ')
    void openInEditor(agent, { file: file.path, line: line?.after || 1 })
  }
  const scrollPage = (by: number): void => {
    reader.release()
    scroller.current?.scrollBy({ top: by * 0.9 * scroller.current.clientHeight })
  }

  useEffect(() => {
    const { file, selection } = reader
    if (!file) return undefined
    keysRef.current = {
      j: () => reader.stepFile(1),
      k: () => reader.stepFile(-1),
      arrowdown: (isShifted) => reader.stepLine(1, isShifted),
      arrowup: (isShifted) => reader.stepLine(-1, isShifted),
      pagedown: () => scrollPage(1),
      pageup: () => scrollPage(-1),
      c: () => comment(file, selection),
      e: () => edit(file),
      v: () => {
        setViewed(file, !isViewed(file))
        const next = files.slice(files.indexOf(file) + 1).find((each) => !isViewed(each))
        reader.goTo(isViewed(file) ? file : (next ?? file))
      },
    }
    return () => void (keysRef.current = {})
  })
  useEffect(() => {
    const element = scroller.current
    Object.assign(element ?? {}, { tabIndex: 0, role: 'region', ariaLabel: 'Diff' })
    if (document.activeElement?.matches('.view')) element?.focus()
  }, [])
  const isSplit = useKept((kept) => kept.isSplit)
  const options = useMemo((): typeof OPTIONS => ({ ...OPTIONS, diffStyle: isSplit ? 'split' : 'unified' }), [isSplit])

  return (
    <div className="review-body">
      <FileTree files={files} reader={reader} isViewed={isViewed} commentsOn={(file) => on(placed, file).length} />
      <div
        className="review-diff"
        onWheel={reader.release}
        onPointerDown={reader.release}
        onKeyDownCapture={({ key }) => [' ', 'Home', 'End'].includes(key) && reader.release()}
      >
        <WorkerPoolContextProvider {...SYNTAX_POOL}>
          <CodeView<string>
            ref={viewer}
            containerRef={scroller}
            className="review-code"
            items={items}
            options={options}
            selectedLines={reader.selection}
            onSelectedLinesChange={reader.select}
            onScroll={reader.onScroll}
            renderCustomHeader={({ id }) => {
              const file = byPath.get(id)
              return (
                file && (
                  <FileHeader
                    file={file}
                    isCurrent={file === reader.file}
                    isViewed={isViewed(file)}
                    onViewed={() => setViewed(file, !isViewed(file))}
                    onEdit={() => edit(file)}
                  />
                )
              )
            }}
            renderGutterUtility={(hovered, { id }) => (
              <IconButton
                icon={Plus}
                label="Comment"
                shortcut="C"
                className="review-add"
                tabIndex={-1}
                onClick={() => commentAtGutter(id, hovered())}
              />
            )}
            renderAnnotation={(...[{ metadata: id }]) => {
              const found = placed.find((each) => each.comment.id === id)
              return found && <CommentBox key={id} agent={agent} placed={found} onDone={focusDiff} />
            }}
          />
        </WorkerPoolContextProvider>
      </div>
    </div>
  )
}

function on(placed: Placed[], { path }: FileChange): Placed[] {
  return placed.filter(({ comment }) => comment.path === path)
}
