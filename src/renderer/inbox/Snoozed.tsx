import { AlarmClockOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { describeAttention } from '../../shared/agent'
import { formatWeekdayTime } from '../../shared/text'
import { call } from '../bridge'
import { focusSelected, report, useStore } from '../state/store'
import { IconButton } from '../ui/IconButton'
import { forget } from './decisions'

async function bringBack(name: string): Promise<void> {
  forget(name)
  report(await call('snooze', { agents: [name], minutes: 0 }))
}

export function Snoozed(): ReactNode {
  const agents = useStore(({ board }) => board.agents)
  const rows = agents.flatMap(({ name, snoozed }) => (snoozed ? { name, ...snoozed } : []))
  if (rows.length === 0) return null
  return (
    <section className="inbox-snoozed" aria-label="Snoozed">
      <h3>Snoozed</h3>
      <ul>
        {rows.map(({ name, until, attention }) => (
          <li key={name} title={attention.map(describeAttention).join('\n')}>
            <span className="cut grow">{name}</span>
            <time dateTime={until}>until {formatWeekdayTime(until)}</time>
            <IconButton
              icon={AlarmClockOff}
              label={`Bring back ${name}`}
              onClick={({ currentTarget, detail }) => {
                currentTarget.blur()
                focusSelected()
                if (detail < 2) void bringBack(name)
              }}
            />
          </li>
        ))}
      </ul>
    </section>
  )
}
