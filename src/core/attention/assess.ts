import { ATTENTION_REASONS, type AgentState, type Attention, type AttentionReason } from '../../shared/agent'
import type { TerminalInfo } from '../../shared/host-protocol'
import { oneLine } from '../../shared/text'
import type { Knowledge } from './knowledge'

// Programs report within a second or two. One that does not is showing something that has no report, such as a login.
const SILENT_AFTER_MS = 15_000
// A plain command counts as working while it keeps printing: for this long, with no pause of the second length.
const SUSTAINED_OUTPUT_MS = 1000
const OUTPUT_PAUSE_MS = 3000

export interface Evidence {
  knowledge: Knowledge
  /** Whether this program is expected to report its state. */
  reportsState: boolean
  output: TerminalInfo['output']
}

export interface Assessment {
  state: AgentState
  attention: Attention[]
  step: string | null
  /** When the clock alone will change the result. */
  changesAt: number | null
}

interface Cause {
  reason: AttentionReason
  text: string
  at: number
}

interface Reading {
  state: AgentState
  step?: string
  changesAt?: number
  /** Needs the user until it is dealt with. */
  obstacle?: Cause
  /** Needs the user until they have looked. */
  news?: Cause
}

/** The one place where facts and the clock become state and attention. */
export function assess(evidence: Evidence, now: number): Assessment {
  const { notice, seen } = evidence.knowledge.latest
  const { state, step, changesAt, obstacle, news } = read(evidence, now)
  const unseen = [news, notice && { ...notice, reason: 'message' as const }].filter(
    (cause) => cause && cause.at > (seen?.at ?? 0),
  )
  const attention = [obstacle, ...unseen]
    .filter((cause) => cause !== undefined)
    .sort((a, b) => ATTENTION_REASONS.indexOf(a.reason) - ATTENTION_REASONS.indexOf(b.reason))
    .map(({ reason, text, at }) => ({ reason, detail: oneLine(text), since: new Date(at).toISOString() }))
  return { state, attention, step: step ? oneLine(step) : null, changesAt: changesAt ?? null }
}

function read(evidence: Evidence, now: number): Reading {
  const { slept, exited, started, setup } = evidence.knowledge.latest
  if (slept) return { state: 'asleep' }
  if (exited) {
    const { exit, lastLine, at } = exited
    const how = `${setup?.running ? 'set-up ' : ''}${exit.signal ? `ended by signal ${exit.signal}` : `exited with status ${exit.code}`}`
    const text = lastLine ? `${how}: ${lastLine}` : how
    // A program with a prompt ends cleanly only when the user quits it.
    if (exit.code === 0 && evidence.reportsState) return { state: 'exited' }
    return { state: 'exited', news: { reason: exit.code === 0 ? 'finished' : 'failed', text, at } }
  }
  if (!started) return { state: 'starting', step: 'Preparing its worktree' }
  if (setup?.running) return { state: 'starting', step: 'Running the set-up command' }
  const startedAt = setup?.at ?? started.at
  return (
    readDialog(evidence.knowledge) ??
    readTurn(evidence.knowledge, startedAt, now) ??
    readSilence(evidence, startedAt, now)
  )
}

function readDialog({ latest: { status, waiting } }: Knowledge): Reading | null {
  if (status?.state === 'blocked')
    return { state: 'blocked', obstacle: { ...status, reason: status.dialog ?? 'dialog' } }
  // The state file trails the reports, so beside them it is believed only about menus, which they leave out.
  if (!waiting?.dialog || (status && (waiting.dialog !== 'dialog' || waiting.at < status.at))) return null
  return { state: 'blocked', obstacle: { reason: waiting.dialog, text: '', at: waiting.at } }
}

const STATUS_OF_TURN = { started: 'working', finished: 'done', interrupted: 'idle', failed: 'error' } as const

/** By the program's reports or, where it makes none, by this run's part of its transcript. */
function readTurn({ latest, promptedAt }: Knowledge, startedAt: number, now: number): Reading | null {
  const { turn, reply, message } = latest
  const recorded =
    turn && turn.at >= startedAt
      ? { state: STATUS_OF_TURN[turn.phase], text: turn.phase === 'failed' ? turn.text : '', at: turn.at }
      : null
  const status = latest.status ?? recorded
  if (!status) return null
  const { state, text, at } = status
  if (state === 'working') return { state, step: text }
  if (state === 'clear') return { state: 'unknown' }
  // A program reports that it is ready just before it takes up the prompt on its command line.
  const changesAt = at + SILENT_AFTER_MS
  if (promptedAt !== null && now < changesAt) return { state: 'starting', changesAt }
  if (state === 'done')
    return { state: 'idle', news: { reason: 'finished', text: (reply ?? message)?.text ?? text, at } }
  if (state === 'error') return { state: 'idle', news: { reason: 'failed', text, at } }
  return { state: 'idle' }
}

function readSilence({ reportsState, output }: Evidence, startedAt: number, now: number): Reading {
  if (reportsState) {
    const at = startedAt + SILENT_AFTER_MS
    if (now < at) return { state: 'starting', changesAt: at }
    return {
      state: 'unknown',
      news: { reason: 'silent', text: 'it has not reported that it is ready, and may be waiting for you', at },
    }
  }
  const printing = output && output.to - output.from >= SUSTAINED_OUTPUT_MS && now < output.to + OUTPUT_PAUSE_MS
  return printing ? { state: 'working', changesAt: output.to + OUTPUT_PAUSE_MS } : { state: 'unknown' }
}
