import { Check, CircleHelp, Hourglass, X, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Delivery } from '../../shared/agent'
import { oneLine } from '../../shared/text'
import { nameOrCount } from '../agents/describe'
import { goTo } from '../state/store'
import { Button } from '../ui/Button'
import { Outcome } from '../ui/Outcome'
import { send, type Sending } from './send'

const LOOKS: Record<Delivery, { Icon: LucideIcon; tone: string }> = {
  delivered: { Icon: Check, tone: 'passed' },
  queued: { Icon: Hourglass, tone: 'muted' },
  unconfirmed: { Icon: CircleHelp, tone: 'attention' },
  failed: { Icon: X, tone: 'failed' },
}

export function DeliveryLabel({ delivery }: { delivery: Delivery }): ReactNode {
  const { Icon, tone } = LOOKS[delivery]
  return (
    <span className={`delivery ${tone}`}>
      <Icon size={12} />
      {delivery}
    </span>
  )
}

/** One prompt from the prompt box, and what became of it at each agent. */
export function Receipts({ sending: { to, input, reply } }: { sending: Sending }): ReactNode {
  const receipts = reply?.value ?? []
  const missed = receipts.filter(({ delivery }) => delivery === 'failed').map(({ agent }) => agent)
  return (
    <section className="receipts" aria-label="Receipts">
      <header>
        <b className="cut grow" title={input.text}>
          {oneLine(input.text)}
        </b>
        <span className="muted">{to}</span>
      </header>
      {!reply && (
        <p className="muted">{input.wait ? 'Waiting for replies. You can close this meanwhile.' : 'Sending…'}</p>
      )}
      <ul>
        {receipts.map(({ agent, delivery, detail, reply: said }) => (
          <li key={agent} aria-label={agent}>
            <button type="button" className="link cut" onClick={() => goTo(agent)}>
              {agent}
            </button>
            <DeliveryLabel delivery={delivery} />
            <span className="muted">{detail}</span>
            {said && <blockquote tabIndex={0}>{said}</blockquote>}
          </li>
        ))}
      </ul>
      {/* A failed receipt says why itself. */}
      <Outcome reply={reply && missed.length > 0 ? { ...reply, failure: null } : reply} />
      {missed.length > 0 && missed.length < receipts.length && (
        <Button
          onClick={() => send(nameOrCount(missed), { ...input, project: undefined, state: undefined, agents: missed })}
        >
          Send again to {nameOrCount(missed)}
        </Button>
      )}
    </section>
  )
}
