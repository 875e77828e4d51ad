import { allAttention } from '../../shared/agent'
import { KNOWS_FREE_MEMORY } from '../../shared/node/platform'
import { messageOf } from '../../shared/text'
import type { Agent } from '../agents/agent'
import { resume } from '../agents/launch'
import { isWatchedOrAtWork, isInUse } from '../agents/in-use'
import { putToSleep } from '../agents/sleep'
import type { Core } from '../core'
import { alert, react } from '../prompts/automatic'
import { loginEnvironment } from '../system/login-shell'
import { gauge, inOrder, limits, type Wait } from './admit'
import { measure } from './measure'
import { readMachine, shortageFor, takesRoom } from './room'
import { accountOf, limitOf } from './usage-limit'

const BUSY_EVERY_MS = 1000
const CALM_EVERY_MS = 30_000
const CARRY_ON = 'The usage limit has been lifted. Carry on where you were stopped.'

let timer: NodeJS.Timeout | undefined
let dueAt = Infinity
let isGoverning = false
/** By account: nothing more goes on before this time. */
const staggered = new Map<string, number>()

/** For a change that may call for a start, a wake or a hold. */
export function governSoon(core: Core, agent: Agent): void {
  if (agent.assess().state === 'queued' || wantsWaking(agent) || limitOf(agent))
    schedule(core, agent.isHeld ? BUSY_EVERY_MS : 0)
  else if (agent.pid) schedule(core, CALM_EVERY_MS)
}

function schedule(core: Core, afterMs: number): void {
  if (isGoverning || performance.now() + afterMs >= dueAt) return
  dueAt = performance.now() + afterMs
  clearTimeout(timer)
  timer = setTimeout(() => void govern(core), afterMs)
}

function wantsWaking({ knowledge, pid }: Agent): boolean {
  return (
    knowledge.latest.slept?.parked === true &&
    !knowledge.latest.queued &&
    !pid &&
    knowledge.prompts.inStage('held').length > 0
  )
}

async function govern(core: Core): Promise<void> {
  const { fleet } = core
  isGoverning = true
  dueAt = Infinity
  try {
    if (core.isLeaving()) return
    // Work that is under way goes before new work.
    for (const agent of fleet.all.filter(wantsWaking))
      agent.add({ kind: 'queued', at: Date.now(), reason: '', rank: -Date.now() })
    rideOutLimits(core)
    await startWhatFits(core)
  } catch (error) {
    console.error(error)
  } finally {
    isGoverning = false
    const isBusy = fleet.all.some((agent) => agent.knowledge.latest.queued || wantsWaking(agent) || limitOf(agent))
    if (isBusy || fleet.all.some(({ pid }) => pid)) schedule(core, isBusy ? BUSY_EVERY_MS : CALM_EVERY_MS)
  }
}

/** One notice for each account. Afterwards those that were stopped go on, one at a time. */
function rideOutLimits({ fleet, config }: Core): void {
  const now = Date.now()
  const inForce = limits(fleet.all)
  for (const agent of fleet.all) {
    const account = accountOf(agent)
    const limit = inForce.get(account)
    agent.isHeld = limit !== undefined
    const time = limit && new Date(limit.until).toLocaleString('sv').slice(0, 16)
    const text = `${agent.record.program} until ${time}. Its agents then go on by themselves`
    alert(
      agent,
      'limit',
      limit?.first === agent ? { cause: `${Math.round((limit.until - limit.at) / 600_000)}`, text } : null,
    )
    const own = limitOf(agent)
    const cause = `limit ${own?.at}`
    if (!own || limit || agent.knowledge.handled.has(cause) || now < (staggered.get(account) ?? 0)) continue
    staggered.set(account, now + config.current.capacity.stagger * 1000)
    // A prompt of the user's that waits will restart it anyway.
    if (agent.knowledge.prompts.inStage('held').length > 0) agent.add({ kind: 'handled', at: now, causes: [cause] })
    else react(agent, CARRY_ON, { causes: [cause], isFree: true })
  }
}

async function startWhatFits(core: Core): Promise<void> {
  const { fleet, config } = core
  const queued = inOrder(fleet.all)
  const isTight = (): boolean => shortageFor(config.current, readMachine(), fleet.all.filter(takesRoom), null) !== null
  if (queued.length > 0 || config.current.capacity.memory || !KNOWS_FREE_MEMORY) await measure(fleet.all)
  let whyWait = gauge(core)
  let lackingRoom = 0
  for (const agent of queued) {
    const entry = agent.knowledge.latest.queued
    // While an earlier one was starting, the user may have started this one, or put it away.
    if (!entry || !fleet.has(agent)) continue
    const account = accountOf(agent)
    const wasLimited = entry.isForLimit === true
    const wait: Wait | null =
      whyWait(agent) ??
      (wasLimited && Date.now() < (staggered.get(account) ?? 0)
        ? { reason: 'the agents go on one at a time', isForLimit: true }
        : null) ??
      // Those behind it wait too, even if they are smaller.
      (lackingRoom > 0 ? { reason: 'others are ahead of it' } : null)
    if (wait) {
      const { reason, isOfRoom, isForLimit } = wait
      if (isOfRoom) lackingRoom++
      // How much is free changes all the time, and is not worth a line in the log.
      if (reason.split(',')[0] !== entry.reason.split(',')[0])
        agent.add({ kind: 'queued', at: Date.now(), rank: entry.rank, reason, isForLimit })
      continue
    }
    if (wasLimited) staggered.set(account, Date.now() + config.current.capacity.stagger * 1000)
    await resume(core, agent, await loginEnvironment()).catch((error: unknown) => {
      if (!fleet.has(agent) || agent.isLeaving) return
      agent.add(
        { kind: 'slept', at: Date.now() },
        { kind: 'notice', at: Date.now(), text: `It could not be started. ${messageOf(error)}` },
      )
    })
    whyWait = gauge(core)
  }
  if (lackingRoom > 0 || isTight()) await park(core, lackingRoom || 1)
}

/** Those that have been idle longest, and that lose nothing by it. */
async function park(core: Core, wanted: number): Promise<void> {
  const canPark = (agent: Agent): boolean => {
    const { record, knowledge, program } = agent
    const { state, owesTurn } = agent.assess()
    const canResume = program.reportsState && knowledge.latest.conversation !== undefined && knowledge.turns.length > 0
    const hasNoDuty =
      !(record.duty ?? record.team ?? record.follows) &&
      !agent.awaitsProof() &&
      !agent.awaitsReview() &&
      !agent.isBeingChecked &&
      !limitOf(agent)
    return (
      state === 'idle' &&
      !owesTurn &&
      canResume &&
      hasNoDuty &&
      !isInUse(core, agent, core.config.current.capacity.parkAfter)
    )
  }
  let parked = 0
  for (const agent of core.fleet.all.filter(canPark).sort((a, b) => a.knowledge.activeAt - b.knowledge.activeAt)) {
    if (parked === wanted) return
    if (await isWatchedOrAtWork(core, agent)) continue
    await core.fleet.turns.take([agent.name], async () => {
      if (!core.fleet.has(agent) || !canPark(agent)) return
      parked++
      const news = allAttention(agent.assess()).find(({ reason }) => reason === 'finished')
      await putToSleep(core, [agent], [], {
        parked: true,
        finished: news && { at: Date.parse(news.since), text: news.detail },
      })
    })
  }
}
