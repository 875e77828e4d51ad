import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { setDraft, useDrafts } from '../state/drafts'
import { Check } from '../ui/Check'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { FormDialog } from '../ui/FormDialog'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'

export function CreatePullDialog({ agent: { name, branch, pr, createdAt } }: { agent: AgentView }): ReactNode {
  const reply = useQuery('pr draft', { agent: name })
  const drafts = useDrafts()
  const open = pr?.state === 'open' ? pr.number : null
  const heading = open ? `Push ${name} to #${open}` : `Create a PR for ${name}`
  if (!reply?.value) {
    return (
      <Dialog title={heading} footer={<CloseButton />}>
        {reply ? <Outcome reply={reply} /> : <p className="muted">Reading its commits…</p>}
      </Dialog>
    )
  }

  const { base, commits, uncommitted } = reply.value
  const keys = { title: `pr title ${name} ${createdAt}`, body: `pr body ${name} ${createdAt}` }
  const title = drafts[keys.title] ?? reply.value.title
  const body = drafts[keys.body] ?? reply.value.body
  const create = async (form: FormData): Promise<Reply> => {
    const created = await call('pr create', { agent: name, ...(!open && { title, body, draft: form.has('draft') }) })
    if (created.value) for (const key of Object.values(keys)) setDraft(key, null)
    return created
  }
  return (
    <FormDialog
      title={heading}
      subtitle={`${branch} → ${base}, ${commits === 1 ? '1 commit' : `${commits} commits`}`}
      submitLabel={open ? 'Push' : 'Push and create PR'}
      onSubmit={create}
    >
      {open ? (
        <p className="muted">The PR gets the commits that it lacks. Its text stays as it is.</p>
      ) : (
        <>
          <Field label="Title">
            <input data-first required value={title} onChange={({ target }) => setDraft(keys.title, target.value)} />
          </Field>
          <Field label="Description">
            <textarea value={body} onChange={({ target }) => setDraft(keys.body, target.value)} />
          </Field>
          <Check name="draft" label="Open it as a draft" />
        </>
      )}
      {uncommitted > 0 && (
        <p className="attention">
          {uncommitted === 1 ? '1 file has' : `${uncommitted} files have`} uncommitted changes, which are not pushed.
        </p>
      )}
    </FormDialog>
  )
}
