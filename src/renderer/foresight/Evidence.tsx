import { TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { CheckResult } from '../../shared/foresight'
import { oneLine } from '../../shared/text'
import { call } from '../bridge'
import { openDialog, report, useStore } from '../state/store'
import { Age } from '../ui/Age'
import { Button } from '../ui/Button'
import { useQuery } from '../ui/use-query'
import { ProofBadge } from './ProofBadge'

/** The checks that Muster ran on an agent's files, and the changes that make them worth less. */
export function Evidence({ agent, tree }: { agent: AgentView; tree?: string }): ReactNode {
  const { name, project, proof } = agent
  const [isAsked, setIsAsked] = useState(false)
  // Asking makes the core look at the files, so the badge keeps up with edits that the review has seen.
  const evidence = useQuery('proof', { agent: name }, JSON.stringify([proof, isAsked, tree]))?.value
  const revision = useStore(({ board }) => board.revision)
  const named = useQuery('checks', { project: project ?? '' }, revision)?.value?.checks
  const isBusy = isAsked || proof?.state === 'running'
  const verify = async (): Promise<void> => {
    setIsAsked(true)
    const reply = await call('verify', { agent: name })
    setIsAsked(false)
    // A failing check is a result, and shows here.
    if (!reply.value) report(reply)
  }
  if (!project) return null
  const hasNone = named && Object.keys(named).length === 0
  return (
    <section className="evidence" aria-label="Checks">
      <header>
        <ProofBadge proof={proof} />
        <span className="cut grow muted">
          {evidence?.at ? (
            <>
              Last run: <Age since={evidence.at} />
            </>
          ) : hasNone ? (
            `${project} names no checks.`
          ) : (
            !proof && 'The checks have not run on this work.'
          )}
        </span>
        {hasNone ? (
          <Button onClick={() => openDialog({ kind: 'project', project })}>Choose checks…</Button>
        ) : (
          <Button aria-disabled={isBusy} onClick={() => isBusy || verify()}>
            Run checks
          </Button>
        )}
      </header>
      {evidence?.doubts.map((doubt) => (
        <p key={doubt} className="attention">
          <TriangleAlert size={12} /> {oneLine(doubt)}
        </p>
      ))}
      {evidence?.results.map((result) => (
        <Result key={result.name} {...result} />
      ))}
    </section>
  )
}

function Result({ name, command, passed, failsOnBase, seconds, output }: CheckResult): ReactNode {
  return (
    <details open={!passed}>
      {/* The inbox takes these keys for itself. */}
      <summary className="cut" onKeyDown={(event) => [' ', 'Enter'].includes(event.key) && event.stopPropagation()}>
        <b>{name}</b>{' '}
        <span className={passed ? 'passed' : 'failed'}>
          {passed ? 'passed' : failsOnBase ? 'failed, as on the base' : 'failed'}
        </span>{' '}
        <span className="muted">
          in {seconds.toFixed(1)} s · <span className="mono">{command}</span>
        </span>
      </summary>
      <pre className="excerpt mono">{output || 'No output.'}</pre>
    </details>
  )
}
