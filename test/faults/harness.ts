import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { signal } from '../../src/core/system/run'
import type { Receipt } from '../../src/shared/agent'
import { messageOf } from '../../src/shared/text'
import { launchApp } from '../support/app'
import { addShop, processesOf } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { ASKER, startBystanders, startTyping } from './bystanders'
import { clockOf, setClock } from './clock'
import { giveTask, prepareHandoff } from './crew'
import { brokenPromises } from './promises'
import { useRecorder } from './recorder'
import { killApp, rendererOf } from './window'
import { World } from './world'

/** A process gets `kill -9`, and the clock jumps. With the window open, the core is a thread of the app. */
export type Victim = 'core' | 'pty-host' | 'program' | 'clock' | 'renderer' | 'app'

export const WITHOUT_WINDOW: Victim[] = ['core', 'pty-host', 'core', 'clock', 'program']
export const WITH_WINDOW: Victim[] = ['renderer', 'app', 'renderer', 'pty-host', 'app', 'program']

const MAX_AGENTS = 5
const CLOCK_HOURS = [-30, -1, 0, 1, 30]
// Longer than a prompt may stay in doubt.
const RECOVER_WITHIN_MS = 45_000
// What a command may answer when it meets another, or a fault.
const FAIR_REFUSAL = /(is|being) archived|Muster was stopped|has exited|was killed|cut off by a crash/

const step = fc.record({
  command: fc.constantFrom('spawn', 'tell', 'tell', 'tell', 'sleep', 'resume', 'kill', 'kill', 'restore', 'restore'),
  target: fc.nat(),
  afterMs: fc.nat(40),
})
const fault = fc.record({
  edit: fc.record({ target: fc.nat(), commits: fc.boolean() }),
  steps: fc.uniqueArray(step, {
    minLength: 2,
    maxLength: 5,
    // A second restore is refused in the same words as a retry that has gone wrong.
    selector: (each) => each.command === 'restore' || each,
  }),
  /** A prompt for the agent in a dialog, which would answer it if it were typed. */
  nudge: fc.record({ afterMs: fc.nat(40), interrupt: fc.boolean() }),
  /** How long before the fault a team's agent hands off, if one does. */
  handsOffAtMs: fc.option(fc.nat(80), { freq: 2 }),
  target: fc.nat(),
  afterMs: fc.oneof(fc.nat(50), fc.nat(200)),
  /** The caller dies with the core, so nobody sends its commands again. */
  isAbandoned: fc.boolean(),
})
type Fault = (typeof fault extends fc.Arbitrary<infer Value> ? Value : never) & { victim: Victim }

function pick<Item>(items: Item[], target: number) {
  return items[target % items.length]
}

function edit({ sandbox, loners, work }: World, { target, commits }: Fault['edit'], file: string) {
  const agent = pick(loners, target)
  if (!agent) return
  const { files = [], head } = work.get(agent.name) ?? {}
  writeFiles(agent.worktree, { [file]: file })
  work.set(agent.name, { files: [...files, file], head: commits ? sandbox.commit(agent.worktree, {}) : head })
}

async function tell(world: World, agent: string, text: string, interrupt = false) {
  // Until a receipt comes, the sender knows that it may not have arrived.
  world.prompts.set(text, { agent, delivery: 'unconfirmed', isReported: true })
  const { delivery } = await world.call<Receipt>('tell', { agent, text, interrupt })
  world.prompts.set(text, { agent, delivery, isReported: delivery === 'failed' || delivery === 'unconfirmed' })
}

async function act(world: World, { command, target }: Fault['steps'][number], id: string) {
  const { loners, archived, places } = world
  const arrives = command === 'spawn' || command === 'restore'
  const names = command === 'restore' ? archived : loners.map(({ name }) => name)
  const agent = command === 'spawn' ? `agent-${id}` : pick(names, target)
  if (!agent || (arrives && loners.length >= MAX_AGENTS)) return
  if (command === 'tell') return tell(world, agent, `prompt ${id} for ${agent}`)
  if (command === 'sleep' || command === 'kill') world.spared.delete(agent)
  if (command === 'sleep' || command === 'resume') return world.call<void>(command, { agents: [agent] })
  places.delete(agent)
  const input = { spawn: { project: 'shop', name: agent }, restore: { agent }, kill: { agents: [agent] } }
  await world.call(command, input[command])
  places.set(agent, arrives ? 'fleet' : 'archive')
}

