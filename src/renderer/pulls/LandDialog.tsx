import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { useStore, withValueAsNote } from '../state/store'
import { Check } from '../ui/Check'
import { FormDialog } from '../ui/FormDialog'

export function LandDialog({ agent: { name, branch, project } }: { agent: AgentView }): ReactNode {
  const base = useStore(({ board }) => board.projects.find((each) => each.name === project)?.base)
  const land = async (form: FormData): Promise<Reply> =>
    withValueAsNote(await call('land', { agent: name, squash: form.has('squash') }))
  return (
    <FormDialog title={`Land ${name}`} subtitle={`${branch} → ${base}`} submitLabel="Land" onSubmit={land}>
      <p className="muted">Merges its commits into the base branch on this machine, with no PR.</p>
      <Check data-first name="squash" label="Squash them into one commit" />
    </FormDialog>
  )
}
