import './status.css'
import { GitBranch } from 'lucide-react'
import type { ReactNode } from 'react'
import { agentsNeedingAttention, type AgentView } from '../../shared/agent'
import { nothingNeedsYou } from '../../shared/inbox'
import { callersOf } from '../../shared/teams'
import { perform } from '../actions'
import { needYou, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { shortcutOf } from '../shortcuts'
import { goTo, paneInFront, useStore } from '../state/store'
import { Progress } from './Progress'

/** Always says who needs the user, so that it does not hang on the desktop's notifications or tray. */
export function StatusBar(): ReactNode {
  const { agents, teams, problems } = useStore((state) => state.board)
  const selected = useStore((state) => paneInFront(state)?.agent)
  const waiting = agentsNeedingAttention(callersOf({ agents, teams }))
  const [first] = waiting
  const urgent = agents.find(({ name }) => name === first?.name)
  const snoozed = agents.filter((agent) => agent.snoozed).length
  const asleep = agents.filter(({ state }) => state === 'asleep').length
  return (
    <footer className="status-bar">
      {first ? (
        <>
          <button
            className="need-count"
            title={`Open the inbox (${shortcutOf('inbox')})`}
            onClick={() => perform('inbox')}
          >
            {needYou(waiting.length)}
          </button>
          <button className="most-urgent" onClick={() => goTo(first.name)}>
            {urgent && <StateGlyph agent={urgent} />}
            <b>{first.name}</b>
            <span className={`cut ${urgent ? toneOf(urgent) : 'attention'}`}>{reasonOf(first)}</span>
          </button>
          <kbd>{shortcutOf('nextAttention')}</kbd>
        </>
      ) : (
        <span>{nothingNeedsYou(agents)}</span>
      )}
      {snoozed > 0 && (
        <button className="link" onClick={() => perform('inbox')}>
          {snoozed} snoozed
        </button>
      )}
      {asleep > 0 && (
        <button className="link" onClick={() => perform('resumeAll')}>
          {asleep} asleep. Resume all
        </button>
      )}
      <Progress />
      <span className="cut grow" title={problems.join('\n')}>
        {problems.join(' · ')}
      </span>
      {selected && <Whereabouts agent={selected} />}
    </footer>
  )
}

function Whereabouts({ agent: { branch, start, ports, inPlace } }: { agent: AgentView }): ReactNode {
  return (
    <span className="whereabouts">
      {branch && (
        <span className="mono">
          <GitBranch size={12} />
          {branch}
        </span>
      )}
      {inPlace && <span>in the project’s folder</span>}
      {start && (
        <span>
          from <span className="mono">{`${start.ref} ${start.commit.slice(0, 7)}`}</span>
        </span>
      )}
      <span>
        ports {ports.first}–{ports.last}
      </span>
    </span>
  )
}
