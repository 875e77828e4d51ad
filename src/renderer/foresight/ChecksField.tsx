import { useState, type ReactNode } from 'react'
import type { ProjectView } from '../../shared/board'
import type { Reply } from '../../shared/core-protocol'
import { splitName } from '../../shared/remote'
import { call } from '../bridge'
import { Button } from '../ui/Button'
import { Field } from '../ui/Field'
import { textOf } from '../ui/FormDialog'
import { useQuery } from '../ui/use-query'

type Checks = Record<string, string>

const MAX_NAME = 60

function asText(checks: Checks | null | undefined): string {
  return Object.entries(checks ?? {})
    .map(([name, command]) => `${name}: ${command}`)
    .join('\n')
}

/** A line with no name of its own is named after its command. */
function fromText(text: string): Checks {
  const checks = new Map<string, string>()
  for (const line of text.split('\n').flatMap((each) => each.trim() || [])) {
    const [, name = line.slice(0, MAX_NAME - 4), command = line] = /^([\w .:/-]{1,56}?):\s+(.+)/.exec(line) ?? []
    checks.set(checks.has(name) ? `${name} ${checks.size + 1}` : name, command)
  }
  return Object.fromEntries(checks)
}

export function ChecksField({ project }: { project: ProjectView }): ReactNode {
  const [text, setText] = useState(asText(project.checks))
  const { checks, suggested = {} } = useQuery('checks', { project: project.name })?.value ?? {}
  const committed = project.checks ? '' : asText(checks)
  const typed = fromText(text)
  const offers = Object.entries(suggested).filter(
    ([name, command]) => !committed && !(name in typed) && !Object.values(typed).includes(command),
  )
  return (
    <div className="checks-field">
      <Field
        label="Checks"
        hint={`One on each line. Muster runs them when an agent ends a turn with changes.${committed && ' Left empty, they come from muster.yaml.'}`}
      >
        <textarea
          name="checks"
          className="mono short"
          rows={3}
          placeholder={committed || 'name: command'}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      {offers.map(([name, command]) => (
        <Button key={name} onClick={() => setText(`${text.trim()}\n${name}: ${command}`.trim())}>
          Add <span className="mono">{command}</span>
        </Button>
      ))}
    </div>
  )
}

/** Null if the user has left them as they were. */
export async function saveChecks({ name, base, checks }: ProjectView, form: FormData): Promise<Reply | null> {
  const text = textOf(form, 'checks') ?? ''
  if (!base || text === asText(checks).trim()) return null
  const { own, host } = splitName(name)
  const value = text && JSON.stringify(fromText(text))
  return call('config set', { key: `projects.${own}.checks`, value, host: host ?? undefined })
}
