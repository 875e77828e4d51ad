import { useState, type ReactNode } from 'react'
import type { ParameterSpec, Reply } from '../../shared/core-protocol'
import { bridge } from '../bridge'
import { paneInFront, store } from '../state/store'
import { track } from '../status/long-work'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { textOf } from '../ui/FormDialog'
import { Outcome } from '../ui/Outcome'
import { OFFERED_SPECS } from './specs'

const MAX_SHOWN = 100_000

/** Any command of the table, as a form made from its parameters. */
export function CommandDialog({ typed }: { typed?: string }): ReactNode {
  const [reply, setReply] = useState<Reply | 'running' | null>(null)
  const spec = OFFERED_SPECS.find(({ name }) => name === typed)
  if (!spec) return null
  const run = async (form: FormData): Promise<void> => {
    if (reply === 'running') return
    setReply('running')
    const input = Object.fromEntries(spec.parameters.map((each) => [each.name, valueOf(each, textOf(form, each.name))]))
    setReply(await track(spec.name, input, bridge.call(spec.name, input)))
  }
  return (
    <Dialog
      title={`muster ${spec.name}`}
      onSubmit={(form) => void run(form)}
      footer={
        <>
          <CloseButton />
          <button
            className="button primary"
            aria-disabled={reply === 'running'}
            data-first={spec.readOnly || undefined}
          >
            Run
          </button>
        </>
      }
      after={reply && reply !== 'running' && <Result reply={reply} />}
    >
      <p className="muted">{spec.description}.</p>
      {spec.parameters.map((parameter, place) => (
        <Parameter key={parameter.name} {...parameter} isFirst={place === 0} />
      ))}
    </Dialog>
  )
}

function Parameter({
  name,
  description,
  type,
  required,
  form,
  isFirst,
}: ParameterSpec & { isFirst: boolean }): ReactNode {
  const agent = paneInFront(store.getState())?.agent
  const known: Record<string, string | null | undefined> = {
    agent: agent?.name,
    agents: agent?.name,
    project: agent?.project,
  }
  const control = { name, required, 'data-first': isFirst || undefined }
  return (
    <Field label={name} hint={type === 'array' ? `${description}. Separate them with commas` : description}>
      {type === 'boolean' ? (
        <select {...control}>
          <option value="">As usual</option>
          <option>yes</option>
          <option>no</option>
        </select>
      ) : (
        <input
          {...control}
          type={type === 'number' ? 'number' : 'text'}
          step="any"
          defaultValue={(form === 'argument' && required && known[name]) || ''}
        />
      )}
    </Field>
  )
}

function valueOf({ type }: ParameterSpec, text: string | undefined): unknown {
  if (text === undefined || type === 'string') return text
  if (type === 'array') return text.split(',').map((item) => item.trim())
  return type === 'number' ? Number(text) : text === 'yes'
}

function Result({ reply }: { reply: Reply }): ReactNode {
  const lines: unknown[] = [reply.value ?? []].flat()
  const text = lines.every((line) => typeof line === 'string') ? lines.join('\n') : JSON.stringify(reply.value, null, 2)
  return (
    <>
      <Outcome reply={reply.failure || text || reply.notes.length > 0 ? reply : { ...reply, notes: ['Done.'] }} />
      {text && (
        <pre className="mono" tabIndex={0} role="region" aria-label="Result">
          {text.slice(0, MAX_SHOWN)}
        </pre>
      )}
    </>
  )
}
