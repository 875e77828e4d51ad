import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { IS_MAC } from '../shortcuts'
import { ApprovalLink } from '../projects/ApproveDialog'
import { PermissionField, permissionModeOf, TrustFields, trustAnswers } from '../projects/TrustFields'
import { goTo, openDialog, store, useStore } from '../state/store'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'

// Not an agent's name, which has no spaces.
const HERE = 'in place'
const OTHER_COMMAND = 'any command'

// A notification's click closes the dialog, and must not cost the user a long prompt.
let draft = ''

export function SpawnDialog({ project }: { project: ProjectView }): ReactNode {
  const { projects } = useStore((state) => state.board)
  const [count, setCount] = useState(1)

  const spawn = async (form: FormData): Promise<Reply> => {
    if (project.trust === null) {
      const answered = await call('project set', { project: project.name, ...trustAnswers(form) })
      if (answered.failure) return answered
    }
    const start = textOf(form, 'start')
    const command = textOf(form, 'command')
    const reply = await call('spawn', {
      project: project.name,
      count,
      name: textOf(form, 'name'),
      prompt: textOf(form, 'prompt'),
      model: textOf(form, 'model'),
      permissionMode: permissionModeOf(form),
      ...(command ? { command: ['sh', '-c', command] } : { program: textOf(form, 'program') }),
      ...(start === HERE ? { here: true } : { from: start }),
    })
    const [first] = reply.value ?? []
    if (first) draft = ''
    // If the user has left the dialog meanwhile, the keyboard is in use elsewhere.
    if (first && store.getState().dialog?.kind === 'spawn') goTo(first.name)
    return reply
  }

  return (
    <FormDialog title="New agent" submitLabel={count > 1 ? `Start ${count} agents` : 'Start agent'} onSubmit={spawn}>
      <textarea
        data-first
        name="prompt"
        aria-label="Prompt"
        placeholder={`What should it do? ${IS_MAC ? '⌘↩' : 'Ctrl+Enter'} starts it.`}
        defaultValue={draft}
        onChange={({ target }) => (draft = target.value)}
      />
      <div className="fields">
        <Field label="Project">
          <select value={project.name} onChange={({ target }) => openDialog({ kind: 'spawn', project: target.value })}>
            {projects.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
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
      </div>
      <ProjectChoices key={project.name} project={project} />
    </FormDialog>
  )
}

/** The fields whose options and defaults depend on the project. */
function ProjectChoices({ project }: { project: ProjectView }): ReactNode {
  const { agents, programs } = useStore((state) => state.board)
  const [program, setProgram] = useState(project.program)
  const sources = project.base ? agents.filter((agent) => agent.project === project.name) : []
  return (
    <>
      <div className="fields">
        <Field label="Program">
          <select name="program" value={program} onChange={({ target }) => setProgram(target.value)}>
            {[...new Set([...programs, project.program])].map((name) => (
              <option key={name}>{name}</option>
            ))}
            <option value={OTHER_COMMAND}>A command…</option>
          </select>
        </Field>
        {program === OTHER_COMMAND ? (
          <Field label="Command">
            <input name="command" className="mono" required />
          </Field>
        ) : (
          <Field label="Model">
            <input name="model" placeholder={project.model ?? 'The program’s own'} />
          </Field>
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
      {project.trust === null ? (
        <section className="question">
          <h3>Asked once for {project.name}</h3>
          <TrustFields project={project} />
        </section>
      ) : (
        <PermissionField mode={project.permissionMode} offerOwn={project.permissionMode === null} />
      )}
      <ApprovalLink project={project} />
    </>
  )
}