/** Returns what it has struck: where no program runs, that is the core. */
function strike(world: World, { victim, target, isAbandoned }: Fault, renderer: number | null): Victim {
  const { sandbox, app } = world
  const { name, pid } =
    pick(
      world.fleet.filter((agent) => agent.pid),
      target,
    ) ?? {}
  if (victim === 'program' && name && pid && processesOf(sandbox).includes(pid)) {
    world.shot.add(name)
    world.spared.delete(name)
    signal(pid, 'SIGKILL')
  } else if (victim === 'clock')
    setClock(
      sandbox,
      pick(
        CLOCK_HOURS.filter((hours) => hours !== clockOf(sandbox)),
        target,
      ) ?? 0,
    )
  else if (victim === 'renderer' && renderer) process.kill(renderer, 'SIGKILL')
  else if (victim === 'pty-host') {
    world.spared.clear()
    killAll(sandbox, victim)
  } else {
    if (app) killApp(world, app)
    killAll(sandbox, 'core')
    if (isAbandoned) world.hangUp()
    return app ? 'app' : 'core'
  }
  return victim
}

function killAll(sandbox: Sandbox, entry: 'core' | 'pty-host') {
  for (const pid of processesOf(sandbox, `${entry}.cjs`)) signal(pid, 'SIGKILL')
}

async function afterRecovery(world: World) {
  for (const deadline = Date.now() + RECOVER_WITHIN_MS; ; await sleep(100)) {
    const broken = await brokenPromises(world)
    if (broken.length === 0 || Date.now() > deadline) return broken
  }
}

async function expectPromises(world: World) {
  const broken = await afterRecovery(world)
  if (broken.length > 0) throw new Error(broken.join('\n'))
}

async function inject(world: World, each: Fault, round: number, hasWindow: boolean) {
  if (hasWindow) world.app ??= await launchApp(world.sandbox)
  await startBystanders(world)
  if (each.handsOffAtMs !== null) await giveTask(world, `t${round}`)
  await expectPromises(world)
  const renderer = world.app && (await rendererOf(world.app))
  world.spared = new Map(world.fleet.flatMap(({ name, pid, team }) => (pid && !team ? [[name, pid]] : [])))
  const stopTyping = await startTyping(world)
  edit(world, each.edit, `edit-${round}`)
  const starts = each.steps.map((one, place) => ({
    atMs: one.afterMs,
    start: () => act(world, one, `${round}-${place}`),
  }))
  starts.push({ atMs: each.nudge.afterMs, start: () => tell(world, ASKER, `1 yes ${round}`, each.nudge.interrupt) })
  if (each.handsOffAtMs !== null)
    starts.push({
      atMs: Math.max(0, each.afterMs - each.handsOffAtMs),
      start: prepareHandoff(world, `output-${round}`),
    })
  const acts = starts.map(async ({ atMs, start }) => {
    await sleep(Math.min(atMs, each.afterMs))
    return start().then(() => [], messageOf)
  })
  await sleep(each.afterMs + 1)
  const during = [...new Set([...world.underWay].map(({ command }) => command))]
  const victim = strike(world, each, renderer)
  const unfair = (await Promise.all(acts)).flat().filter((text) => !FAIR_REFUSAL.test(text))
  if (unfair.length > 0) throw new Error(unfair.join('\n'))
  await expectPromises(world)
  return { victim, during, echoesMs: await stopTyping(world) }
}

/**
 * Runs random commands, strikes one of the victims among them, and checks the promises, `count` times over. The seed
 * fixes the commands and the delays, but not how far a process gets in that time. Returns what each fault met.
 */
export async function injectFaults(sandbox: Sandbox, seed: number, count: number, victims: Victim[]) {
  useRecorder(sandbox)
  if (victims.includes('clock')) setClock(sandbox, 0)
  const world = new World(sandbox, await addShop(sandbox))
  const struck: { victim: Victim; during: string[]; echoesMs: number[] }[] = []
  try {
    await world.call('spawn', { project: 'shop', count: 3 })
    await world.look()
    const faults = await fc.sample(fc.noBias(fault), { seed, numRuns: count })
    for (const [round, drawn] of faults.entries()) {
      // In turn, so that a short run has them all.
      const each = { ...drawn, victim: pick(victims, round) ?? 'core' }
      const hasWindow = victims.includes('app') || victims.includes('renderer')
      struck.push(
        await inject(world, each, round, hasWindow).catch((cause: unknown) => {
          throw new Error(`seed ${seed}, fault ${round + 1}: ${JSON.stringify(each)}\n${messageOf(cause)}`, { cause })
        }),
      )
    }
  } finally {
    world.hangUp()
  }
  return struck
}
