import { GitPullRequest } from 'lucide-react'
import { useCallback, useEffect, useRef, useState, type ReactNode } from 'react'
import { PULL_GROUP_LABELS } from '../../shared/pulls'
import { perform } from '../actions'
import { shortcutOf } from '../shortcuts'
import { store, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { keyOf, placePulls } from './places'
import { PullRow } from './PullRow'

/** Rows keep their places while the pointer or the keyboard is among them. */
export function PullList(): ReactNode {
  const list = useRef<HTMLDivElement>(null)
  const [sections, setSections] = useState(() => placePulls(store.getState().board.pulls))
  const place = useCallback(() => {
    const isHeld = list.current?.matches(':hover, :focus-within')
    setSections((before) => placePulls(store.getState().board.pulls, isHeld ? before : []))
  }, [])
  useEffect(() => {
    place()
    return store.subscribe(({ board }, before) => board.pulls !== before.board.pulls && place())
  }, [place])
  // Where the pointer or the keyboard went is known only after the event.
  const release = (): void => void setTimeout(place)
  return (
    <div ref={list} className="pull-list" onPointerLeave={release} onBlur={release}>
      {sections.map(({ group, places }, index) => (
        <section
          key={sections.findIndex((each) => each.group === group) === index ? group : index}
          aria-label={PULL_GROUP_LABELS[group]}
        >
          <header>
            <h3>{PULL_GROUP_LABELS[group]}</h3>
            <span className="grow">{places.length}</span>
            {group === 'merged' && (
              <button className="link" onClick={() => perform('cleanup')}>
                Clean up…
              </button>
            )}
          </header>
          <ul>
            {places.map((each) => (
              <PullRow key={keyOf(each.pull)} {...each} />
            ))}
          </ul>
        </section>
      ))}
      {sections.length === 0 && <NoPulls />}
    </div>
  )
}

const EMPTY = {
  off: ['No project is on GitHub', 'Give a project a GitHub remote, or name its repository in its settings.'],
  unread: ['No pull requests to show', 'They appear here once Muster can read GitHub.'],
  none: ['No pull requests yet', 'An agent’s PR appears here by itself, with its checks and reviews.'],
} as const

function NoPulls(): ReactNode {
  const why = useStore(({ board: { hosts } }) => {
    if (hosts.length === 0) return 'off'
    return hosts.some(({ problem }) => problem) ? 'unread' : 'none'
  })
  const [title, text] = EMPTY[why]
  return (
    <Empty icon={GitPullRequest} title={title} text={text}>
      {why === 'none' && (
        <>
          <Button onClick={() => perform('issues')}>Start from issues…</Button>
          <kbd>{shortcutOf('issues')}</kbd>
        </>
      )}
    </Empty>
  )
}
