import { FileQuestion } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import { spellOut } from '../../shared/text'
import { call } from '../bridge'
import { openDialog } from '../state/store'
import { FormDialog } from '../ui/FormDialog'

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
        {spellOut(text.replaceAll('\r\n', '\n'))}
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
