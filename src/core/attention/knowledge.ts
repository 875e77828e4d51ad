import { Spending, type Share } from '../cost/spending'
import { OpenRequests } from '../inbox/open-requests'
import { Progress } from '../loops/progress'
import { GONE, Ledger } from '../prompts/ledger'
import type { Fact, FactOf } from './facts'

/** What still matters of all the facts about an agent. */
export interface Knowledge {
  /** The latest fact of each kind that still holds. */
  latest: { [Kind in Fact['kind']]?: FactOf<Kind> }
  prompts: Ledger
  requests: OpenRequests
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
  /** By id, oldest first. */
  subagents: Map<string, FactOf<'subagent'>>
  spending: Spending
  /** When it first used a model that has no list price. */
  unpricedSince: number
  /** The model's replies to the latest prompt, and whether the last of them calls for another. */
  roundTrips: number
  goesOn: boolean
  /** When each subagent last replied, and under the empty name the agent itself. */
  repliedAt: Map<string, number>
  /** The time of the latest reply after which the same one of those replied again. */
  wentOnAt: number
  landings: FactOf<'landed'>[]
  /** The latest, oldest first. `to` is null while one goes on. */
  turns: { from: number; to: number | null }[]
  /** By the PR's id. */
  pulls: Map<string, FactOf<'pull'>>
  /** The tasks that need the user, by id. */
  tasks: Map<string, FactOf<'task'>>
  progress: Progress
  /** Since when it has waited for each agent's work to land. */
  awaited: Map<string, number>
  alerts: Map<FactOf<'alert'>['reason'], FactOf<'alert'>>
  /** How often it has begun another conversation. */
  clearings: number
  /** The causes that have fired. */
  handled: Set<string>
  /** How many prompts Muster has written for it. */
  reactions: number
  /** The automatic prompts since the user's last, the spend before the first of them, and the one that it is on. */
  sinceUser: { rounds: Set<string>; before: Share[] | null; reaction: FactOf<'prompt'>['reaction'] }
}

const KEPT_TURNS = 50

function afterUserPrompt(): Knowledge['sinceUser'] {
  return { rounds: new Set(), before: null, reaction: undefined }
}

export function noKnowledge(): Knowledge {
  const spending = new Spending()
  return {
    latest: {},
    prompts: new Ledger(),
    requests: new OpenRequests(),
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
    spending,
    unpricedSince: 0,
    roundTrips: 0,
    goesOn: false,
    repliedAt: new Map(),
    wentOnAt: 0,
    landings: [],
    turns: [],
    pulls: new Map(),
    tasks: new Map(),
    progress: new Progress(spending),
    awaited: new Map(),
    alerts: new Map(),
    clearings: 0,
    handled: new Set(),
    reactions: 0,
    sinceUser: afterUserPrompt(),
  }
}

const REPEATED = new Set<Fact['kind']>([
  'status',
  'waiting',
  'screen',
  'title',
  'mode',
  'conversation',
  'usage',
  'draft',
  'limit',
  'spent',
  'quota',
  'todos',
])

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

/** Only those that the program's reports leave out. */
export function workingSubagents({ subagents }: Knowledge): string[] {
  return [...subagents].flatMap(([id, { working, isReported }]) => (working && !isReported ? id : []))
}

/** False for a fact that only repeats what is known. Dropping those keeps the time at which each thing began. */
export function isNews({ latest }: Knowledge, fact: Fact): boolean {
  if (fact.kind === 'title' && latest.title?.byUser && !fact.byUser) return false
  if (!REPEATED.has(fact.kind)) return true
  return JSON.stringify({ ...fact, at: 0 }) !== JSON.stringify({ ...latest[fact.kind], at: 0 })
}

export function learn(knowledge: Knowledge, fact: Fact): void {
  const { latest } = knowledge
  const forget = (...kinds: Fact['kind'][]): void => kinds.forEach((kind) => delete latest[kind])
  knowledge.requests.learn(fact, latest)
  switch (fact.kind) {
    case 'launching':
      forget('started', 'exited', 'slept', 'setup', 'status', 'waiting', 'screen', 'draft', 'resuming', 'queued')
      knowledge.cutOff = false
      for (const subagent of knowledge.subagents.values()) subagent.working = false
      knowledge.promptedAt = fact.prompted ? fact.at : null
      break
    case 'clock':
      moveBack(knowledge, fact.backMs)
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
        if (latest.conversation) knowledge.clearings++
      }
      knowledge.transcripts.add(fact.transcript)
      break
    case 'slept':
      forget('queued')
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
      knowledge.subagents.set(fact.id, { ...knowledge.subagents.get(fact.id), ...fact })
      break
    default:
  }
  learnUse(knowledge, fact)
  learnTurns(knowledge, fact)
  learnFollowUp(knowledge, fact)
  knowledge.prompts.learn(fact)
  Object.assign(latest, { [fact.kind]: fact })
  if (SIGNS_OF_LIFE.has(fact.kind)) knowledge.activeAt = Math.max(knowledge.activeAt, fact.at)
}

// Processes read one clock, so only a clock that was set back puts a fact this far ahead.
const AHEAD_MS = 1000

