import './agents.css'
import { SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentState, AgentView } from '../../shared/agent'
import { toneOf } from './describe'

const RING = <circle cx="7" cy="7" r="4.25" />
const CROSS = <path d="M3.5 3.5l7 7m0-7l-7 7" />
const DOT = <circle cx="7" cy="7" r="4.25" fill="currentColor" />

const SHAPES: Record<AgentState, ReactNode> = {
  queued: <path d="M7 2.25a4.75 4.75 0 1 0 .01 0M7 4.75V7l1.5 1" />,
  starting: <circle cx="7" cy="7" r="4.25" pathLength="12" strokeDasharray="0.7 1.3" />,
  working: (
    <>
      <g opacity="0.2">{RING}</g>
      <path d="M7 2.75A4.25 4.25 0 0 1 11.25 7" />
    </>
  ),
  blocked: <path d="M7 2l5 5-5 5-5-5z" fill="currentColor" />,
  idle: RING,
  asleep: <path d="M11.4 8.2A4.6 4.6 0 1 1 5.8 2.6a4 4 0 0 0 5.6 5.6z" />,
  exited: <rect x="3.25" y="3.25" width="7.5" height="7.5" rx="1" />,
  unknown: <path d="M3.5 7h7" />,
}

/** Each state has its own shape, so that it reads without colour. */
export function StateGlyph({ agent, isShell = false }: { agent: AgentView; isShell?: boolean }): ReactNode {
  if (isShell) return <SquareTerminal className="glyph" size={14} />
  const { state } = agent
  const tone = toneOf(agent)
  const shape = tone === 'failed' ? CROSS : tone && state === 'idle' ? DOT : SHAPES[state]
  return (
    <span
      className={`glyph ${tone ?? ''}`}
      data-state={state}
      role="img"
      aria-label={state}
      title={state}
      onAnimationStart={turnInStep}
    >
      <svg viewBox="0 0 14 14">{shape}</svg>
    </span>
  )
}

/** Twenty arcs that each step at a time of their own would have every frame drawn. */
function turnInStep({ currentTarget }: { currentTarget: Element }): void {
  for (const animation of currentTarget.getAnimations()) animation.startTime = 0
}
