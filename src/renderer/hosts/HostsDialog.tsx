import './hosts.css'
import { useState, type ReactNode } from 'react'
import type { HostReport, RemoteView } from '../../shared/remote'
import { call } from '../bridge'
import { openDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Field } from '../ui/Field'
import { FormDialog, textOf } from '../ui/FormDialog'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useOutage } from './Outage'

const CONSENT = { missing: 'Install Muster and add it', other: 'Upgrade Muster there', matching: 'Add it' }

export function HostsDialog(): ReactNode {
  const remotes = useStore((state) => state.board.remotes)
  const [destination, setDestination] = useState('')
  const [found, setFound] = useState<HostReport | null>(null)
  const [browsed, setBrowsed] = useState<string | null>(null)
  const { busy, failed, run } = useCommands()
  const check = (wanted: string): void =>
    void run(async () => {
      setDestination(wanted)
      const reply = await call('host check', { destination: wanted })
      setFound(reply.value)
      return reply
    })
  const add = async (): Promise<void> => {
    if (!(await run(() => call('host add', { destination, install: true })))) return
    setFound(null)
    setDestination('')
  }
  if (browsed) return <AddRemoteProject host={browsed} />
  return (
    <Dialog
      title="Other machines"
      onSubmit={() => (found ? void add() : check(destination))}
      footer={
        <>
          <CloseButton />
          <button className="button primary" aria-disabled={busy}>
            {found ? CONSENT[found.muster] : 'Check it'}
          </button>
        </>
      }
    >
      <ul className="hosts">
        {remotes.map((remote) => (
          <HostRow key={remote.name} remote={remote}>
            {remote.state === 'connected' ? (
              <Button onClick={() => setBrowsed(remote.name)}>Add a project…</Button>
            ) : (
              <Button onClick={() => check(remote.name)}>{remote.state === 'outdated' ? 'Upgrade…' : 'Check'}</Button>
            )}
            <Button onClick={() => void run(() => call('host remove', { name: remote.name }))}>Forget</Button>
          </HostRow>
        ))}
      </ul>
      <Field label="SSH destination" hint="Muster runs your own ssh, which must get there with no question asked.">
        <input
          data-first
          required
          className="mono"
          placeholder="me@big.example.com"
          value={destination}
          readOnly={busy}
          onChange={({ target }) => {
            setDestination(target.value)
            setFound(null)
          }}
        />
      </Field>
      {found && (
        <p role="status">
          <b>{found.name}</b> has Node {found.node}, git {found.git} and{' '}
          {found.programs.join(', ') || 'none of the programs'}.{' '}
          {found.muster !== 'matching' && 'This Muster would be copied to ~/.muster/app there.'}
        </p>
      )}
      <Outcome reply={failed} />
    </Dialog>
  )
}

function HostRow({ remote, children }: { remote: RemoteView; children: ReactNode }): ReactNode {
  const outage = useOutage(remote.name)
  return (
    <li aria-label={remote.name}>
      <div className="grow">
        <p className="cut">
          <b>{remote.name}</b> <span className="mono muted">ssh {remote.destination}</span>
        </p>
        <p className={outage ? 'attention' : 'muted'}>
          {outage ?? 'Connected'}. {remote.problem}
        </p>
      </div>
      {children}
    </li>
  )
}

function AddRemoteProject({ host }: { host: string }): ReactNode {
  return (
    <FormDialog
      title={`Add a project on ${host}`}
      submitLabel="Add project"
      onSubmit={async (form) => {
        const reply = await call('project add', { host, path: textOf(form, 'path') ?? '' })
        if (reply.value) openDialog({ kind: 'project', project: reply.value.name })
        return reply
      }}
    >
      <Field label="Its folder there">
        <input data-first required name="path" className="mono" placeholder="~/code/shop" />
      </Field>
    </FormDialog>
  )
}
