import { Command } from 'cmdk'
import { Bell, ChevronRight, Search, SquareChevronRight } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { ACTIONS, type Action } from '../../shared/actions'
import { agentsNeedingAttention } from '../../shared/agent'
import { performChosen, targetsOf } from '../actions'
import { headlineOf, nameOrCount, reasonOf, toneOf } from '../agents/describe'
import { StateGlyph } from '../agents/StateGlyph'
import { shortcutOf } from '../shortcuts'
import { closeDialog, goTo, openDialog, store } from '../state/store'
import { dismissNotice } from '../status/Notice'
import { Picker } from '../ui/Picker'
import { scoreAgent, scoreText } from './match'
import { OFFERED_SPECS } from './specs'

const SHOWN = 60
const AGENTS_AT_FIRST = 8
const CONTROL_SPACE = /[\s\p{Cc}]+/gu

interface Choice {
  id: string
  score: number
  run: () => void
  row: ReactNode
}

export function Palette(): ReactNode {
  const [typed, setTyped] = useState('')
  // From the board as it was at the last key, so that nothing moves under the Enter.
  const choices = useMemo(() => choicesFor(typed.replace(CONTROL_SPACE, ' ').trim()), [typed])
  const valueOf = (id: string): string => `${typed.length} ${id}`
  return (
    <Picker
      label="Find an agent or a command"
      typed={typed}
      onType={setTyped}
      values={choices.map(({ id }) => valueOf(id))}
    >
      {choices.map(({ id, run, row }) => (
        <Command.Item key={id} value={valueOf(id)} onSelect={run}>
          {row}
        </Command.Item>
      ))}
    </Picker>
  )
}

function choicesFor(typed: string): Choice[] {
  if (!typed) return [...agentChoices('').slice(0, AGENTS_AT_FIRST), ...noticeChoices(''), ...actionChoices('')]
  const found = [...agentChoices(typed), ...noticeChoices(typed), ...actionChoices(typed), ...commandChoices(typed)]
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
  const row = (
    <>
      <Search size={14} />
      <span className="cut grow">Search all conversations for “{typed}”</span>
    </>
  )
  return [...found.slice(0, SHOWN), { id: 'search', score: 0, run: () => openDialog({ kind: 'search', typed }), row }]
}

function agentChoices(typed: string): Choice[] {
  const { agents, pulls } = store.getState().board
  return [...new Set([...agentsNeedingAttention(agents), ...agents])].map((agent) => ({
    id: `agent ${agent.name}`,
    score: scoreAgent(typed, agent, pulls.find(({ project }) => project === agent.project)?.repository),
    run: () => goTo(agent.name),
    row: (
      <>
        <StateGlyph agent={agent} />
        <b>{agent.name}</b>
        <span className={`cut grow ${toneOf(agent) ?? 'muted'}`}>{reasonOf(agent) ?? headlineOf(agent)}</span>
        {agent.pr && <small>#{agent.pr.number}</small>}
        {agent.branch !== agent.name && <small className="mono">{agent.branch?.slice(0, 28)}</small>}
      </>
    ),
  }))
}

/** A terminal keeps Tab, so this is the keyboard's way to a notice's buttons. */
function noticeChoices(typed: string): Choice[] {
  const { notice } = store.getState()
  if (!notice) return []
  return [...(notice.offer ? [notice.offer] : []), { label: 'Dismiss the notice', run: () => {} }].map(
    ({ label, run }) => ({
      id: `notice ${label}`,
      score: scoreText(typed, label),
      run() {
        closeDialog()
        dismissNotice()
        run()
      },
      row: (
        <>
          <Bell size={14} />
          <span>{label}</span>
          <span className="cut grow muted">{notice.failure?.message ?? notice.notes[0]}</span>
        </>
      ),
    }),
  )
}

/** Each names the agents that it would apply to, and is left out if there are none. */
function actionChoices(typed: string): Choice[] {
  const state = store.getState()
  return (Object.keys(ACTIONS) as Action[])
    .map((action) => ({ action, targets: targetsOf(action, state) }))
    .filter(({ action, targets }) => action !== 'palette' && targets?.length !== 0)
    .map(({ action, targets }) => ({
      id: `action ${action}`,
      score: scoreText(typed, ACTIONS[action].label),
      run() {
        closeDialog()
        // Once the keyboard is back where it was.
        requestAnimationFrame(() => performChosen(action, state))
      },
      row: (
        <>
          <ChevronRight size={14} className="faint" />
          <span>{ACTIONS[action].label}</span>
          <span className="cut grow muted">{targets && nameOrCount(targets)}</span>
          <kbd>{shortcutOf(action)}</kbd>
        </>
      ),
    }))
}

/** The whole command table, for what has no screen of its own. */
function commandChoices(typed: string): Choice[] {
  return OFFERED_SPECS.map(({ name, description }) => ({
    id: `command ${name}`,
    score: 0.8 * Math.max(scoreText(typed.replace(/^muster /, ''), name), 0.5 * scoreText(typed, description)),
    run: () => openDialog({ kind: 'command', typed: name }),
    row: (
      <>
        <SquareChevronRight size={14} />
        <b className="mono">muster {name}</b>
        <span className="cut grow muted">{description}</span>
      </>
    ),
  }))
}
