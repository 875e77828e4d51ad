import './issues.css'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { ModelField, ProgramField } from '../agents/ProgramFields'
import { startAgents } from '../agents/start'
import { call } from '../bridge'
import { ApprovalLink } from '../projects/ApproveDialog'
import { ProjectField } from '../projects/ProjectField'
import { FirstQuestions } from '../projects/TrustFields'
import { openDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { DraftBox } from '../ui/DraftBox'
import { FormDialog, textOf } from '../ui/FormDialog'
import { Outcome } from '../ui/Outcome'
import { labelOf, typedKeys, type Choice } from './choices'
import { IssueRow } from './IssueRow'
import { useIssues } from './use-issues'

export function IssuesDialog({ project }: { project: ProjectView }): ReactNode {
  // What was picked in one project means nothing in another.
  return <Picker key={project.name} project={project} />
}

function Picker({ project }: { project: ProjectView }): ReactNode {
  const typed = useStore(({ dialog }) => (dialog?.kind === 'issues' && dialog.typed) || '')
  const [text, setText] = useState(typed)
  const [chosen, setChosen] = useState<string[]>([])
  // Null while the user types, when a space is part of the search.
  const [activeKey, setActiveKey] = useState<string | null>(null)
  const { choices, reply } = useIssues(project.name, text)
  const index = choices.findIndex(({ key }) => key === activeKey)
  const active = choices[index]
  const issues = chosen.length > 0 ? chosen : active ? (active.takenBy ? [] : [active.key]) : typedKeys(text)

  const toggle = ({ key, takenBy }: Choice): void => {
    if (chosen.includes(key)) setChosen(chosen.filter((each) => each !== key))
    else if (!takenBy) setChosen([...chosen, key])
  }
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>): void => {
    const moveTo = (place: number): void => setActiveKey(choices[Math.min(place, choices.length - 1)]?.key ?? null)
    if (event.nativeEvent.isComposing) return
    if (event.key === 'ArrowDown' || (event.key === 'Enter' && issues.length === 0)) moveTo(index + 1)
    else if (event.key === 'ArrowUp') moveTo(index - 1)
    else if (event.key === ' ' && active) {
      toggle(active)
      // The next word starts another search.
      event.currentTarget.select()
    } else if (event.key !== 'Enter' || !event.repeat) return
    event.preventDefault()
  }
  const spawn = (form: FormData): Promise<Reply> =>
    startAgents('issues', project, form, () =>
      call('spawn', {
        project: project.name,
        issues,
        program: textOf(form, 'program'),
        model: textOf(form, 'model'),
        prompt: textOf(form, 'prompt'),
      }),
    )

  return (
    <FormDialog
      wide
      title="Start from issues"
      submitLabel={issues.length > 1 ? `Start ${issues.length} agents` : 'Start agent'}
      disabled={issues.length === 0}
      onSubmit={spawn}
      aside={
        <Button look="quiet" onClick={() => openDialog({ kind: 'connect', service: 'linear' })}>
          Connect Linear or GitHub…
        </Button>
      }
    >
      <div className="issue-picker">
        <input
          data-first
          role="combobox"
          aria-label="Search issues"
          aria-expanded
          aria-controls="issues"
          aria-activedescendant={active && `issue-${index}`}
          placeholder="Search by title, label or @assignee, or type numbers, keys or addresses"
          value={text}
          onChange={({ target }) => {
            setText(target.value)
            setActiveKey(null)
          }}
          onKeyDown={onKeyDown}
        />
        <div className="issue-list" tabIndex={-1}>
          <ul
            id="issues"
            role="listbox"
            aria-label="Issues"
            aria-multiselectable
            onMouseDown={(event) => event.preventDefault()}
          >
            {choices.map((choice, place) => (
              <IssueRow
                key={choice.key}
                id={`issue-${place}`}
                choice={choice}
                chosen={chosen.includes(choice.key)}
                active={choice === active}
                toggle={() => toggle(choice)}
              />
            ))}
          </ul>
          {choices.length === 0 && (
            <p>{!reply ? 'Reading issues…' : text ? 'No open issue matches.' : 'There are no open issues to show.'}</p>
          )}
          <Outcome reply={reply} />
        </div>
        <div className="issue-keys">
          <output className="cut grow">{issues.map(labelOf).join(', ')}</output>
          <kbd>↑↓ move · Space picks · Enter starts</kbd>
        </div>
      </div>
      <div className="fields">
        <ProjectField kind="issues" project={project.name} />
        <ProgramField program={project.program} />
        <ModelField usual={project.model} />
      </div>
      <DraftBox
        draft="issues"
        name="prompt"
        className="short"
        aria-label="Prompt"
        placeholder="Anything that each agent should know besides its issue"
      />
      {project.trust === null && <FirstQuestions project={project} />}
      <ApprovalLink project={project} />
    </FormDialog>
  )
}
