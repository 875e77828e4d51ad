import type { Tokens } from '../../shared/agent'
import { Ledger } from '../prompts/ledger'
import type { Fact, FactOf } from './facts'

/** What still matters of all the facts about an agent. */
export interface Knowledge {
  /** The latest fact of each kind that still holds. */
  latest: { [Kind in Fact['kind']]?: FactOf<Kind> }
  prompts: Ledger
  /** When it was launched with a prompt whose turn has not been seen to begin. */
  promptedAt: number | null
  /** When this run first reported its state. */
  firstReportAt: number
  /** When the program last went from rest to work. */
  workingSince: number
  firstPrompt: string | null
  everStarted: boolean
  /** Its last run ended in the middle of a turn. */
  cutOff: boolean
  activeAt: number
  notes: string[]
  transcripts: Set<string>
  /** Whether each is in a turn, by its conversation's id. Only where the program's reports leave them out. */
  subagents: Map<string, boolean>
  /** By message id, because transcripts repeat a message's usage. */
  usage: Map<string, Tokens>
  tokens: Tokens | null
}

export function noKnowledge(): Knowledge {
  return {
    latest: {},
    prompts: new Ledger(),
    promptedAt: null,
    firstReportAt: 0,
    workingSince: 0,
    firstPrompt: null,
    everStarted: false,
    cutOff: false,
    activeAt: 0,
    notes: [],
    transcripts: new Set(),
    subagents: new Map(),
    usage: new Map(),
    tokens: null,
  }
}

const SIGNS_OF_LIFE = new Set<Fact['kind']>([
  'started',
  'exited',
  'status',
  'notice',
  'turn',
  'message',
  'usage',
  'said',
])

export function workingSubagents({ subagents }: Knowledge): string[] {
  return [...subagents].flatMap(([id, isWorking]) => (isWorking ? id : []))
}

/** False for a fact that only repeats what is known. Dropping those keeps the time at which each thing began. */
export function isNews({ latest }: Knowledge, fact: Fact): boolean {
  if (fact.kind === 'title' && latest.title?.byUser && !fact.byUser) return false
  if (!['status', 'waiting', 'screen', 'title', 'mode', 'conversation', 'usage', 'draft'].includes(fact.kind))
    return true
  return JSON.stringify({ ...fact, at: 0 }) !== JSON.stringify({ ...latest[fact.kind], at: 0 })
}

export function learn(knowledge: Knowledge, fact: Fact): void {
  const { latest } = knowledge
  const forget = (...kinds: Fact['kind'][]): void => kinds.forEach((kind) => delete latest[kind])
  switch (fact.kind) {
    case 'launching':
      forget('started', 'exited', 'slept', 'setup', 'status', 'waiting', 'screen', 'draft', 'resuming')
      knowledge.cutOff = false
      for (const id of knowledge.subagents.keys()) knowledge.subagents.set(id, false)
      knowledge.promptedAt = fact.prompted ? fact.at : null
      break
    case 'started':
      knowledge.everStarted = true
      break
    case 'status':
      forget('screen')
      if (!latest.status) knowledge.firstReportAt = fact.at
      if (fact.state === 'working' && latest.status?.state !== 'working' && latest.status?.state !== 'blocked')
        knowledge.workingSince = fact.at
      if (fact.state === 'working' || fact.state === 'done' || fact.state === 'error') knowledge.promptedAt = null
      break
    case 'turn':
      if (fact.phase !== 'started') break
      knowledge.firstPrompt ??= fact.text || null
      if (!latest.status && fact.at >= (knowledge.promptedAt ?? 0)) knowledge.promptedAt = null
      break
    case 'conversation':
      if (fact.id !== latest.conversation?.id) {
        forget('title', 'message', 'reply', 'turn')
        knowledge.firstPrompt = null
      }
      knowledge.transcripts.add(fact.transcript)
      break
    case 'slept':
      knowledge.cutOff ||=
        latest.status?.state === 'working' ||
        workingSubagents(knowledge).length > 0 ||
        (latest.status?.state === 'blocked' &&
          latest.status.dialog !== 'login' &&
          knowledge.workingSince >= knowledge.firstReportAt)
      break
    case 'said':
      fact = { ...latest.said, ...fact }
      break
    case 'note':
      knowledge.notes.push(fact.text)
      break
    case 'subagent':
      knowledge.subagents.set(fact.id, fact.working ?? knowledge.subagents.get(fact.id) ?? false)
      break
    case 'usage':
      count(knowledge, fact)
      break
    default:
  }
  knowledge.prompts.learn(fact)
  Object.assign(latest, { [fact.kind]: fact })
  if (SIGNS_OF_LIFE.has(fact.kind)) knowledge.activeAt = Math.max(knowledge.activeAt, fact.at)
}

function count(knowledge: Knowledge, { id, tokens }: FactOf<'usage'>): void {
  const earlier = knowledge.usage.get(id)
  const total = (part: keyof Tokens): number => (knowledge.tokens?.[part] ?? 0) - (earlier?.[part] ?? 0) + tokens[part]
  knowledge.tokens = {
    input: total('input'),
    output: total('output'),
    cacheRead: total('cacheRead'),
    cacheWrite: total('cacheWrite'),
  }
  knowledge.usage.set(id, tokens)
}
