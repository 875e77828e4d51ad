import type { ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { ModelField, ProgramField } from '../agents/ProgramFields'
import { call } from '../bridge'
import { ChecksField, saveChecks } from '../foresight/ChecksField'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'
import { useQuery } from '../ui/use-query'
import { changedSwitches, PullSettings } from './PullSettings'
import { TrustFields, trustAnswers } from './TrustFields'

export function ProjectDialog({ project }: { project: ProjectView }): ReactNode {
  const { name, base } = project
  const save = async (form: FormData): Promise<Reply> => {
    const checks = await saveChecks(project, form)
    if (checks?.failure) return checks
    // What was detected or comes from muster.yaml stays that way unless the user changes it.
    const changed = (
      field: 'base' | 'setup' | 'program' | 'model' | 'github' | 'reviewer' | 'linearTeam',
    ): string | undefined => {
      const value = textOf(form, field) ?? ''
      return value === (project[field] ?? '') ? undefined : value
    }
    return call('project set', {
      project: name,
      base: changed('base'),
      setup: changed('setup'),
      program: changed('program'),
      model: changed('model'),
      ...(base && {
        github: changed('github'),
        linearTeam: changed('linearTeam'),
        reviewer: changed('reviewer'),
        ...changedSwitches(project, form),
      }),
      ...trustAnswers(form),
    })
  }
  return (
    <FormDialog
      key={name}
      wide={base !== null}
      title={project.trust === null ? `Set up ${name}` : `Settings of ${name}`}
      subtitle={project.path}
      submitLabel="Save"
      onSubmit={save}
      danger={{ label: 'Remove project', run: () => call('project remove', { project: name }) }}
    >
      <div className="side-by-side">
        <div className="dialog-body">
          {base ? (
            <BaseField project={name} base={base} />
          ) : (
            <p className="muted">This folder has no commit to branch from, so its agents run in place.</p>
          )}
          <TrustFields {...project} />
          <div className="fields two">
            <ProgramField program={project.program} />
            <ModelField model={project.model} />
          </div>
          <Field label="Set-up command" hint="Runs in each new worktree, in the agent’s terminal, before the program.">
            <input name="setup" className="mono" placeholder="npm install" defaultValue={project.setup ?? ''} />
          </Field>
          {base && <ChecksField project={project} />}
        </div>
        {base && <PullSettings project={project} />}
      </div>
    </FormDialog>
  )
}

function BaseField({ project, base }: { project: string; base: string }): ReactNode {
  const branches = useQuery('project branches', { project })?.value ?? []
  return (
    <Field label="Base branch" hint="Each agent’s branch starts from it.">
      <select name="base" className="mono" defaultValue={base}>
        {[...new Set([base, ...branches])].map((branch) => (
          <option key={branch}>{branch}</option>
        ))}
      </select>
    </Field>
  )
}
