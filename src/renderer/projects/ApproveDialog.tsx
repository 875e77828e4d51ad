import { FileQuestion } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import { call } from '../bridge'
import { openDialog } from '../state/store'
import { FormDialog } from '../ui/FormDialog'

// They would let the text read differently from how it runs.
const INVISIBLE = /[^\P{Cc}\t\r\n]|\p{Cf}/gu

export function ApproveDialog({ project }: { project: ProjectView }): ReactNode {
  // The approval is for the text that the user read, even if the file changes meanwhile.
  const [text] = useState(project.unapproved ?? '')
  return (
    <FormDialog
      title={`Approve the muster.yaml of ${project.name}?`}
      submitLabel="Approve"
      onSubmit={() => call('project approve', { project: project.name, text })}
    >
      <p className="muted">Its commands will run as you. Muster asks again whenever the file changes.</p>
      <pre className="mono" tabIndex={0}>
        {text.replace(INVISIBLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)}
      </pre>
    </FormDialog>
  )
}

export function ApprovalLink({ project }: { project: ProjectView }): ReactNode {
  if (project.unapproved === null) return null
  return (
    <button
      type="button"
      className="approval-link attention"
      onClick={() => openDialog({ kind: 'approve', project: project.name })}
    >
      <FileQuestion size={14} />
      muster.yaml waits for your approval
    </button>
  )
}
