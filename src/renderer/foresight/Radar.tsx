import './foresight.css'
import { Radar as RadarIcon, RefreshCw } from 'lucide-react'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import type { ConflictInFull, Landing } from '../../shared/foresight'
import { oneLine } from '../../shared/text'
import { call } from '../bridge'
import { announce, openView, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { IconButton } from '../ui/IconButton'
import { Outcome } from '../ui/Outcome'
import { stepThroughRows } from '../ui/rows'
import { useQuery } from '../ui/use-query'
import { ViewFrame } from '../ui/ViewFrame'
import { Hunks } from './Hunks'
import { remediesFor } from './remedies'

const OUTCOMES = {
  delivered: 'was told.',
  queued: 'is told when it is free.',
  unconfirmed: 'was sent it, but has not confirmed it. Look at its terminal.',
  failed: 'was not told.',
}

export function Radar(): ReactNode {
  const [round, setRound] = useState(0)
  // Each question looks at every worktree, so it is asked again only when the pairs or the agents change.
  const version = useStore(({ board }) => JSON.stringify([board.conflicts, board.agents.length, round]))
  const reply = useQuery('conflicts', { all: true }, version)
  const landings = useQuery('landing-order', {}, version)?.value ?? []
  // What the board knows already stands in until the fresh look brings the hunks.
  const known = useStore(({ board }) => board.conflicts)
  const pairs = reply?.value ?? known.map((pair) => ({ ...pair, hunks: [] }))
  const conflicts = pairs.filter(({ files }) => files.length > 0)
  const overlaps = pairs.filter(({ files }) => files.length === 0)
  const tools = (
    <>
      <span className="cut grow muted">Work that would not merge, committed or not</span>
      <IconButton icon={RefreshCw} label="Look again" onClick={() => setRound(round + 1)} />
    </>
  )
  const onKeyDown = (event: KeyboardEvent): unknown => event.ctrlKey || event.metaKey || stepThroughRows(event)
  return (
    <ViewFrame title="Radar" tools={tools} onKeyDown={onKeyDown}>
      <div className="radar">
        <div className="radar-pairs">
          <Outcome reply={reply} />
          {!reply && pairs.length === 0 && <p className="faint">Comparing…</p>}
          {reply?.value && conflicts.length === 0 && (
            <Empty
              icon={RadarIcon}
              title="No conflicts"
              text="All work merges as it is now. Muster calls you when that changes."
            />
          )}
          <Pairs title="Conflicts" pairs={conflicts} />
          <Pairs title="Same files, but they merge" pairs={overlaps} />
        </div>
        {landings.length > 0 && <LandingOrder landings={landings} />}
      </div>
    </ViewFrame>
  )
}

function Pairs({ title, pairs }: { title: string; pairs: ConflictInFull[] }): ReactNode {
  if (pairs.length === 0) return null
  return (
    <section aria-label={title}>
      <h3>
        {title} <span className="faint">{pairs.length}</span>
      </h3>
      <ul>
        {pairs.map((pair) => (
          <Pair key={pair.agents.join()} pair={pair} />
        ))}
      </ul>
    </section>
  )
}

function Pair({ pair }: { pair: ConflictInFull }): ReactNode {
  const { agents, base, files, overlaps } = pair
  // The younger of the two is the one to give way, unless the user says otherwise.
  const [told, setTold] = useState(agents[1] ?? agents[0])
  const [busy, setBusy] = useState<string | null>(null)
  const title = `${agents[0]} and ${agents[1] ?? base}`
  return (
    <li aria-label={title}>
      <details open={files.length > 0}>
        <summary data-row className="cut">
          <b className={files.length > 0 ? 'attention' : undefined}>{title}</b>{' '}
          <span className="mono muted">{oneLine((files.length > 0 ? files : overlaps).join(', '))}</span>
        </summary>
        <div className="radar-remedies">
          <select aria-label="Whom to tell" value={told} onChange={({ target }) => setTold(target.value)}>
            {agents.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          {remediesFor(told, pair)
            // With the base, the only prompt speaks of a conflict.
            .filter(() => files.length > 0 || agents.length > 1)
            .map(({ key, label, input }) => (
              <Button
                key={key}
                aria-disabled={busy === key}
                onClick={async () => {
                  if (busy) return
                  setBusy(key)
                  const reply = await call('reconcile', input)
                  setBusy(null)
                  announce(reply, ...(reply.value ?? []).map(({ delivery }) => `${told} ${OUTCOMES[delivery]}`))
                }}
              >
                {label}
              </Button>
            ))}
        </div>
        <Hunks {...pair} />
        {overlaps.length > 0 && (
          <p className="muted">
            Both change <span className="mono">{oneLine(overlaps.join(', '), 2000)}</span>, which git can merge.
          </p>
        )}
      </details>
    </li>
  )
}

function LandingOrder({ landings }: { landings: Landing[] }): ReactNode {
  return (
    <section className="radar-order" aria-label="Landing order">
      <h3>Landing order</h3>
      {[...Map.groupBy(landings, ({ project }) => project)].map(([project, own]) => (
        <div key={project}>
          <h4 className="muted">{project}</h4>
          <ol>
            {own.map(({ agent, after }) => (
              <li key={agent}>
                <button className="link" title="Review its changes" onClick={() => openView({ kind: 'review', agent })}>
                  <b>{agent}</b>
                </button>{' '}
                <span className="muted">
                  {after.length > 0 ? `after an update with ${after.join(', ')}` : 'as it is'}
                </span>
              </li>
            ))}
          </ol>
        </div>
      ))}
    </section>
  )
}
