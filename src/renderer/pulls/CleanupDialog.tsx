import type { ReactNode } from 'react'
import { nameOrCount, namesOf } from '../agents/describe'
import { call } from '../bridge'
import { closeDialog, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { useCommands } from '../ui/use-commands'
import { useQuery } from '../ui/use-query'
import { PullGlyph } from './PullGlyph'

export function CleanupDialog(): ReactNode {
  const merged = useStore(({ board }) => board.pulls.filter(({ state }) => state === 'merged').length)
  const plan = useQuery('cleanup', { dryRun: true }, merged)
  const { busy, failed, run } = useCommands()
  const agents = plan?.value ?? []
  const clean = async (): Promise<void> => {
    const done = await run(async () => {
      const reply = await call('cleanup', {})
      // Why the others stay has been shown already.
      const archived = namesOf(reply.value ?? [])
      return archived.length > 0 ? { ...reply, notes: [`Archived ${nameOrCount(archived)}.`] } : reply
    })
    if (done) closeDialog()
  }
  return (
    <Dialog
      title="Clean up"
      footer={
        <>
          <CloseButton />
          {agents.length > 0 && (
            <Button look="primary" aria-disabled={busy} onClick={clean}>
              Archive {agents.length === 1 ? '1 agent' : `${agents.length} agents`}
            </Button>
          )}
        </>
      }
    >
      <p className="muted">
        Archives each idle agent whose PR is merged and that has no newer work. The archive can restore it.
      </p>
      {agents.length === 0 && <b>{plan ? 'No agent can be archived now.' : 'Checking…'}</b>}
      <ul className="cleanup">
        {agents.map(({ name, summary, branch, pr }) => (
          <li key={name}>
            <PullGlyph state="merged" size={14} />
            <b>{name}</b>
            <span className="cut grow muted">{summary ?? branch}</span>
            <span className="faint">{pr && `#${pr.number}`}</span>
          </li>
        ))}
      </ul>
      <Outcome reply={failed ?? (plan?.failure ? plan : null)} />
      {plan && !plan.failure && plan.notes.length > 0 && (
        <details className="stays" open={agents.length === 0}>
          <summary>Why the others stay</summary>
          <Outcome reply={plan} />
        </details>
      )}
    </Dialog>
  )
}
