import { useState, type ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import type { Reply } from '../../shared/core-protocol'
import { call } from '../bridge'
import { goTo, report } from '../state/store'
import { Outcome } from '../ui/Outcome'

/** Lies over the last screen of an agent that has no process. */
export function ResumeBanner({ agent: { name, state, exit } }: { agent: AgentView }): ReactNode {
  const [failed, setFailed] = useState<Reply | null>(null)
  const resume = async (): Promise<void> => {
    goTo(name)
    const reply = await call('resume', { agents: [name] })
    if (reply.failure) setFailed(reply)
    else report(reply)
  }
  return (
    <div className="resume-banner overlay">
      {failed ? (
        <Outcome reply={failed} />
      ) : (
        <span>{state === 'asleep' ? 'Asleep' : exit ? `Exited with status ${exit.code}` : 'Exited'}</span>
      )}
      <button className="button primary" onClick={() => void resume()}>
        {state === 'asleep' ? 'Resume' : 'Restart'}
      </button>
    </div>
  )
}
