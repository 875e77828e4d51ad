import { CircleDot, Eye, Hourglass, ShieldOff, ZapOff } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentView } from '../../shared/agent'
import { bridge } from '../bridge'
import { ProofBadge } from '../foresight/ProofBadge'
import { PullLabel } from '../pulls/PullGlyph'
import { shortcutOf } from '../shortcuts'
import { openDialog, openView } from '../state/store'
import { canAnswer, describePrompts } from './describe'

/** What a pane's header says of its agent beside the title. */
export function AgentTags({ agent }: { agent: AgentView }): ReactNode {
  const { name, issue, pr } = agent
  const prompts = describePrompts(agent)
  const url = pr?.url
  return (
    <div className="tags" onMouseDown={(event) => event.preventDefault()}>
      {agent.proof && (
        <button className="tag plain" onClick={() => openView({ kind: 'review', agent: name })}>
          <ProofBadge proof={agent.proof} />
        </button>
      )}
      {issue && (
        <span className="tag plain" title={`Issue ${issue}`}>
          <CircleDot size={11} />
          <span className="cut">{issue}</span>
        </span>
      )}
      {pr && (
        <button
          className="tag plain"
          aria-label={`PR ${pr.number} ${pr.state ?? ''}`.trim()}
          title={url ?? `PR ${pr.number}`}
          disabled={!url}
          onClick={() => url && bridge.openLink(url)}
        >
          <PullLabel pr={pr} />
        </button>
      )}
      {pr?.state === 'open' && !agent.reactions && (
        <span className="tag plain" role="img" aria-label="Reactions are off" title="Reactions are off">
          <ZapOff size={11} />
        </span>
      )}
      {agent.role && <span className="tag">{agent.role}</span>}
      {agent.duty === 'reviewer' && (
        <span className="tag">
          <Eye size={11} />
          Reviewer
        </span>
      )}
      {agent.skipsPermissions && (
        <span className="tag">
          <ShieldOff size={11} />
          Skips permissions
        </span>
      )}
      {prompts && (
        <button className={`tag ${prompts.tone ?? ''}`} onClick={() => openDialog({ kind: 'held', agent: name })}>
          <Hourglass size={11} />
          {prompts.text}
        </button>
      )}
      {canAnswer(agent) && (
        <button
          className="tag call"
          title={shortcutOf('answer')}
          onClick={() => openDialog({ kind: 'answer', agent: name })}
        >
          Answer…
        </button>
      )}
    </div>
  )
}
