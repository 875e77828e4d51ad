import { Check, Folder, MessageSquare } from 'lucide-react'
import { useEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import type { FileChange } from '../../shared/diff'
import { StatusGlyph } from './FileHeader'
import { treeOf } from './files'
import type { Reader } from './use-reader'

const ROW_HEIGHT = 24
const SPARE_ROWS = 10

interface Props {
  files: FileChange[]
  reader: Reader
  isViewed: (file: FileChange) => boolean
  commentsOn: (file: FileChange) => number
}

/** Only the rows that could be on the screen are drawn. */
export function FileTree({ files, reader, isViewed, commentsOn }: Props): ReactNode {
  const list = useRef<HTMLDivElement>(null)
  const [topRow, setTopRow] = useState(0)
  const rows = useMemo(() => treeOf(files), [files])
  const current = rows.findIndex(({ file }) => file === reader.file)
  useEffect(() => {
    const { scrollTop = 0, clientHeight = 0 } = list.current ?? {}
    const [least, most] = [(current + 2) * ROW_HEIGHT - clientHeight, (current - 1) * ROW_HEIGHT]
    list.current?.scrollTo({ top: Math.min(Math.max(scrollTop, least), most) })
  }, [current])

  const first = Math.max(0, topRow - SPARE_ROWS)
  const end = topRow + Math.ceil(screen.height / ROW_HEIGHT) + SPARE_ROWS
  return (
    <div
      ref={list}
      className="review-tree"
      role="listbox"
      aria-label="Changed files"
      aria-activedescendant={current >= first && current < end ? `review-row-${current}` : undefined}
      tabIndex={0}
      onScroll={({ currentTarget }) => setTopRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
      onKeyDown={(event) => {
        if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return
        event.preventDefault()
        reader.stepFile(event.key === 'ArrowDown' ? 1 : -1)
      }}
    >
      <div style={{ height: rows.length * ROW_HEIGHT, paddingTop: first * ROW_HEIGHT }}>
        {rows.slice(first, end).map(({ name, depth, file }, offset) => {
          const index = first + offset
          const style = { height: ROW_HEIGHT, paddingLeft: 8 + Math.min(depth, 6) * 12 }
          if (!file)
            return (
              <div key={index} className="review-row faint" style={style} title={name} aria-hidden>
                <Folder size={14} />
                <span className="cut">{name.slice(0, -1)}</span>
              </div>
            )
          const [viewed, comments] = [isViewed(file), commentsOn(file)]
          const facts = [file.path, file.status, viewed && 'viewed', comments > 0 && 'has comments']
          return (
            <div
              key={index}
              id={`review-row-${index}`}
              className={`review-row ${viewed ? 'muted' : ''}`}
              style={style}
              title={file.path}
              role="option"
              aria-label={facts.filter(Boolean).join(', ')}
              aria-selected={index === current}
              onClick={() => reader.goTo(file)}
            >
              <StatusGlyph file={file} />
              <span className="cut grow">{name}</span>
              {comments > 0 && <MessageSquare size={12} />}
              {viewed && <Check size={14} />}
            </div>
          )
        })}
      </div>
    </div>
  )
}
