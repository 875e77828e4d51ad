import type { ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { ProjectField } from '../projects/ProjectField'
import { FirstQuestions } from '../projects/TrustFields'
import { DraftBox } from '../ui/DraftBox'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'
import { useQuery } from '../ui/use-query'
import { ModelField, ProgramField } from './ProgramFields'
import { startAgents } from './start'

export function AdoptDialog({ project }: { project: ProjectView }): ReactNode {
  const branches = useQuery('project branches', { project: project.name })?.value ?? []
  const adopt = (form: FormData): Promise<Reply> =>
    startAgents('adopt', project, form, () =>
      call('adopt', {
        project: project.name,
        target: textOf(form, 'target') ?? '',
        name: textOf(form, 'name'),
        program: textOf(form, 'program'),
        model: textOf(form, 'model'),
        prompt: textOf(form, 'prompt'),
      }),
    )
  return (
    <FormDialog title="Adopt existing work" submitLabel="Adopt" onSubmit={adopt}>
      <Field
        label="Branch, PR or worktree"
        hint="A branch’s name, a PR’s number or address, or the path of a worktree."
      >
        <input data-first name="target" className="mono" list="branches" required />
      </Field>
      <datalist id="branches">
        {branches.map((branch) => (
          <option key={branch}>{branch}</option>
        ))}
      </datalist>
      <div className="fields two">
        <ProjectField kind="adopt" project={project.name} />
        <Field label="Name">
          <input name="name" placeholder={`${project.name}-…`} />
        </Field>
        <ProgramField key={project.name} program={project.program} />
        <ModelField usual={project.model} />
      </div>
      <DraftBox
        draft="adopt"
        name="prompt"
        aria-label="Prompt"
        placeholder="What should it do? This can be left empty."
      />
      {project.trust === null && <FirstQuestions key={project.name} project={project} />}
    </FormDialog>
  )
}
