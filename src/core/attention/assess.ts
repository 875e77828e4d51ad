import {
  ATTENTION_REASONS,
  attentionKey,
  type AgentState,
  type AgentView,
  type Attention,
  type AttentionReason,
} from '../../shared/agent'
import type { TerminalInfo } from '../../shared/host-protocol'
import { oneLine } from '../../shared/text'
import { limitOf } from '../capacity/usage-limit'
import type { Loop } from '../loops/progress'
import { workingSubagents, type Knowledge } from './knowledge'

// Programs report within a second or two. One that does not is showing something that has no report, such as a login.
const SILENT_AFTER_MS = 15_000
// A plain command counts as working while it keeps printing: for this long, with no pause of the second length.
const SUSTAINED_OUTPUT_MS = 1000
const OUTPUT_PAUSE_MS = 3000
// A prompt that a hook of the user's blocks is received, but begins no turn.
const QUIET_AFTER_TURN_MS = 6000
const TURN_BEGINS_WITHIN_MS = 5000
// A draft counts as left behind after this long without a key, and sooner when a prompt waits behind it.
const DRAFT_LEFT_MS = 60_000
const DRAFT_IN_THE_WAY_MS = 5000
// A plain command's first prompt waits for its first output, or this long.
const PLAIN_READY_MS = 2000
// A dialog is drawn up to a second after its report.
const DRAWN_WITHIN_MS = 1500

export const FIRST_PROMPT = 'first'

export interface Evidence {
  knowledge: Knowledge
  /** Whether this program is expected to report its state. */
  reportsState: boolean
  /** Whether its screen, and not its report, says what a dialog asks. */
  readsScreen: boolean
  missesTurnEnds?: boolean
  output: TerminalInfo['output']
  staleAfterMs: number
  /** When the computer last woke. Time asleep is no sign of anything. */
  wokeAt: number
  /** The step after its turn is Muster's, which calls the user when there is something to decide. */
  isFollowedUp: boolean
  loop: Loop | null
}

export interface Assessment {
  state: AgentState
  attention: Attention[]
  snoozed: AgentView['snoozed']
  step: string | null
  /** Whether a prompt could be typed, if the input box is free. */
  readiness: 'ready' | 'in-turn' | 'no'
  /** A prompt has been accepted that has yet to begin its turn. */
  owesTurn: boolean
  /** When the clock alone will change the result. */
  changesAt: number | null
}

interface Cause {
  reason: AttentionReason
  text: string
  at: number
  /** It counts only once `at` has come. */
  due?: true
  task?: string
}

interface Reading {
  state: AgentState
  step?: string
  readiness?: Assessment['readiness']
  changesAt?: number
  /** Needs the user until it is dealt with. */
  obstacle?: Cause
  /** Needs the user until they have looked. */
  news?: Cause
}

