import { useState, type ReactNode } from 'react'
import { call } from '../bridge'
import { setDraft, useDrafts } from '../state/drafts'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'

const draftKey = (name: string): string => `template ${name}`

export function TemplatesDialog(): ReactNode {
  const [saves, setSaves] = useState(0)
  const [chosen, setChosen] = useState('')
  const reply = useQuery('template list', {}, saves)
  const drafts = useDrafts()
  const { busy, failed, run } = useCommands()
  const templates = reply?.value ?? []
  const template = templates.find(({ name }) => name === chosen) ?? templates[0]
  if (!template)
    return (
      reply && (
        <Dialog title="Prompt templates" footer={<CloseButton />}>
          <Outcome reply={reply} />
        </Dialog>
      )
    )

  const { name, description, placeholders, isDefault } = template
  const draft = drafts[draftKey(name)]
  const save = async (text: string): Promise<void> => {
    if (!(await run(() => call('template set', { name, text })))) return
    setDraft(draftKey(name), null)
    setSaves(saves + 1)
  }
  return (
    <Dialog
      wide
      title="Prompt templates"
      onSubmit={() => draft !== undefined && void save(draft)}
      footer={
        <>
          {(!isDefault || draft !== undefined) && (
            <Button look="danger" onClick={() => save('')}>
              Restore the default
            </Button>
          )}
          <CloseButton />
          <button className="button primary" disabled={draft === undefined} aria-disabled={busy}>
            Save
          </button>
        </>
      }
    >
      <Field label="Template" hint={description}>
        <select data-first value={name} onChange={({ target }) => setChosen(target.value)}>
          {templates.map((each) => (
            <option key={each.name} value={each.name}>
              {each.name}
              {draftKey(each.name) in drafts ? ' (not saved)' : !each.isDefault && ' (edited)'}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Text" hint={`Muster fills in ${placeholders.map((each) => `{${each}}`).join(', ')}.`}>
        <textarea
          className="mono template"
          value={draft ?? template.text}
          onChange={({ target }) => setDraft(draftKey(name), target.value === template.text ? null : target.value)}
        />
      </Field>
      <Outcome reply={failed} />
    </Dialog>
  )
}
