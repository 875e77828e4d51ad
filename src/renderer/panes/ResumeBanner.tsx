import { useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { toneOf } from '../agents/describe'
import { LastLines } from '../agents/LastLines'
import { call } from '../bridge'
import { goTo, report } from '../state/store'
import { Button } from '../ui/Button'
import { Outcome } from '../ui/Outcome'

const LAST_LINES = 5

function whyStopped({ state, exit, cutOff }: AgentView): string {
  if (state === 'asleep') return cutOff ? 'Asleep. It was cut off in a turn.' : 'Asleep'
  if (exit?.signal) return `Ended by signal ${exit.signal}`
  return exit ? `Exited with status ${exit.code}` : 'Exited'
}

/** Lies over the last screen of an agent that has no process. After a crash it repeats the lines that it may cover. */
export function ResumeBanner({ agent }: { agent: AgentView }): ReactNode {
  const [failed, setFailed] = useState<Reply | null>(null)
  const crashed = agent.state === 'exited' && toneOf(agent) === 'failed'
  const resume = async (): Promise<void> => {
    goTo(agent.name)
    const reply = await call('resume', { agents: [agent.name] })
    if (reply.failure) setFailed(reply)
    else report(reply)
  }
  return (
    <div className="resume-banner overlay">
      {failed ? (
        <Outcome reply={failed} />
      ) : (
        <span className={crashed ? 'failed' : undefined}>
          {crashed && agent.step && `${agent.step}. `}
          {whyStopped(agent)}
        </span>
      )}
      <Button look="primary" onClick={resume}>
        {agent.state === 'asleep' ? 'Resume' : 'Restart'}
      </Button>
      {crashed && <LastLines agent={agent} lines={LAST_LINES} />}
    </div>
  )
}