/** The one place where facts and the clock become state and attention. */
export function assess(evidence: Evidence, now: number): Assessment {
  const { loop } = evidence
  const { latest, prompts, alerts } = evidence.knowledge
  const { state, step, readiness = 'no', changesAt, obstacle, news } = read(evidence, now)
  const turnBeginsBy = readiness === 'ready' && prompts.typedAt !== null ? prompts.typedAt + TURN_BEGINS_WITHIN_MS : 0
  const isHolding = prompts.inStage('held').length > 0
  const owesTurn = isHolding || prompts.inStage('typing').length > 0 || now < turnBeginsBy
  const doubt = prompts.inStage('unconfirmed', 'failed').at(-1)
  const untilSeen: (Cause | undefined)[] = [
    // With another prompt on its way, the next step is not the user's.
    news?.reason === 'finished' && state !== 'exited' && (owesTurn || evidence.isFollowedUp || latest.braked)
      ? undefined
      : news,
    loop && (state === 'working' || (state === 'idle' && !loop.inTurnOnly))
      ? { ...loop, reason: 'looping' }
      : undefined,
    ...[...alerts.values()].map(({ reason, text, at }) => ({ reason, text: text ?? '', at })),
    latest.warning && { ...latest.warning, reason: 'budget' },
    latest.notice && { ...latest.notice, reason: 'message' },
    latest.call?.reason ? { ...latest.call, reason: latest.call.reason } : undefined,
    doubt && { reason: 'unconfirmed', text: `${doubt.reason}: ${doubt.text}`, at: doubt.stageAt },
  ]
  const causes = [
    obstacle,
    latest.limit?.asks ? { ...latest.limit, reason: 'over-budget' as const } : undefined,
    ...[...evidence.knowledge.tasks.values()].map(({ id, text, at }): Cause => ({
      reason: 'task',
      text: text ?? '',
      at,
      task: id,
    })),
    readiness === 'ready' ? leftDraft(evidence.knowledge, isHolding) : undefined,
    ...untilSeen.filter((cause) => cause && cause.at > (latest.seen?.at ?? 0)),
  ].filter((cause) => cause !== undefined)
  const attention = causes
    .filter(({ at, due }) => !due || at <= now)
    .sort((a, b) => ATTENTION_REASONS.indexOf(a.reason) - ATTENTION_REASONS.indexOf(b.reason))
    .map(({ reason, text, at, task }) => ({
      reason,
      detail: oneLine(text),
      since: new Date(at).toISOString(),
      ...(task && { task }),
    }))
  // Anything new ends a snooze.
  const { until = 0, keys = [] } = latest.snoozed ?? {}
  const isSnoozed = now < until && attention.length > 0 && attention.every((each) => keys.includes(attentionKey(each)))
  const coming = [changesAt ?? 0, turnBeginsBy, isSnoozed ? until : 0, ...causes.map(({ at }) => at)].filter(
    (at) => at > now,
  )
  return {
    state,
    attention: isSnoozed ? [] : attention,
    snoozed: isSnoozed ? { until: new Date(until).toISOString(), attention } : null,
    step: step ? oneLine(step) : null,
    readiness: now < turnBeginsBy ? 'no' : readiness,
    owesTurn,
    changesAt: coming.length > 0 ? Math.min(...coming) : null,
  }
}

function leftDraft({ latest: { draft } }: Knowledge, isHolding: boolean): Cause | undefined {
  if (!draft?.present || (!draft.text && !isHolding)) return undefined
  const what = draft.text ? `a draft is in its input box: ${draft.text}` : 'its input box is not free'
  const at = draft.at + (isHolding ? DRAFT_IN_THE_WAY_MS : DRAFT_LEFT_MS)
  return { reason: 'unsent', text: isHolding ? `a prompt waits, since ${what}` : what, at, due: true }
}

function read(evidence: Evidence, now: number): Reading {
  const { slept, exited, started, setup, queued } = evidence.knowledge.latest
  if (queued) return { state: 'queued', step: queued.reason && `Waits, since ${queued.reason}` }
  if (slept) return { state: 'asleep', news: slept.finished && { ...slept.finished, reason: 'finished' } }
  if (exited) {
    const { exit, lastLine, at } = exited
    const how = `${setup?.running ? 'set-up ' : ''}${exit.signal ? `ended by signal ${exit.signal}` : `exited with status ${exit.code}`}`
    // A program that is killed leaves only its usual footer.
    const isFooter = exit.signal !== null && evidence.knowledge.latest.status !== undefined
    const text = lastLine && !isFooter ? `${how}: ${lastLine}` : how
    // A program with a prompt ends cleanly only when the user quits it.
    if (exit.code === 0 && evidence.reportsState) return { state: 'exited' }
    const step = setup?.running ? 'Its set-up command failed' : undefined
    return { state: 'exited', step, news: { reason: exit.code === 0 ? 'finished' : 'failed', text, at } }
  }
  if (!started) return { state: 'starting', step: 'Preparing its worktree' }
  if (setup?.running) return { state: 'starting', step: 'Running the set-up command' }
  const startedAt = setup?.at ?? started.at
  return readDialog(evidence, now) ?? readTurn(evidence, startedAt, now) ?? readSilence(evidence, startedAt, now)
}

function readDialog({ knowledge, readsScreen }: Evidence, now: number): Reading | null {
  const { status, waiting, screen } = knowledge.latest
  const blocked = ({
    dialog,
    text = '',
    at,
  }: {
    dialog?: AttentionReason | null
    text?: string
    at: number
  }): Reading => ({
    state: 'blocked',
    obstacle: { reason: dialog ?? 'dialog', text, at },
  })
  if (status?.state === 'blocked') {
    if (screen?.dialog)
      return blocked({ ...screen, dialog: screen.dialog === 'dialog' ? status.dialog : screen.dialog })
    // So that the user is called once, and told what is asked.
    const changesAt = Math.max(status.at, screen?.at ?? 0) + DRAWN_WITHIN_MS
    return readsScreen && now < changesAt ? { state: 'working', changesAt } : blocked(status)
  }
  // The state file and the screen trail the reports, so beside them they are believed only about what those leave out.
  const unreported = [waiting, screen].find(
    (sign) => sign?.dialog && (!status || (['dialog', 'login'].includes(sign.dialog) && sign.at >= status.at)),
  )
  return unreported ? blocked(unreported) : null
}

