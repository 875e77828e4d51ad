import { basename } from 'node:path'
import { formatUsd } from '../../shared/text'
import type { Fact, FactOf } from '../attention/facts'
import { knownUsd, type Prices, type Share, type Spending } from '../cost/spending'

// Fixing a fault often takes two or three tries that fail alike.
const SAME_FAILURES = 5
// Taking one edit back, and even redoing it, is how a fix gets tested.
const REVERSALS = 3
const API_ERRORS = 3
// One long answer can be dear, and is no loop.
const LEAST_REQUESTS = 10
// After this many other commands and edits it has moved on.
const MOVED_ON = 10
// Asking again after a pause is waiting, for CI or for a server.
const WAITS = /(^|[;&] *)sleep \d/
const KEPT = 50

export interface Loop {
  text: string
  at: number
  /** It is no reason to call once the turn is over. */
  inTurnOnly: boolean
}

/** Whether an agent is getting anywhere, since its last prompt. */
export class Progress {
  /** When a tool last ended. */
  actedAt = 0
  private readonly calls = new Map<string, FactOf<'acted'>>()
  /** By command. */
  private readonly failures = new Map<string, { subject: string; failure: string; times: number[]; step: number }>()
  /** By file. */
  private readonly edits = new Map<string, { recent: FactOf<'acted'>[]; reversals: number[]; step: number }>()
  private step = 0
  private apiErrors: FactOf<'turn'>[] = []
  /** Each request since the files last changed, with all that was used by its end. Prices may change at any time. */
  private requests: { at: number; used: Share[] }[] = []
  private usedBefore: Share[] = []
  private lastRequest = ''

  constructor(private readonly spending: Spending) {}

  learn(fact: Fact): void {
    switch (fact.kind) {
      case 'acted':
        if (this.calls.set(fact.id, fact).size > KEPT) this.calls.delete(this.calls.keys().next().value ?? '')
        break
      case 'outcome': {
        const call = this.calls.get(fact.id)
        this.actedAt = fact.at
        if (call) this.advance()
        if (call?.from === null) this.ran(call, fact)
        else if (call && fact.failure === null) this.edited(call)
        break
      }
      case 'usage':
        if (fact.id !== this.lastRequest) this.requests.push({ at: fact.at, used: this.spending.shares })
        this.lastRequest = fact.id
        this.apiErrors = []
        break
      case 'turn':
        if (fact.phase === 'failed') this.apiErrors.push(fact)
        if (fact.phase !== 'started' || !fact.text) break
        this.failures.clear()
        this.edits.clear()
        this.changed()
        break
      case 'tree':
        this.changed()
        break
      default:
    }
  }

  /** `wasteUsd` is what it may spend without changing a file. */
  loop(wasteUsd: number, prices: Prices): Loop | null {
    const before = knownUsd(this.usedBefore, prices)
    const wasted = knownUsd(this.spending.shares, prices) - before
    const cost = wasted >= 0.01 ? `, ${formatUsd(wasted)} since the last change` : ''
    const inTurn = (text: string, at = 0): Loop => ({ text, at, inTurnOnly: true })
    for (const { subject, times } of this.failures.values())
      if (times.length >= SAME_FAILURES)
        return inTurn(
          `\`${subject}\` failed ${times.length} times with the same error${cost}`,
          times[SAME_FAILURES - 1],
        )
    for (const [path, { reversals }] of this.edits)
      if (reversals.length >= REVERSALS)
        return inTurn(
          `it has undone its own edit of ${basename(path)} ${reversals.length} times`,
          reversals[REVERSALS - 1],
        )
    const third = this.apiErrors[API_ERRORS - 1]
    if (third)
      return {
        text: `${this.apiErrors.length} turns in a row ended in an error: ${this.apiErrors.at(-1)?.text}`,
        at: third.at,
        inTurnOnly: false,
      }
    const over =
      wasted >= wasteUsd &&
      this.requests.find(
        ({ used }, place) => place + 1 >= LEAST_REQUESTS && knownUsd(used, prices) - before >= wasteUsd,
      )
    return over
      ? inTurn(`${formatUsd(wasted)} and ${this.requests.length} requests since the last change`, over.at)
      : null
  }

  private advance(): void {
    this.step++
    for (const known of [this.failures, this.edits])
      for (const [key, { step }] of known) if (this.step - step > MOVED_ON) known.delete(key)
  }

  private changed(): void {
    this.usedBefore = this.spending.shares
    this.requests = []
  }

  private ran({ to: command, subject }: FactOf<'acted'>, { failure, at }: FactOf<'outcome'>): void {
    const before = this.failures.get(command)
    this.failures.delete(command)
    // A pause of its own counts for what it ran just before.
    if (WAITS.test(subject))
      for (const [key, { step }] of this.failures) if (step === this.step - 1) this.failures.delete(key)
    if (failure !== null && !WAITS.test(subject))
      this.failures.set(command, {
        step: this.step,
        subject,
        failure,
        times: [...(before?.failure === failure ? before.times : []), at],
      })
  }

  private edited(edit: FactOf<'acted'>): void {
    const { recent, reversals } = this.edits.get(edit.subject) ?? { recent: [], reversals: [] }
    const isSwap = recent.some(({ from, to }) => from === edit.to && to === edit.from)
    const isRewrite =
      edit.from === '' && recent.at(-1)?.to !== edit.to && recent.some(({ from, to }) => from === '' && to === edit.to)
    // Adding a line for debugging and taking it out again is new each time, and so starts the count afresh.
    const isReversal = isSwap || isRewrite
    this.edits.set(edit.subject, {
      step: this.step,
      recent: [...recent.slice(-5), edit],
      reversals: isReversal ? [...reversals, edit.at] : [],
    })
    if (!isReversal) this.changed()
  }
}
