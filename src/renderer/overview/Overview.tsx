import './overview.css'
import { Gauge, SearchX } from 'lucide-react'
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { create } from 'zustand'
import { AGENT_STATES, type AgentView } from '../../shared/agent'
import { perform } from '../actions'
import { namesOf } from '../agents/describe'
import { useMeasuring } from '../foresight/Vitals'
import { shortcutOf } from '../shortcuts'
import { clearMarks } from '../sidebar/marks'
import { store, useStore } from '../state/store'
import { Button } from '../ui/Button'
import { Empty } from '../ui/Empty'
import { Hints } from '../ui/Hints'
import { useQuery } from '../ui/use-query'
import { ViewFrame } from '../ui/ViewFrame'
import { Card } from './Card'
import { onKey } from './keys'
import { SinceYouLeft } from './SinceYouLeft'

const SIZES_EVERY_MS = 5000
const COUNTED_FIRST = 12
const NEEDS_YOU = 'needs you'

const HINTS = { '← →': 'Move', Enter: 'Open', Space: 'Mark', A: 'Mark all', D: 'Changes', L: 'Timeline', '/': 'Filter' }

const FACETS = {
  project: ({ project }: AgentView): string => project ?? 'no project',
  state: ({ attention, state }: AgentView): string => (attention.length > 0 ? NEEDS_YOU : state),
  role: ({ role, duty }: AgentView): string => role ?? duty ?? 'no role',
}
type Facet = keyof typeof FACETS
const FACET_NAMES = Object.keys(FACETS) as Facet[]
const STATE_ORDER: string[] = [NEEDS_YOU, ...AGENT_STATES]

interface Filters {
  words: string
  only: Partial<Record<Facet, string>>
  grouping: Facet
}
const NO_FILTERS = { words: '', only: {} }
const useFilters = create<Filters>(() => ({ ...NO_FILTERS, grouping: 'project' }))

// They outlast a review that was opened from a card. At the next visit they would hide agents unnoticed.
store.subscribe(({ view }, before) => {
  if (before.view && !view) useFilters.setState(NO_FILTERS)
})

export function Overview(): ReactNode {
  const live = useStore((state) => state.board.agents)
  const { words, only, grouping } = useFilters()
  // While the pointer is over the cards, they stay where these agents would be.
  const [pinned, setPinned] = useState<AgentView[] | null>(null)
  const sizes = useSizes()
  useMeasuring()

  const now = new Map(live.map((agent) => [agent.name, agent]))
  const shown = (pinned ?? live).filter(
    (agent) =>
      FACET_NAMES.every((facet) => !only[facet] || FACETS[facet](agent) === only[facet]) && mentions(agent, words),
  )
  const groups = [...Map.groupBy(shown, FACETS[grouping])]
  if (grouping === 'state') groups.sort(([a], [b]) => STATE_ORDER.indexOf(a) - STATE_ORDER.indexOf(b))

  const subject = useStore((state) => state.subject)
  const hasSubject = shown.some(({ name }) => name === subject && now.has(name))
  useLayoutEffect(() => {
    if (subject && !hasSubject) store.setState({ subject: null })
    // A card that changes its group is drawn anew. If it has gone, no other takes the keys that were meant for it.
    if (document.activeElement === document.body)
      document.querySelector<HTMLElement>(hasSubject ? '.card [aria-current="true"]' : '.view')?.focus()
  })

  const tools = live.length > 0 && (
    <>
      <input
        type="search"
        aria-label="Filter"
        placeholder="Filter"
        value={words}
        onChange={({ target }) => useFilters.setState({ words: target.value })}
      />
      {FACET_NAMES.map((facet) => (
        <select
          key={facet}
          aria-label={`Only one ${facet}`}
          value={only[facet] ?? ''}
          onChange={({ target }) => useFilters.setState({ only: { ...only, [facet]: target.value } })}
        >
          <option value="">Any {facet}</option>
          {[...new Set([...live.map(FACETS[facet]), only[facet] || []].flat())].sort().map((value) => (
            <option key={value}>{value}</option>
          ))}
        </select>
      ))}
      <select
        aria-label="Group by"
        value={grouping}
        onChange={({ target }) => useFilters.setState({ grouping: target.value as Facet })}
      >
        {FACET_NAMES.map((facet) => (
          <option key={facet} value={facet}>
            By {facet}
          </option>
        ))}
      </select>
    </>
  )
  return (
    <ViewFrame title="Overview" tools={tools} onKeyDown={(event) => onKey(event, namesOf(shown))}>
      <div
        className="overview"
        onPointerEnter={() => setPinned(live)}
        onPointerLeave={() => setPinned(null)}
        onKeyDown={() => setPinned(null)}
      >
        <SinceYouLeft />
        {groups.map(([title, agents], group) => (
          <section key={title} aria-label={title}>
            <h3>
              {title} <span className="faint">{agents.length}</span>
            </h3>
            <ul className="cards">
              {agents
                .flatMap(({ name }) => now.get(name) ?? [])
                .map((agent, place) => (
                  <Card
                    key={agent.name}
                    agent={agent}
                    size={sizes.get(agent.name)}
                    isFirst={hasSubject ? agent.name === subject : group + place === 0}
                  />
                ))}
            </ul>
          </section>
        ))}
        {live.length === 0 && (
          <Empty icon={Gauge} title="No agents yet" text="Each gets a card here, with what it is doing.">
            <Button look="primary" data-first onClick={() => perform('newAgent')}>
              New agent…
            </Button>
            <kbd>{shortcutOf('newAgent')}</kbd>
          </Empty>
        )}
        {live.length > 0 && shown.length === 0 && (
          <Empty icon={SearchX} title="No agent fits" text="Change the filters above." />
        )}
      </div>
      {live.length > 0 && <Footer />}
    </ViewFrame>
  )
}

function Footer(): ReactNode {
  const marked = useStore((state) => state.marked.length)
  return (
    <footer className="overview-footer">
      {marked > 0 ? (
        <>
          <b>{marked} marked</b>
          <Button onClick={() => perform('tell')}>Prompt…</Button>
          <Button onClick={() => perform('sleep')}>Sleep</Button>
          <Button onClick={() => perform('kill')}>Kill</Button>
          <Button onClick={clearMarks}>Clear</Button>
        </>
      ) : (
        <Hints keys={HINTS} />
      )}
    </footer>
  )
}

function mentions({ name, summary, branch, issue, pr }: AgentView, words: string): boolean {
  const text = [name, summary, branch, issue, pr && `#${pr.number}`].join(' ').toLowerCase()
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word))
}

/** The first count runs git for every agent, so the top cards get theirs ahead of the rest. */
function useSizes(): Map<string, string> {
  const [round, setRound] = useState(0)
  const agents = round === 0 ? namesOf(store.getState().board.agents.slice(0, COUNTED_FIRST)) : undefined
  const reply = useQuery('changes', { agents }, round)
  const isWhole = useRef(false)
  useEffect(() => {
    if (!reply) return undefined
    const timer = setTimeout(() => setRound((last) => last + 1), isWhole.current ? SIZES_EVERY_MS : 0)
    isWhole.current = true
    return () => clearTimeout(timer)
  }, [reply])
  return new Map(
    reply?.value?.map(({ agent, files, additions, deletions }) => [
      agent,
      files > 0 ? `+${additions} −${deletions}` : 'No changes',
    ]),
  )
}
