import './teams.css'
import { useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import type { TaskView } from '../../shared/teams'
import { call } from '../bridge'
import { setDraft, useDrafts } from '../state/drafts'
import { useStore } from '../state/store'
import { DraftBox } from '../ui/DraftBox'
import { Field } from '../ui/Field'
import { FormDialog } from '../ui/FormDialog'
import { needsUser, TASK_STATES } from './describe'
import { TaskText } from './TaskText'

/** The task as it was when the user opened it. A decision on one that has moved on is refused. */
export function TaskDialog({ task }: { task: TaskView }): ReactNode {
  const { project, team, id, step, state, detail, branch } = task
  const stages = useStore(
    ({ board }) => board.teams.find((each) => each.project === project && each.name === team)?.stages,
  )
  const [again, setAgain] = useState('')
  const draft = `task ${project} ${id}`
  const text = useDrafts((drafts) => drafts[draft]?.trim() ?? '')
  const about = { project, team, task: id }
  const [label, send]: [string, (() => Promise<Reply>) | null] = again
    ? [`Run ${again} again`, () => call('task retry', { ...about, stage: again, text: text || undefined })]
    : state === 'approval' && !text
      ? ['Approve', () => call('task approve', { ...about, step })]
      : [
          state === 'approval' ? 'Send back' : 'Answer',
          needsUser(task) && text ? () => call('task answer', { ...about, step, text }) : null,
        ]
  const submit = async (): Promise<Reply> => {
    const reply = await (send as () => Promise<Reply>)()
    if (!reply.failure) setDraft(draft, null)
    return reply
  }
  return (
    <FormDialog
      wide
      title={task.title}
      subtitle={[id, task.stage, TASK_STATES[state], branch ?? []].flat().join(' · ')}
      submitLabel={label}
      disabled={!send}
      onSubmit={submit}
      danger={state === 'done' ? undefined : { label: 'Drop the task', run: () => call('task cancel', about) }}
    >
      {detail && <p className={`task-problem ${needsUser(task) ? 'attention' : 'muted'}`}>{detail}</p>}
      <div className="task-texts">
        <TaskText task={task} part="text" />
        <TaskText task={task} part="output" />
      </div>
      {(needsUser(task) || again) && (
        <DraftBox
          data-first
          className="short"
          draft={draft}
          aria-label="Your answer"
          placeholder={state === 'approval' || again ? 'What should be different, if anything?' : 'Your answer'}
        />
      )}
      <Field label="Run a stage again">
        <select value={again} onChange={({ target }) => setAgain(target.value)}>
          <option value="">None</option>
          {stages?.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
    </FormDialog>
  )
}
