import PQueue from 'p-queue'
import type { CheckResult } from '../../shared/foresight'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { environmentOf } from '../agents/environment'
import { until, waitForTranscript } from '../agents/wait'
import { forkPoint } from '../agents/work'
import type { FactOf } from '../attention/facts'
import type { Core } from '../core'
import { snapshotOf } from '../diff/snapshots'
import { gitLine, gitList, type Checkout } from '../git/git'
import { alert, isBusy, react, whyNotAutomatic } from '../prompts/automatic'
import { quoteVerbatim } from '../prompts/quote'
import { fillTemplate } from '../prompts/templates'
import { findDoubts } from './doubts'
import { failsAlike, runCheck, runOnCommit, type Limits } from './run-checks'
import { proofOf } from './state'

const MAX_OUTPUT_BYTES = 10_000
const KEPT_REPORTS = 500
const KEPT_BASE_RESULTS = 100

const line = new PQueue()
const running = new WeakMap<Agent, Promise<void>>()
const onBase = new Map<string, Promise<CheckResult>>()

export function proveIfDue(core: Core, agent: Agent): void {
  if (agent.awaitsProof() && !isBusy(agent) && !agent.isLeaving && !running.has(agent))
    prove(core, agent, false).catch(console.error)
}

/** Runs the project's checks on an agent's files. `byHand` also does so for files that have a result, and tells nobody. */
export function prove(core: Core, agent: Agent, byHand: boolean): Promise<void> {
  const again = (): Promise<void> => prove(core, agent, byHand)
  const earlier = running.get(agent)
  if (earlier) return earlier.then(again, again)
  const turn = agent.knowledge.turns.at(-1)?.from ?? 0
  const ended = new AbortController()
  const isGone = (): boolean => !core.fleet.has(agent)
  const proving = Promise.resolve()
    .then(async () => {
      // The checks are in the way of an agent that goes back to work, and would judge files that are changing.
      void until(core.fleet, () => isGone() || isBusy(agent) || agent.isLeaving, ended.signal).then(() =>
        ended.abort(new Error(`${agent.name} is at work.`)),
      )
      await checkFiles(core, agent, byHand, ended.signal)
      if (!byHand) await respond(core, agent)
      else if (proofOf(agent.knowledge, false)?.state === 'verified') alert(agent, 'checks', null)
    })
    .catch((error: unknown) => {
      if (byHand) throw error
      if (!ended.signal.aborted)
        alert(agent, 'checks', { cause: `${turn}`, text: `They could not be run: ${messageOf(error)}` })
    })
    .finally(() => {
      const wasCutShort =
        ended.signal.aborted && agent.knowledge.turns.at(-1)?.from === turn && !agent.knowledge.sinceUser.reaction
      ended.abort()
      running.delete(agent)
      agent.isBeingChecked = false
      // A run by hand tells nobody, so the turn is still owed its own.
      const checked = byHand || wasCutShort ? (agent.knowledge.latest.checked?.turn ?? 0) : turn
      if (!isGone()) agent.add({ kind: 'checked', at: Date.now(), turn: checked })
    })
  running.set(agent, proving)
  return proving
}

