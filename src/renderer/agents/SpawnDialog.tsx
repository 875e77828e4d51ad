import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { shortcutOf, SUBMIT_KEY } from '../shortcuts'
import { ApprovalLink } from '../projects/ApproveDialog'
import { ProjectField } from '../projects/ProjectField'
import { FirstQuestions, PermissionField, permissionModeOf } from '../projects/TrustFields'
import { RoleField } from '../roles/RoleField'
import { openDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { DraftBox } from '../ui/DraftBox'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'
import { ModelField, ProgramOptions } from './ProgramFields'
import { startAgents } from './start'

// Not an agent's name, which has no spaces.
const HERE = 'in place'
const OTHER_COMMAND = 'any command'

export function SpawnDialog({ project }: { project: ProjectView }): ReactNode {
  const [count, setCount] = useState(1)

  const spawn = (form: FormData): Promise<Reply> =>
    startAgents('spawn', project, form, () => {
      const start = textOf(form, 'start')
      const command = textOf(form, 'command')
      const [program, mode] = [textOf(form, 'program'), permissionModeOf(form)]
      return call('spawn', {
        project: project.name,
        count,
        budget: Number(textOf(form, 'budget')) || undefined,
        name: textOf(form, 'name'),
        prompt: textOf(form, 'prompt'),
        role: textOf(form, 'role'),
        model: textOf(form, 'model'),
        // What the user has left as it was gives way to the role.
        permissionMode: mode === project.permissionMode ? undefined : mode,
        ...(command
          ? { command: ['sh', '-c', command] }
          : { program: program === project.program ? undefined : program }),
        ...(start === HERE ? { here: true } : { from: start }),
      })
    })

  return (
    <FormDialog
      title="New agent"
      submitLabel={count > 1 ? `Start ${count} agents` : 'Start agent'}
      onSubmit={spawn}
      aside={
        <Button
          look="quiet"
          title={shortcutOf('issues')}
          onClick={() => openDialog({ kind: 'issues', project: project.name })}
        >
          From issues…
        </Button>
      }
    >
      <DraftBox
        data-first
        draft="spawn"
        name="prompt"
        aria-label="Prompt"
        placeholder={`What should it do? ${SUBMIT_KEY} starts it.`}
      />
      <div className="fields four">
        <ProjectField kind="spawn" project={project.name} />
        <Field label="Name">
          <input name="name" placeholder={`${project.name}-…`} />
        </Field>
        <Field label="How many">
          <input
            type="number"
            min={1}
            max={200}
            defaultValue={1}
            required
            onChange={({ target }) => setCount(+target.value)}
          />
        </Field>
        <Field label="Budget">
          <input name="budget" type="number" min={0.01} step="any" placeholder="$" />
        </Field>
      </div>
      <ProjectChoices key={project.name} project={project} />
    </FormDialog>
  )
}

/** The fields whose options and defaults depend on the project. */
function ProjectChoices({ project }: { project: ProjectView }): ReactNode {
  const agents = useStore((state) => state.board.agents)
  const [program, setProgram] = useState(project.program)
  const sources = project.base ? agents.filter((agent) => agent.project === project.name) : []
  return (
    <>
      <div className="fields">
        <Field label="Program">
          <select name="program" value={program} onChange={({ target }) => setProgram(target.value)}>
            <ProgramOptions including={project.program} />
            <option value={OTHER_COMMAND}>A command…</option>
          </select>
        </Field>
        {program === OTHER_COMMAND ? (
          <Field label="Command">
            <input name="command" className="mono" required />
          </Field>
        ) : (
          <ModelField usual={program === project.program ? project.model : null} />
        )}
        <Field label="Start from">
          <select name="start">
            {project.base && <option value="">{project.base}</option>}
            <option value={HERE}>The project’s own folder</option>
            {sources.map(({ name }) => (
              <option key={name} value={name}>
                The work of {name}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <div className="fields two">
        <RoleField project={project.name} />
        {project.trust !== null && (
          <PermissionField mode={project.permissionMode} offerOwn={project.permissionMode === null} />
        )}
      </div>
      {project.trust === null && <FirstQuestions project={project} />}
      <ApprovalLink project={project} />
    </>
  )
}
