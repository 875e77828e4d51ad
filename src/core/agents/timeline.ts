import { join } from 'node:path'
import { oneLine } from '../../shared/text'
import type { TimelineEntry } from '../../shared/timeline'
import { findShelf, readEntry } from '../archive/entry'
import { keptCopy } from '../archive/transcripts'
import type { Fact } from '../attention/facts'
import type { Core } from '../core'
import { checkoutAt, gitList } from '../git/git'
import { gitFolder } from '../git/head'
import { GONE } from '../prompts/ledger'
import { digestOf, visibleText } from '../prompts/text'
import type { Agent } from './agent'
import { readConversation } from './conversation-log'
import { factsIn } from './fact-log'

const MAX_TOOL_TEXT = 300

/** The conversation, and between its steps what Muster did, the commits and the fate of the PR. Oldest first. */
export async function timeline(
  { fleet, home }: Core,
  name: string,
  last: number,
  full: boolean,
): Promise<TimelineEntry[]> {
  const shelf = fleet.find(name) ? undefined : findShelf(home, name)
  const agent = shelf ? fleet.read(shelf.agent) : fleet.get(name)
  if (!shelf) await agent.refresh()
  const transcripts = [...agent.knowledge.transcripts].map((path) =>
    shelf ? keptCopy(shelf, readEntry(shelf), path) : path,
  )
  const [{ entries }, commits] = await Promise.all([
    readConversation(agent.program, transcripts, last),
    commitsOf(agent, last),
  ])
  const facts = factsIn(join(agent.folder, 'facts.jsonl'))
  const reactions = new Set(facts.flatMap((fact) => (fact.kind === 'prompt' && fact.reaction ? fact.digest : [])))
  const hasTranscript = agent.program.readLog !== undefined
  let at: string | null = null
  const spoken = entries
    .map((entry): TimelineEntry => {
      const isSpoken = entry.kind === 'prompt' || entry.kind === 'reply'
      // A result stays with its call, whatever happened while that ran.
      if (entry.kind !== 'result') at = entry.at ?? at
      return {
        at,
        kind: entry.kind,
        text: isSpoken || full ? visibleText(entry.text).trim() : oneLine(entry.text, MAX_TOOL_TEXT),
      }
    })
    .filter(({ kind, text }) => kind !== 'prompt' || !reactions.has(digestOf(text)))
  const observed = facts.flatMap((fact) => {
    const [kind, text] = describe(fact, hasTranscript) ?? []
    return kind && text ? { at: new Date(fact.at).toISOString(), kind, text } : []
  })
  return [...observed, ...spoken, ...commits].sort((a, b) => (a.at ?? '').localeCompare(b.at ?? '')).slice(-last)
}

function describe(fact: Fact, hasTranscript: boolean): [TimelineEntry['kind'], string] | null {
  switch (fact.kind) {
    case 'prompt':
      return fact.reaction ? ['reaction', fact.text] : hasTranscript ? null : ['prompt', fact.text]
    case 'delivery':
      return fact.text === GONE ? ['event', 'A reaction was dropped, since its cause had gone'] : null
    case 'pull':
      return ['pr', `PR #${fact.number} is ${fact.state}`]
    case 'landed':
      return ['pr', `Landed on ${fact.base}`]
    case 'call':
      return (
        fact.reason && ['pr', oneLine(`${fact.reason === 'ready' ? 'Ready to merge' : 'Called you'}: ${fact.text}`)]
      )
    case 'review':
      return fact.verdict === 'skipped' ? null : ['event', oneLine(`Review, ${fact.verdict}: ${fact.text}`)]
    case 'slept':
      return ['event', 'Went to sleep']
    default:
      return null
  }
}

async function commitsOf({ record: { worktree, start } }: Agent, last: number): Promise<TimelineEntry[]> {
  if (!start || !gitFolder(worktree)) return []
  const listing = ['log', '-z', '--first-parent', `-${last}`, '--format=%ct %h %s', `${start.commit}..HEAD`]
  const lines = await gitList(checkoutAt(worktree), listing, { expect: 'any' })
  return lines.reverse().map((line) => {
    const [seconds, text = ''] = line.split(/ (.*)/s)
    // git's times are whole seconds, and the commit comes after the tool call that made it.
    return { at: new Date(Number(seconds) * 1000 + 999).toISOString(), kind: 'commit', text: oneLine(text) }
  })
}
