import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { ProjectField } from '../projects/ProjectField'
import { FirstQuestions, saveFirstAnswers } from '../projects/TrustFields'
import { setDraft } from '../state/drafts'
import { DraftBox } from '../ui/DraftBox'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'
import { useQuery } from '../ui/use-query'

export function StartTeamDialog({ project }: { project: ProjectView }): ReactNode {
  const teams = useQuery('team list', { project: project.name })?.value ?? []
  const [chosen, setChosen] = useState('')
  const team = teams.find(({ name }) => name === chosen) ?? teams[0]
  const start = async (form: FormData): Promise<Reply> =>
    (await saveFirstAnswers(project, form)) ?? call('team start', { project: project.name, team: team?.name ?? '' })
  return (
    <FormDialog title="Start a team" submitLabel="Start team" disabled={!team} onSubmit={start}>
      <div className="fields two">
        <ProjectField kind="startTeam" project={project.name} />
        <Field label="Team">
          <select data-first value={team?.name ?? ''} onChange={({ target }) => setChosen(target.value)}>
            {teams.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      </div>
      <pre className="mono" tabIndex={0} role="region" aria-label="Its file">
        {team?.text}
      </pre>
      {project.trust === null && <FirstQuestions project={project} />}
    </FormDialog>
  )
}

export function AddTaskDialog({ project, team }: { project: string; team: string }): ReactNode {
  const add = async (form: FormData): Promise<Reply> => {
    const dependsOn = textOf(form, 'after')?.split(/[\s,]+/)
    const reply = await call('task add', {
      project,
      team,
      text: textOf(form, 'text') ?? '',
      deadline: textOf(form, 'deadline'),
      dependsOn,
    })
    if (!reply.failure) setDraft('task', null)
    return reply
  }
  return (
    <FormDialog title={`A task for ${team}`} submitLabel="Add task" onSubmit={add}>
      <DraftBox data-first required draft="task" name="text" aria-label="Task" placeholder="What should the team do?" />
      <div className="fields two">
        <Field label="Deadline">
          <input name="deadline" type="datetime-local" />
        </Field>
        <Field label="After these tasks">
          <input name="after" placeholder="Their ids" />
        </Field>
      </div>
    </FormDialog>
  )
}
