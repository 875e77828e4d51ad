import './doctor.css'
import { Check, Info, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { Button } from '../ui/Button'
import { CloseButton, Dialog } from '../ui/Dialog'
import { Outcome } from '../ui/Outcome'
import { useQuery } from '../ui/use-query'

export function DoctorDialog(): ReactNode {
  const [round, setRound] = useState(0)
  return (
    <Dialog
      wide
      title="Doctor"
      footer={
        <>
          <Button onClick={() => setRound(round + 1)}>Check again</Button>
          <CloseButton />
        </>
      }
    >
      <Findings key={round} />
    </Dialog>
  )
}

function Findings(): ReactNode {
  const reply = useQuery('doctor', {})
  if (!reply) return <p className="muted">Checking…</p>
  if (!reply.value) return <Outcome reply={reply} />
  return (
    <ul className="findings">
      {reply.value.map(({ check, ok, detail, remedy }, index) => (
        <li key={index} aria-label={check}>
          {ok && remedy ? (
            <Info className="muted" size={14} role="img" aria-label="optional" />
          ) : ok ? (
            <Check className="passed" size={14} role="img" aria-label="passed" />
          ) : (
            <X className="failed" size={14} role="img" aria-label="failed" />
          )}
          <b>{check}</b>
          <div>
            <p className="muted">{detail}</p>
            {remedy && <p>{remedy}</p>}
          </div>
        </li>
      ))}
    </ul>
  )
}