const STATUS_OF_TURN = { started: 'working', finished: 'done', interrupted: 'idle', failed: 'error' } as const

/** By the program's reports or, where it makes none, by this run's part of its transcript. */
function readTurn(evidence: Evidence, startedAt: number, now: number): Reading | null {
  const { knowledge, staleAfterMs, wokeAt, output, missesTurnEnds } = evidence
  const { latest, promptedAt, activeAt } = knowledge
  const { turn, reply, message } = latest
  const recorded =
    turn && turn.at >= startedAt
      ? { state: STATUS_OF_TURN[turn.phase], text: turn.phase === 'failed' ? turn.text : '', at: turn.at }
      : null
  const isOver = recorded && recorded.state !== 'working'
  const quietAt =
    missesTurnEnds && isOver && latest.status?.state === 'working'
      ? Math.max(latest.status.at, recorded.at, output?.to ?? 0) + QUIET_AFTER_TURN_MS
      : undefined
  const hasEnded = isOver && (latest.status?.state === 'at-rest' || now >= (quietAt ?? Infinity))
  const status = hasEnded ? recorded : (latest.status ?? recorded)
  if (!status || status.state === 'loading') return null
  const { state, text, at } = status
  const isDelegating = state !== 'working' && state !== 'clear' && workingSubagents(knowledge).length > 0
  if (state === 'working' || isDelegating) {
    // Output is no sign of life, since a spinner turns whatever happens.
    const stale = {
      text: `no sign of life for ${staleAfterMs / 1000} s${text && ` (${text})`}`,
      at: Math.max(activeAt, wokeAt) + staleAfterMs,
    }
    const working = { state: 'working', news: { ...stale, reason: 'stale', due: true } } as const
    if (isDelegating) return { ...working, step: 'Waiting for a subagent', readiness: 'ready' }
    return { ...working, step: text, readiness: 'in-turn', changesAt: quietAt }
  }
  if (state === 'clear') return { state: 'unknown' }
  // A program reports that it is ready just before it takes up the prompt on its command line.
  const changesAt = at + SILENT_AFTER_MS
  if ((promptedAt !== null || latest.resuming?.done === false) && now < changesAt)
    return { state: 'starting', changesAt }
  const idle = { state: 'idle', readiness: 'ready' } as const
  if (state === 'done') return { ...idle, news: { reason: 'finished', text: (reply ?? message)?.text ?? text, at } }
  if (state !== 'error') return idle
  // The fleet has one notice for that.
  if (limitOf({ knowledge })) return { ...idle, step: 'Waits for the end of the usage limit' }
  return { ...idle, news: { reason: 'failed', text: text || (recorded?.text ?? ''), at } }
}

function readSilence({ reportsState, output, knowledge }: Evidence, startedAt: number, now: number): Reading {
  if (reportsState) {
    // The time that the user took over a start-up dialog does not count.
    const { waiting, screen } = knowledge.latest
    const at = Math.max(startedAt, waiting?.at ?? 0, screen?.at ?? 0) + SILENT_AFTER_MS
    if (now < at) return { state: 'starting', changesAt: at }
    return {
      state: 'unknown',
      news: { reason: 'silent', text: 'it has not reported that it is ready, and may be waiting for you', at },
    }
  }
  const printing =
    output && output.to - output.from >= SUSTAINED_OUTPUT_MS && Math.abs(now - output.to) < OUTPUT_PAUSE_MS
  if (printing) return { state: 'working', readiness: 'ready', changesAt: output.to + OUTPUT_PAUSE_MS }
  const readyAt = knowledge.prompts.get(FIRST_PROMPT)?.stage === 'held' && !output ? startedAt + PLAIN_READY_MS : 0
  return { state: 'unknown', readiness: now < readyAt ? 'no' : 'ready', changesAt: readyAt }
}
