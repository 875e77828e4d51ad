import { useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import { splitName } from '../../shared/remote'
import { call } from '../bridge'
import { useStore, withValueAsNote } from '../state/store'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'

const WAYS = { token: 'Paste a token', command: 'Run a command' }

export function ConnectDialog({ service: first }: { service: string }): ReactNode {
  const hosts = useStore((state) => state.board.hosts)
  const [service, setService] = useState(first)
  const [way, setWay] = useState('token')
  const isLinear = service === 'linear'
  const connect = async (form: FormData): Promise<Reply> =>
    withValueAsNote(
      await call('connect', { service, token: textOf(form, 'token'), tokenCommand: textOf(form, 'command') }),
    )
  const forget = async (): Promise<Reply> => withValueAsNote(await call('connect', { service, forget: true }))
  return (
    <FormDialog
      title={`Connect to ${isLinear ? 'Linear' : 'GitHub'}`}
      submitLabel="Connect"
      onSubmit={connect}
      danger={{ label: 'Forget the saved login', run: forget }}
    >
      <Field label="Service">
        <select value={service} onChange={({ target }) => setService(target.value)}>
          {[
            ...new Set([
              'github.com',
              ...hosts.flatMap(({ host }) => (splitName(host).host ? [] : host)),
              'linear',
              first,
            ]),
          ].map((each) => (
            <option key={each} value={each}>
              {each === 'linear' ? 'Linear' : each}
            </option>
          ))}
        </select>
      </Field>
      <div className="choices" role="radiogroup" aria-label="Way to log in">
        {Object.entries(WAYS).map(([value, label]) => (
          <label key={value}>
            <input type="radio" name="way" checked={way === value} onChange={() => setWay(value)} />
            {label}
          </label>
        ))}
      </div>
      {way === 'token' ? (
        <Field
          key={service}
          label={isLinear ? 'API key' : 'Token'}
          hint="It is saved unencrypted to secrets.json in Muster’s home, which only you can read (mode 0600)."
        >
          <input data-first name="token" type="password" className="mono" autoComplete="off" required />
        </Field>
      ) : (
        <Field label="Command" hint="It prints the token. Muster saves the command, and never the token.">
          <input name="command" className="mono" placeholder={`pass show ${service}`} required />
        </Field>
      )}
    </FormDialog>
  )
}
