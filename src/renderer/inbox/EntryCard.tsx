import { useEffect, useRef, useState, type ReactNode } from 'react'
import { headingOf, type InboxEntry } from '../../shared/inbox'
import { headlineOf, nameOrCount, namesOf, toneOf } from '../agents/describe'
import { useAgent } from '../state/store'
import { Button } from '../ui/Button'
import { needOf, useDecisions } from './decisions'
import { EntryBody } from './EntryBody'
import { optionMoves } from './moves'
import type { Move } from './move'

interface Props {
  entry: InboxEntry
  /** What its row holds now, if anything. */
  live: InboxEntry | undefined
  isStale: boolean
  isArmed: boolean
  moves: Move[]
  take: (move: Move) => void
  /** The reply box. */
  children: ReactNode
}

/** The entry in front of the user. Its buttons are at the foot, where nothing above can move them. */
export function EntryCard({ entry, live, isStale, isArmed, moves, take, children }: Props): ReactNode {
  const names = namesOf(entry.agents)
  const agent = useAgent(names[0])
  const failures = useDecisions((decisions) => decisions.failures)
  const joined = namesOf(live?.agents ?? []).filter((name) => !names.includes(name))
  const [hasMore, setHasMore] = useState(false)
  const body = useRef<HTMLDivElement>(null)
  const measure = (): void => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = body.current ?? {}
    setHasMore(scrollHeight - scrollTop - clientHeight > 16)
  }
  useEffect(() => {
    const observer = new ResizeObserver(measure)
    for (const each of [body.current, body.current?.firstElementChild]) if (each) observer.observe(each)
    return () => observer.disconnect()
  }, [])

  const button = (move: Move, description?: string): ReactNode => (
    <Button
      key={move.key}
      look={move.isMain ? 'primary' : undefined}
      aria-keyshortcuts={move.key}
      aria-disabled={!isArmed}
      disabled={'settle' in move && isStale}
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => take(move)}
    >
      <span>{move.label}</span>
      <kbd aria-hidden>{move.key}</kbd>
      {description && <small>{description}</small>}
    </Button>
  )
  const options = optionMoves(entry)
  const isGroup = names.length > 1
  const isSameRequest = isGroup && entry.reason === 'permission'
  const failure = [...new Set(names.flatMap((name) => failures[needOf(name)] || []))].join('\n')
  return (
    <article className="inbox-entry" aria-label="Entry" data-armed={isArmed && !isStale} data-stale={isStale}>
      <header>
        <h3 className="cut">
          {isSameRequest ? `${names.length} agents want ` : !isGroup && `${names[0]} `}
          <span className={isSameRequest ? 'mono' : agent && toneOf(agent)}>
            {isSameRequest ? entry.detail : headingOf(entry)}
          </span>
        </h3>
        <p className={isGroup ? 'muted' : 'muted cut'}>
          {isGroup ? names.join(', ') : agent && [agent.project, headlineOf(agent)].filter(Boolean).join(' · ')}
        </p>
      </header>
      <div ref={body} className="inbox-body" role="group" aria-label="Details" tabIndex={0} onScroll={measure}>
        <div>
          {failure && (
            <p className="failure failed" role="alert">
              {failure}
            </p>
          )}
          <EntryBody entry={entry} agent={agent}>
            {options.length > 0 && (
              <div className="options">
                {options.map((move, index) => button(move, entry.request?.options[index]?.description))}
              </div>
            )}
          </EntryBody>
        </div>
      </div>
      <p className="inbox-hint attention cut" role="status">
        {isStale
          ? live
            ? 'This has changed since it came up. Enter shows it as it is now.'
            : 'This no longer needs you. Enter goes on.'
          : hasMore
            ? 'There is more below. Space scrolls.'
            : joined.length > 0 && `${nameOrCount(joined)} asked the same since, and will come up next.`}
      </p>
      {children}
      <footer>{moves.map((move) => button(move))}</footer>
    </article>
  )
}