async function checkFiles(core: Core, agent: Agent, byHand: boolean, signal: AbortSignal): Promise<void> {
  const checks = Object.entries(agent.checks)
  if (byHand && checks.length === 0)
    throw new Error(`${agent.record.project} names no checks. "muster checks ${agent.record.project}" suggests some.`)
  const before = checks.length > 0 ? await snapshotOf(core, agent) : null
  if (byHand && !before)
    throw new Error(`${agent.name} is not in a git checkout, so no result could be tied to its files.`)
  if (!before) return
  const { tree, place } = before
  const start = await forkPoint(place.checkout, place.base)
  const hasResult = agent.knowledge.latest.proof?.trees.includes(tree)
  if (!byHand && (hasResult || tree === (await gitLine(place.checkout, ['rev-parse', `${start}^{tree}`])))) return
  agent.isBeingChecked = true
  core.clients.changed(agent)
  // The checks run the agent's code, which must not call Muster as the user.
  const env = { ...(await environmentOf(core, agent)), MUSTER_AGENT: agent.name }
  const checkout = { cwd: agent.record.worktree, env }
  const { checksAtOnce, checkTimeout } = core.config.current
  const limits = { timeoutMs: checkTimeout * 1000, signal }
  line.concurrency = checksAtOnce
  const reports = new Set(agent.knowledge.latest.proof?.reports)
  const attempt = async (): Promise<FactOf<'proof'>> => {
    signal.throwIfAborted()
    // It may have waited for long.
    const first = (await snapshotOf(core, agent))?.tree ?? tree
    const results: CheckResult[] = []
    for (const [name, command] of checks) {
      const result = await runCheck(checkout, name, command, limits)
      results.push({
        ...result,
        failsOnBase: !result.passed && failsAlike(result, await resultOnBase(core, checkout, start, result, limits)),
      })
    }
    const doubts = await findDoubts(
      place.checkout,
      start,
      first,
      checks.map(([, command]) => command),
    )
    const last = (await snapshotOf(core, agent))?.tree ?? first
    const differing = (filter: string): Promise<string[]> =>
      gitList(place.checkout, [
        'diff-tree',
        '-r',
        '-z',
        '--name-only',
        '--no-renames',
        `--diff-filter=${filter}`,
        first,
        last,
      ])
    // Files that the checks leave behind do not undo the result, nor does writing them again.
    for (const path of await differing('A')) reports.add(path)
    const isSame = (await differing('a')).every((path) => reports.has(path))
    signal.throwIfAborted()
    return {
      kind: 'proof',
      at: Date.now(),
      trees: isSame ? [first, last] : [first],
      results,
      doubts,
      reports: [...reports].slice(-KEPT_REPORTS),
    }
  }
  await line.add(async () => {
    const proof = await attempt()
    // A check that formats the files has judged the old ones, and leaves them alone the second time.
    agent.add(proof.trees.length > 1 ? proof : await attempt())
  })
}

/** Twenty agents with one broken base cost one run. */
function resultOnBase(
  { home }: Core,
  checkout: Checkout,
  start: string,
  check: CheckResult,
  { timeoutMs }: Limits,
): Promise<CheckResult> {
  const key = `${start} ${check.command}`
  const result =
    onBase.get(key) ?? runOnCommit(home, checkout, start, check, { timeoutMs, signal: new AbortController().signal })
  if (onBase.set(key, result).size > KEPT_BASE_RESULTS) onBase.delete(onBase.keys().next().value ?? '')
  result.catch(() => onBase.delete(key))
  return result
}

/** The agent hears of a failure before the user does, unless there is a reason why it should not. */
async function respond(core: Core, agent: Agent): Promise<void> {
  await waitForTranscript(agent)
  const { latest, handled } = agent.knowledge
  const { proof, tree, reply, message } = latest
  const failed = proof?.trees.includes(tree?.id ?? '') ? proof.results.filter(({ passed }) => !passed) : []
  if (!proof || failed.length === 0) return alert(agent, 'checks', null)
  const config = core.config.current
  const cause = `checks ${proof.trees[0]}`
  const own = failed.filter(({ failsOnBase }) => !failsOnBase)
  // The turn's own ending says all that is needed.
  if (!agent.hasFinished() || agent.record.role?.verify === false || endsInQuestion((reply ?? message)?.text ?? ''))
    return alert(agent, 'checks', null)
  const names = failed.map(({ name }) => name).join(', ')
  const refusal = handled.has(cause)
    ? 'it knows of this failure and has changed nothing'
    : whyNotAutomatic(config, agent)
  if (own.length === 0)
    return alert(agent, 'checks', { cause: `${names} on the base`, text: `${names}, in the same way on the base` })
  if (refusal) return alert(agent, 'checks', { cause, text: `${names}. It is not told, since ${refusal}` })
  const checks = own.map(
    ({ name, command, output }) => `${name} (${command}):\n${quoteVerbatim(output || 'No output.', MAX_OUTPUT_BYTES)}`,
  )
  alert(agent, 'checks', null)
  react(
    agent,
    fillTemplate(config, config.projects[agent.record.project ?? ''], 'proof', { checks: checks.join('\n\n') }),
    { causes: [cause] },
  )
}

/** Its last paragraph asks something, perhaps above a list of choices. */
export function endsInQuestion(text: string): boolean {
  const lines = text.split('\n').filter((each) => each.trim() && !/^\s*([-*•]|\d+[.)]|\(?[a-z]\)) /i.test(each))
  return /[?？](\s|[*_"')]|$)/.test(lines.at(-1)?.replace(/`[^`]*`/g, '') ?? '')
}
