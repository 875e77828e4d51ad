import { SquareArrowOutUpRight, SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react'
import type { ReactNode } from 'react'
import { DIFF_LIMITS, type FileChange } from '../../shared/diff'
import { formatBytes } from '../../shared/text'
import { Check } from '../ui/Check'
import { IconButton } from '../ui/IconButton'

/** A file with more lines on either side is drawn with no syntax colour. */
export const MAX_COLOURED_LINES = 5000

const GLYPHS = { added: SquarePlus, deleted: SquareMinus, modified: SquareDot, renamed: SquareArrowRight }
const KINDS: Record<string, string> = { 100644: 'file', 100755: 'executable', 120000: 'link', 160000: 'submodule' }

export function StatusGlyph({ file: { status } }: { file: FileChange }): ReactNode {
  const Glyph = GLYPHS[status]
  return <Glyph size={14} className={`review-${status}`} role="img" aria-hidden={false} aria-label={status} />
}

export function LineCounts({ additions, deletions }: Pick<FileChange, 'additions' | 'deletions'>): ReactNode {
  return (
    <span className="review-counts">
      {additions > 0 && <span className="passed">+{additions.toLocaleString('en')}</span>}
      {deletions > 0 && <span className="failed">−{deletions.toLocaleString('en')}</span>}
    </span>
  )
}

/** What its lines do not show. */
function remarksOn({ status, oldPath, oldMode, mode, hunks }: FileChange): string {
  const [was, is] = [KINDS[oldMode], KINDS[mode]]
  const remarks = [
    status === 'renamed' && `renamed from ${oldPath}`,
    is && is !== (was ?? 'file') && (was ? `${was} → ${is}` : is),
    hunks === null && `binary, or over ${formatBytes(DIFF_LIMITS.fileBytes)}`,
    hunks === '' && !(was && is) && 'empty',
    hunks?.includes('\r\n') && 'CRLF',
  ]
  return remarks.filter(Boolean).join(' · ')
}

interface Props {
  file: FileChange
  isCurrent: boolean
  isViewed: boolean
  onViewed: () => void
  onEdit: () => void
}

export function FileHeader({ file, isCurrent, isViewed, onViewed, onEdit }: Props): ReactNode {
  const cut = file.path.lastIndexOf('/') + 1
  const remarks = remarksOn(file)
  return (
    <div className="review-file" data-file={file.path} aria-current={isCurrent}>
      <StatusGlyph file={file} />
      <span className="review-path mono" title={file.path}>
        <span className="cut muted">{file.path.slice(0, cut)}</span>
        <span className="cut">{file.path.slice(cut)}</span>
      </span>
      <span className="cut grow muted" title={remarks}>
        {remarks}
      </span>
      <LineCounts {...file} />
      <IconButton
        icon={SquareArrowOutUpRight}
        label={`Open ${file.path} in the editor`}
        shortcut="E"
        disabled={file.status === 'deleted'}
        onClick={onEdit}
      />
      <Check label="Viewed" aria-label={`Viewed ${file.path}`} checked={isViewed} onChange={onViewed} />
    </div>
  )
}
