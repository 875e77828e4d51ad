import './inbox.css'
import { Inbox as InboxIcon } from 'lucide-react'
import { useLayoutEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react'
import { nothingNeedsYou } from '../../shared/inbox'
import { nameOfKey } from '../key-meaning'
import { draftOf } from '../state/drafts'
import { useStore } from '../state/store'
import { DraftBox } from '../ui/DraftBox'
import { Empty } from '../ui/Empty'
import { Hints } from '../ui/Hints'
import { ViewFrame } from '../ui/ViewFrame'
import { EntryCard } from './EntryCard'
import { EntryRow } from './EntryRow'
import { draftKey, movesOf, optionMoves, sendReply, takesReply } from './moves'
import type { Move } from './move'
import { Snoozed } from './Snoozed'
import { useDesk } from './use-desk'

const SNOOZES = { 15: '15 minutes', 60: '1 hour', 240: '4 hours', 1440: '1 day' }
const STEPS: Record<string, number> = { ArrowDown: 1, J: 1, ArrowUp: -1, K: -1 }

export function Inbox({ of }: { of?: string }): ReactNode {
  const [isTyping, setTyping] = useState(false)
  const [minutes, setMinutes] = useState(15)
  const { rows, entries, current, isArmed, show, goOn, disarm, counts, settle } = useDesk(isTyping, of)
  const nothing = useStore(({ board }) => nothingNeedsYou(board.agents))
  const list = useRef<HTMLDivElement>(null)
  const box = useRef<HTMLTextAreaElement>(null)
  const shown = entries.length > 0 || isTyping ? current : null
  const moves = shown ? movesOf(shown.entry, minutes) : []
  const own = rows.find(({ key }) => key === shown?.key)

  /** The list, or the view while there is none, is where bare keys work. */
  const rest = (view = document.querySelector<HTMLElement>('.view')): void => (list.current ?? view)?.focus()
  // The element with the keyboard may have gone with its entry.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) rest()
  })

  const take = (move: Move, at = performance.now()): void => {
    if (!counts(at)) return
    if ('show' in move) move.show()
    else if (settle(move.settle, at)) rest()
  }

  const onBoxKey = (event: KeyboardEvent): void => {
    const isSend = event.key === 'Enter' && !event.shiftKey
    if (event.nativeEvent.isComposing || (!isSend && event.key !== 'Escape')) return
    event.preventDefault()
    if (event.repeat) return
    if (!isSend) rest()
    else if (shown && draftOf(draftKey(shown.entry)).trim() && settle(sendReply(shown.entry), event.timeStamp)) rest()
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    const { target, repeat } = event
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return
    if (target.matches(/^[a-z]$/i.test(event.key) ? 'textarea' : 'textarea, select')) return
    const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? (event.key.length > 1 ? event.key : nameOfKey(event))
    const step = STEPS[key ?? '']
    const isOnControl = target.matches('button, a')
    const move = [...moves, ...(shown ? optionMoves(shown.entry) : [])].find((each) =>
      [key, event.key].includes(each.key),
    )
    if (step) {
      const place = rows.findIndex((row) => row === own)
      const ahead = step > 0 ? rows.slice(place + 1) : rows.slice(0, place).reverse()
      show(ahead.find(({ isGone }) => !isGone))
    } else if (event.key === ' ' && !isOnControl) {
      const body = event.currentTarget.querySelector('.inbox-body')
      body?.scrollBy({ top: body.clientHeight * (event.shiftKey ? -0.8 : 0.8) })
    } else if (repeat && key !== 'Tab') {
      // A key that is held down must not settle one entry after another.
    } else if (key === 'Enter' && !isOnControl) {
      if (own?.entry.id !== shown?.entry.id || shown?.isStale) goOn()
    } else if (key === 'R' && box.current) box.current.focus()
    else if (move) take(move, event.timeStamp)
    // Words that were meant for a box must not be taken letter by letter.
    else if (event.key.length === 1 && !isOnControl) disarm()
    else return
    event.preventDefault()
  }

  return (
    <ViewFrame
      title="Inbox"
      onKeyDown={onKeyDown}
      tools={
        shown && (
          <>
            <span className="muted">
              <output aria-label="Entries">{entries.length}</output> to decide
            </span>
            <Hints keys={{ 'J K': 'Move', Space: 'Scroll' }} />
            <label className="muted">
              Snooze for{' '}
              <select value={minutes} onChange={({ target }) => setMinutes(Number(target.value))}>
                {Object.entries(SNOOZES).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </select>
            </label>
          </>
        )
      }
    >
      {shown ? (
        <div className="inbox">
          <div className="inbox-side">
            <div
              ref={list}
              data-first
              className="inbox-list"
              role="listbox"
              aria-label="What needs you"
              aria-activedescendant={`inbox-row-${shown.key}`}
              tabIndex={0}
            >
              {rows.map((row) => (
                <EntryRow key={row.key} row={row} isCurrent={row === own} onClick={() => show(row)} />
              ))}
            </div>
            <Snoozed />
          </div>
          <EntryCard
            key={`${shown.key} ${shown.entry.id}`}
            entry={shown.entry}
            live={own?.isGone ? undefined : own?.entry}
            isStale={shown.isStale}
            isArmed={isArmed}
            moves={moves}
            take={take}
          >
            {takesReply(shown.entry) && (
              <div className="inbox-reply">
                <DraftBox
                  ref={box}
                  draft={draftKey(shown.entry)}
                  aria-label="Reply"
                  aria-keyshortcuts="R"
                  placeholder={shown.entry.reason === 'question' ? 'Answer in your own words' : 'Reply'}
                  onFocus={() => setTyping(true)}
                  // It keeps the keyboard while another window has the focus.
                  onBlur={({ target }) => setTyping(document.activeElement === target)}
                  onKeyDown={onBoxKey}
                />
                <kbd aria-hidden>{isTyping ? 'Enter sends' : 'R'}</kbd>
              </div>
            )}
          </EntryCard>
        </div>
      ) : (
        <Empty
          icon={InboxIcon}
          title={nothing}
          text="What needs a decision comes up here. Esc goes back to the terminals."
        >
          <Snoozed />
        </Empty>
      )}
    </ViewFrame>
  )
}
