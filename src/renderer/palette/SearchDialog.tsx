import { Command } from 'cmdk'
import { useEffect, useRef, useState, type ReactNode } from 'react'
import type { Reply } from '../../shared/core-protocol'
import type { Hit } from '../../shared/history'
import { call } from '../bridge'
import { openDialog } from '../state/store'
import { Age } from '../ui/Age'
import { Picker } from '../ui/Picker'

const SHORTEST = 2

export function SearchDialog({ typed: first = '' }: { typed?: string }): ReactNode {
  const [typed, setTyped] = useState(first)
  const text = typed.trim()
  const found = useSearch(text)
  const hits = (text.length >= SHORTEST && found?.value) || []
  const valueOf = (hit: Hit): string => `${found?.text} ${hits.indexOf(hit)}`
  const outcome =
    found?.failure?.message ?? (hits.length > 0 ? found?.notes.join(' ') : 'No conversation has that. Try fewer words.')
  return (
    <Picker
      label="Search all conversations"
      typed={typed}
      onType={setTyped}
      values={hits.map(valueOf)}
      status={
        text.length < SHORTEST
          ? 'Prompts, replies and tool calls, of archived agents too.'
          : found?.text === text
            ? outcome
            : 'Searching…'
      }
    >
      {[...Map.groupBy(hits, ({ agent }) => agent)].map(([agent, own]) => (
        <Command.Group key={agent} heading={own[0]?.archived ? `${agent} · archived` : agent}>
          {own.map(({ at, kind, excerpt: [before, match, after] }, place, all) => (
            <Command.Item
              key={place}
              value={valueOf(all[place] as Hit)}
              onSelect={() => openDialog({ kind: 'log', name: agent, find: { text: match, at } })}
            >
              <span className="cut grow muted">
                {before}
                <mark>{match}</mark>
                {after}
              </span>
              <small>{kind}</small>
              <small>{at && <Age since={at} />}</small>
            </Command.Item>
          ))}
        </Command.Group>
      ))}
    </Picker>
  )
}

/** One search at a time, and then the latest text, so that typing does not pile them up. */
function useSearch(text: string): (Reply<Hit[]> & { text: string }) | null {
  const [found, setFound] = useState<(Reply<Hit[]> & { text: string }) | null>(null)
  const isRunning = useRef(false)
  useEffect(() => {
    if (isRunning.current || text.length < SHORTEST || found?.text === text) return
    isRunning.current = true
    void call('search', { text }).then((reply) => {
      isRunning.current = false
      return setFound({ ...reply, text })
    })
  }, [text, found])
  return found
}
