import { rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { signal } from '../../src/core/system/run'
import type { Receipt } from '../../src/shared/agent'
import { messageOf } from '../../src/shared/text'
import { addShop, processesOf } from '../support/fleet'
import { writeFiles, type Sandbox } from '../support/sandbox'
import { brokenPromises } from './promises'
import { World } from './world'

const MAX_AGENTS = 5
// Longer than a prompt may stay in doubt.
const RECOVER_WITHIN_MS = 25_000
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
  victim: fc.constantFrom('core', 'core', 'pty-host', 'program'),
  target: fc.nat(),
  afterMs: fc.oneof(fc.nat(50), fc.nat(200)),
  /** The caller dies with the core, so nobody sends its commands again. */
  isAbandoned: fc.boolean(),
})
type Fault = typeof fault extends fc.Arbitrary<infer Value> ? Value : never

function pick<Item>(items: Item[], target: number) {
  return items[target % items.length]
}

function edit({ sandbox, fleet, work }: World, { target, commits }: Fault['edit'], file: string) {
  const agent = pick(fleet, target)
  if (!agent) return
  const { files = [], head } = work.get(agent.name) ?? {}
  writeFiles(agent.worktree, { [file]: file })
  work.set(agent.name, { files: [...files, file], head: commits ? sandbox.commit(agent.worktree, {}) : head })
}

async function tell(world: World, agent: string, text: string) {
  // Until a receipt comes, the sender knows that it may not have arrived.
  world.prompts.set(text, { agent, delivery: 'unconfirmed', isReported: true })
  const { delivery } = await world.call<Receipt>('tell', { agent, text })
  world.prompts.set(text, { agent, delivery, isReported: delivery === 'failed' || delivery === 'unconfirmed' })
}

async function act(world: World, { command, target }: Fault['steps'][number], id: string) {
  const { fleet, archived, places } = world
  const arrives = command === 'spawn' || command === 'restore'
  const names = command === 'restore' ? archived : fleet.map(({ name }) => name)
  const agent = command === 'spawn' ? `agent-${id}` : pick(names, target)
  if (!agent || (arrives && fleet.length >= MAX_AGENTS)) return
  if (command === 'tell') return tell(world, agent, `prompt ${id} for ${agent}`)
  if (command === 'sleep' || command === 'resume') return world.call<void>(command, { agents: [agent] })
  places.delete(agent)
  const input = { spawn: { project: 'shop', name: agent }, restore: { agent }, kill: { agents: [agent] } }
  await world.call(command, input[command])
  places.set(agent, arrives ? 'fleet' : 'archive')
}

function strike(world: World, { victim, target, isAbandoned }: Fault) {
  if (victim === 'program') {
    const running = world.fleet.filter(({ pid }) => pid)
    const { name, pid } = pick(running, target) ?? {}
    if (name && pid && processesOf(world.sandbox).includes(pid)) {
      world.shot.add(name)
      signal(pid, 'SIGKILL')
      return victim
    }
  }
  const entry = victim === 'program' ? 'core' : victim
  for (const pid of processesOf(world.sandbox, `${entry}.cjs`)) signal(pid, 'SIGKILL')
  if (isAbandoned && entry === 'core') world.hangUp()
  return entry
}

async function afterRecovery(world: World) {
  for (const deadline = Date.now() + RECOVER_WITHIN_MS; ; await sleep(30)) {
    const broken = await brokenPromises(world)
    if (broken.length === 0 || Date.now() > deadline) return broken
  }
}

/**
 * Runs random commands, kills a process among them, and checks the promises, `count` times over. The seed fixes the
 * commands and the delays, but not how far a process gets in that time. Returns the victims.
 */
export async function injectFaults(sandbox: Sandbox, seed: number, count: number) {
  rmSync(join(sandbox.bin, 'claude'))
  symlinkSync(join(import.meta.dirname, 'recorder.sh'), join(sandbox.bin, 'claude'))
  const world = new World(sandbox, await addShop(sandbox))
  const victims: string[] = []
  try {
    await world.call('spawn', { project: 'shop', count: 3 })
    await world.look()
    for (const [round, each] of fc.sample(fc.noBias(fault), { seed, numRuns: count }).entries()) {
      const message = `seed ${seed}, fault ${round + 1}: ${JSON.stringify(each)}`
      edit(world, each.edit, `edit-${round}`)
      const acts = each.steps.map(async (one, place) => {
        await sleep(Math.min(one.afterMs, each.afterMs))
        return act(world, one, `${round}-${place}`).then(() => [], messageOf)
      })
      await sleep(each.afterMs + 1)
      victims.push(strike(world, each))
      const refusals = (await Promise.all(acts)).flat()
      let broken = refusals.filter((text) => !FAIR_REFUSAL.test(text))
      if (broken.length === 0) broken = await afterRecovery(world)
      if (broken.length > 0) throw new Error([message, ...broken].join('\n'))
    }
  } finally {
    world.hangUp()
  }
  return victims
}
