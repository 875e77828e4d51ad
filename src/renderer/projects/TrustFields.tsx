import { useState, type ReactNode } from 'react'
import { PERMISSION_MODES, type PermissionMode, type ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { Field } from '../ui/Field'

const MODE_LABELS: Record<PermissionMode, string> = {
  manual: 'Ask before edits and commands',
  acceptEdits: 'Accept edits, ask before commands',
  plan: 'Plan first',
  auto: 'Let the program judge each action',
  dontAsk: 'Deny whatever would need asking',
  bypassPermissions: 'Skip permissions',
}

/** The two questions that let a folder's agents start with no dialog. Trust has no default: it is the user's word. */
export function TrustFields({
  trust,
  permissionMode,
}: Partial<Pick<ProjectView, 'trust' | 'permissionMode'>>): ReactNode {
  return (
    <>
      <fieldset className="field">
        <legend>May programs trust this folder?</legend>
        <div className="choices">
          <label>
            <input type="radio" name="trust" value="yes" required defaultChecked={trust === true} />
            Trust it
          </label>
          <label>
            <input type="radio" name="trust" value="no" defaultChecked={trust === false} />
            Let each program ask
          </label>
        </div>
        <small>A program runs the hooks and settings of a folder that it trusts.</small>
      </fieldset>
      <PermissionField mode={permissionMode ?? null} offerOwn />
    </>
  )
}

export function PermissionField({ mode, offerOwn }: { mode: PermissionMode | null; offerOwn: boolean }): ReactNode {
  const [chosen, setChosen] = useState<string>(mode ?? '')
  const warning = 'Agents can then run any command as you, also outside their worktree, without asking.'
  return (
    <Field label="Permissions" hint={chosen === 'bypassPermissions' ? warning : undefined}>
      <select name="permissionMode" value={chosen} onChange={({ target }) => setChosen(target.value)}>
        {offerOwn && <option value="">The program’s own mode</option>}
        {PERMISSION_MODES.map((each) => (
          <option key={each} value={each}>
            {MODE_LABELS[each]}
          </option>
        ))}
      </select>
    </Field>
  )
}

export function permissionModeOf(form: FormData): PermissionMode | undefined {
  return PERMISSION_MODES.find((mode) => mode === form.get('permissionMode'))
}

export function trustAnswers(form: FormData): { trust: boolean; permissionMode: PermissionMode | 'unset' } {
  return { trust: form.get('trust') === 'yes', permissionMode: permissionModeOf(form) ?? 'unset' }
}

/** For a project that was added without answers, before its first agent starts. */
export function FirstQuestions({ project }: { project: ProjectView }): ReactNode {
  return (
    <section className="question">
      <h3>Asked once for {project.name}</h3>
      <TrustFields {...project} />
    </section>
  )
}

/** Gives the reply if that is a failure. */
export async function saveFirstAnswers({ name, trust }: ProjectView, form: FormData): Promise<Reply | null> {
  const reply = trust === null ? await call('project set', { project: name, ...trustAnswers(form) }) : null
  return reply?.failure ? reply : null
}