/** Stamped on this machine. A transcript may hold any time at all. */
const OWN = ['started', 'exited', 'slept', 'status', 'screen', 'draft', 'prompt', 'delivery', 'seen', 'notice'] as const
/** Their times are compared with the clock, or with each other. */
const COMPARED = [...OWN, 'setup', 'resuming', 'waiting', 'turn', 'warning', 'call'] as const

/** Says so when the clock is behind what is known. Left at that, all news would seem older than the user's last look. */
export function noticeClock({ latest }: Knowledge, now: number): Fact[] {
  const backMs = Math.max(...OWN.map((kind) => latest[kind]?.at ?? 0)) - now
  return backMs > AHEAD_MS ? [{ kind: 'clock', at: now, backMs }] : []
}

/** Moves the past back with the clock, and keeps its order. */
function moveBack(knowledge: Knowledge, ms: number): void {
  const { latest, alerts, prompts } = knowledge
  const moved = <Dated extends { at: number }>(dated: Dated): Dated => ({ ...dated, at: dated.at - ms })
  for (const kind of COMPARED) if (latest[kind]) Object.assign(latest, { [kind]: moved(latest[kind]) })
  if (latest.slept?.finished) latest.slept.finished = moved(latest.slept.finished)
  for (const [reason, alert] of alerts) alerts.set(reason, moved(alert))
  for (const time of ['promptedAt', 'firstReportAt', 'workingSince', 'activeAt'] as const)
    if (knowledge[time]) knowledge[time] -= ms
  prompts.moveBack(ms)
}

function learnTurns({ turns }: Knowledge, fact: Fact): void {
  if (fact.kind !== 'status' && fact.kind !== 'slept' && fact.kind !== 'exited') return
  const state = fact.kind === 'status' && fact.state
  const last = turns.at(-1)
  if (state === 'working' && last?.to !== null && turns.push({ from: fact.at, to: null }) > KEPT_TURNS) turns.shift()
  if (state !== 'working' && state !== 'blocked' && last?.to === null) last.to = fact.at
}

function learnFollowUp(knowledge: Knowledge, fact: Fact): void {
  const { handled, latest, prompts, sinceUser } = knowledge
  switch (fact.kind) {
    case 'prompt': {
      const { id, from, reaction } = fact
      if (prompts.get(id)) break
      for (const cause of reaction?.causes ?? []) handled.add(cause)
      if (reaction) knowledge.reactions++
      if (!from) knowledge.sinceUser = afterUserPrompt()
      else if (reaction && !reaction.isFree) {
        sinceUser.rounds.add(id)
        sinceUser.before ??= knowledge.spending.shares
      }
      knowledge.sinceUser.reaction = reaction
      break
    }
    case 'received':
      // The user has typed it in the terminal.
      if (!prompts.hasDigest(fact.digest)) knowledge.sinceUser = afterUserPrompt()
      break
    case 'delivery':
      if (fact.stage !== 'withdrawn' || !prompts.get(fact.id)?.reaction) break
      sinceUser.rounds.delete(fact.id)
      sinceUser.reaction = undefined
      if (fact.text === GONE) for (const cause of prompts.get(fact.id)?.reaction?.causes ?? []) handled.delete(cause)
      break
    case 'handled':
      for (const cause of fact.causes) handled.add(cause)
      break
    case 'call':
      // One that is taken back before the user has seen it may come again.
      if (fact.reason) handled.add(fact.cause)
      else if ((latest.seen?.at ?? 0) < (latest.call?.at ?? 0)) handled.delete(fact.cause)
      break
    case 'task':
      if (fact.text === null) knowledge.tasks.delete(fact.id)
      else knowledge.tasks.set(fact.id, fact)
      break
    case 'alert':
      if (fact.text === null) knowledge.alerts.delete(fact.reason)
      else knowledge.alerts.set(fact.reason, fact)
      break
    case 'awaits':
      knowledge.awaited.set(fact.agent, fact.at)
      break
    case 'pull':
      knowledge.pulls.set(fact.id, fact)
      break
    default:
  }
}

function learnUse(knowledge: Knowledge, fact: Fact): void {
  const { spending, latest } = knowledge
  if (fact.kind === 'received' || fact.kind === 'recount') knowledge.roundTrips = 0
  if (fact.kind === 'warning') knowledge.handled.add(fact.cause)
  if (fact.kind === 'limit') delete latest[fact.over ? 'warning' : 'braked']
  if (fact.kind === 'usage' && fact.usd === undefined) knowledge.unpricedSince ||= fact.at
  if (fact.kind === 'landed') knowledge.landings.push(fact)
  if (fact.kind === 'usage' && !spending.has(fact.id)) {
    knowledge.wentOnAt = Math.max(knowledge.wentOnAt, knowledge.repliedAt.get(fact.subagent ?? '') ?? 0)
    knowledge.repliedAt.set(fact.subagent ?? '', fact.at)
  }
  if (fact.kind === 'usage' && !fact.subagent) {
    if (!spending.has(fact.id)) knowledge.roundTrips++
    knowledge.goesOn = fact.goesOn === true
  }
  spending.learn(fact)
  knowledge.progress.learn(fact)
}
