import { useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { Button } from '../ui/Button'
import { Check } from '../ui/Check'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'
import { readEntry } from './log-entry'

const FIRST_ENTRIES = 200
// The most that `log` gives.
const MAX_ENTRIES = 10_000

export function LogDialog({ agent }: { agent: AgentView }): ReactNode {
  const [last, setLast] = useState(FIRST_ENTRIES)
  const [full, setFull] = useState(false)
  const reply = useQuery('log', { agent: agent.name, last, full }, [agent.state, agent.step, agent.lastMessage].join())
  const entries = reply?.value?.map(readEntry)
  return (
    <Dialog
      wide
      title={`Conversation of ${agent.name}`}
      footer={
        <>
          <Check label="Show tool calls in full" checked={full} onChange={() => setFull(!full)} />
          <CloseButton />
        </>
      }
    >
      <div className="log" role="log" tabIndex={0} data-first>
        <div>
          {entries?.length === last && last < MAX_ENTRIES && (
            <Button onClick={() => setLast(Math.min(last * 3, MAX_ENTRIES))}>Show earlier</Button>
          )}
          {entries?.map(({ kind, time, text }, index) => (
            <p key={index} data-kind={kind}>
              {time && <time>{time}</time>}
              {text}
            </p>
          ))}
          {entries?.length === 0 && <p className="muted">Nothing has been said yet.</p>}
          {reply?.failure && <Outcome reply={reply} />}
        </div>
      </div>
    </Dialog>
  )
}
