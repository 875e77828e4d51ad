import type { ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { describePull, MERGE_METHODS, type MergeMethod, type PullView } from '../../shared/pulls'
import { oneLine } from '../../shared/text'
import { call } from '../bridge'
import { Check } from '../ui/Check'
import { Field } from '../ui/Field'
import { FormDialog } from '../ui/FormDialog'

const METHOD_LABELS: Record<MergeMethod, string> = { squash: 'Squash', merge: 'Merge commit', rebase: 'Rebase' }

/** `pull` is as it was when the dialog opened, and so is the commit that it merges. */
export function MergeDialog({ pull }: { pull: PullView }): ReactNode {
  const merge = (form: FormData): Promise<Reply> =>
    call('merge', {
      pr: pull.url,
      commit: pull.head,
      method: MERGE_METHODS.find((method) => method === form.get('method')),
      anyway: form.has('anyway'),
    })
  return (
    <FormDialog
      title={`Merge #${pull.number}`}
      subtitle={oneLine(`${pull.head.slice(0, 7)} of ${pull.branch} → ${pull.base}`)}
      submitLabel="Merge"
      onSubmit={merge}
    >
      <div>
        <b>{oneLine(pull.title)}</b>
        <p className="muted">{oneLine(describePull(pull).join(' · '))}</p>
      </div>
      <Field label="Method">
        <select data-first name="method">
          <option value="">The usual one</option>
          {MERGE_METHODS.map((method) => (
            <option key={method} value={method}>
              {METHOD_LABELS[method]}
            </option>
          ))}
        </select>
      </Field>
      {!pull.canMerge && <Check name="anyway" label="Merge although it is not ready" required />}
    </FormDialog>
  )
}
