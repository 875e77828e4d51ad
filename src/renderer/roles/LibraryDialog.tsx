import './roles.css'
import { useState, type ReactNode } from 'react'
import type { Definition } from '../../shared/teams'
import { spellOut } from '../../shared/text'
import { call } from '../bridge'
import { setDraft, useDrafts } from '../state/drafts'
import { selectedPane, store, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { Outcome } from '../ui/Outcome'
import { stepThroughRows } from '../ui/rows'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'

const BLANKS = {
  role: '---\nname: my-role\ndescription: What it is for\n# writes: [docs/**]\n---\n\nYou are …\n',
  team: 'name: my-team\ndescription: What it is for\nstages:\n  - { name: draft, role: writer }\n  - { name: review, role: reviewer, sendsBackTo: draft, into: ready }\n',
}
const SOURCES = { project: 'project', muster: 'yours', user: 'Claude Code', shipped: 'built in' }

/** Lists, creates and edits the files of roles, or of teams. */
export function LibraryDialog({ typed }: { typed?: string }): ReactNode {
  const noun = typed === 'team' ? 'team' : 'role'
  const projects = useStore((state) => state.board.projects)
  const [project, setProject] = useState(selectedPane(store.getState())?.agent.project ?? projects[0]?.name)
  const [saves, setSaves] = useState(0)
  // Null is a new one.
  const [chosen, setChosen] = useState<string | null>('')
  const { busy, failed, run } = useCommands()
  const all = useQuery(`${noun} list`, { project }, saves)?.value ?? []
  const shown = chosen === null ? undefined : (all.find(({ name }) => name === chosen) ?? all[0])
  const key = `${noun} ${shown?.path ?? 'new'}`
  const saved = shown?.text ?? (chosen === null ? BLANKS[noun] : '')
  const draft = useDrafts((drafts) => drafts[key])
  const text = draft ?? saved

  const save = async (): Promise<void> => {
    const name = shown?.name ?? /^name: *["']?([^\s"']+)/m.exec(text)?.[1] ?? `my-${noun}`
    if (!(await run(() => call(`${noun} save`, { name, text, project, before: shown?.text ?? '' })))) return
    setDraft(key, null)
    setChosen(name)
    setSaves(saves + 1)
  }
  const approve = async ({ name, text: seen }: Definition): Promise<void> => {
    await run(() => call(`${noun} approve`, { project: project ?? '', name, text: seen }))
    setSaves(saves + 1)
  }
  return (
    <Dialog
      wide
      title={noun === 'role' ? 'Roles' : 'Team files'}
      onSubmit={() => draft !== undefined && void save()}
      footer={
        <>
          <Button look="quiet" onClick={() => setChosen(null)}>
            New {noun}
          </Button>
          {draft !== undefined && <Button onClick={() => setDraft(key, null)}>Discard changes</Button>}
          <CloseButton />
          <button className="button primary" disabled={draft === undefined} aria-disabled={busy}>
            Save
          </button>
        </>
      }
    >
      <div className="library">
        <div
          className="library-list"
          onKeyDown={(event) => event.target instanceof HTMLButtonElement && stepThroughRows(event)}
        >
          {projects.length > 1 && (
            <select aria-label="Project" value={project} onChange={({ target }) => setProject(target.value)}>
              {projects.map(({ name }) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          )}
          {all.map((each) => (
            <button
              key={each.name}
              type="button"
              data-row
              aria-current={each === shown}
              title={each.description}
              onFocus={() => setChosen(each.name)}
            >
              <span className="cut grow">{each.name}</span>
              <small className={each.problem ? 'failed' : each.unapproved ? 'attention' : 'muted'}>
                {each.problem ? 'faulty' : each.unapproved ? 'unapproved' : SOURCES[each.source]}
              </small>
            </button>
          ))}
        </div>
        <div className="dialog-body">
          <Field
            label={
              shown?.source === 'shipped'
                ? 'Built in. Your edit is saved as a copy, which takes its place.'
                : (shown?.path ?? `A new ${noun}`)
            }
          >
            <textarea
              className="mono"
              aria-label="File"
              value={text}
              onChange={({ target }) => setDraft(key, target.value === saved ? null : target.value)}
            />
          </Field>
          {shown?.problem && <p className="failed">{shown.problem}</p>}
          {shown?.unapproved && draft === undefined && (
            <div className="library-approval">
              <span className="attention grow">It comes from the repository, and {shown.unapproved}.</span>
              <Button onClick={() => approve(shown)}>Approve this text</Button>
            </div>
          )}
          {shown?.unapproved && draft === undefined && <Unseen text={shown.text} />}
          <Outcome reply={failed} />
        </div>
      </div>
    </Dialog>
  )
}

/** The lines of a text that hold what its box cannot show. */
function Unseen({ text }: { text: string }): ReactNode {
  const lines = text.split(/\r?\n/).flatMap((line) => (spellOut(line) === line ? [] : spellOut(line)))
  if (lines.length === 0) return null
  return (
    <Field label="These lines hold invisible characters">
      <textarea readOnly className="mono" rows={3} value={lines.join('\n')} />
    </Field>
  )
}
