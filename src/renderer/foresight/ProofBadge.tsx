import './foresight.css'
import { CircleCheck, CircleDashed, CircleX, PencilLine } from 'lucide-react'
import type { ReactNode } from 'react'
import { PROOF_LABELS, type Proof } from '../../shared/foresight'

const LOOKS = {
  running: { Icon: CircleDashed, title: 'Muster is running the checks' },
  verified: { Icon: CircleCheck, title: 'The checks pass on these very files' },
  failed: { Icon: CircleX, title: 'These checks fail:' },
  changed: { Icon: PencilLine, title: 'Its files have changed since the checks ran' },
}

/** What the project's checks say of an agent's files. */
export function ProofBadge({ proof }: { proof: Proof | null | undefined }): ReactNode {
  if (!proof) return null
  const { state, failing, doubts } = proof
  const { Icon, title } = LOOKS[state]
  return (
    <span className="proof" data-proof={state} title={state === 'failed' ? `${title} ${failing.join(', ')}` : title}>
      <Icon size={12} />
      {PROOF_LABELS[state]}
      {state === 'verified' && doubts > 0 && (
        <span className="attention">{doubts === 1 ? '· 1 doubt' : `· ${doubts} doubts`}</span>
      )}
    </span>
  )
}
