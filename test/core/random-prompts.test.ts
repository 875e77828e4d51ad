import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, onTestFinished } from 'vitest'
import type { AgentView, Receipt } from '../../src/shared/agent'
import { CoreClient } from '../../src/shared/node/core-client'
import { test } from '../support/fixtures'
import { addShop, promptsReceived, spawnOne } from '../support/fleet'
import type { Sandbox } from '../support/sandbox'
import { askToRun, hold, stream } from '../support/scripted-model'
import { openViewer } from '../support/viewer'

const SEED = Number(process.env.MUSTER_TEST_SEED ?? 1)
const PROGRAMS = Array.from({ length: 4 }, () => ['claude', 'codex']).flat()
const PROMPTS_EACH = 25
const AT_START_UP = 3
const MOMENTS = ['mid-turn', 'around a turn', 'at a dialog', 'at a draft', 'around a draft'] as const

// Each would answer a dialog, run a command or open a menu if it were taken as keys.
const BEGINNINGS = ['1', 'y', '2 ', '/clear ', '!touch answered ', '? ', 'exit ', '日本語 ']
const ENDINGS = ['', ' @READ', ' \\', '\nsecond line\nthird', ` ${'long '.repeat(600)}end`]

const roll = fc.record({
  moment: fc.constantFrom(...MOMENTS),
  delayMs: fc.integer({ min: 0, max: 400 }),
  beginning: fc.constantFrom(...BEGINNINGS),
  ending: fc.constantFrom(...ENDINGS),
})
type Roll = typeof roll extends fc.Arbitrary<infer Value> ? Value : never

/** Plays the user and a script at one agent. Returns what was told, and what was typed at the keyboard. */
async function pester(sandbox: Sandbox, core: CoreClient, program: string, name: string, rolls: Roll[]) {
  const { model } = sandbox
  const told: string[] = []
  const typed: string[] = []
  const call = async <Value>(command: string, input: object) => {
    const { value, failure } = await core.call({ command, input, agent: null, shell: null })
    if (failure) throw new Error(`${failure.message}\n${(await sandbox.muster('peek', name)).stdout}`)
    return value as Value
  }
  const waitFor = (state: string) => call<AgentView[]>('wait', { agents: [name], state: [state], timeout: 60 })
  const tell = async ({ beginning, ending, delayMs }: Roll) => {
    await sleep(delayMs)
    const text = `${beginning}(${name} ${told.length})${ending}`
    told.push(text)
    const { delivery } = await call<Receipt>('tell', { agent: name, text })
    expect(delivery).toMatch(/delivered|queued/)
    return delivery
  }

  const { worktree } = await spawnOne(sandbox, '--name', name, '--program', program)
  const viewer = await openViewer(sandbox, name)

  for (const each of rolls.slice(0, AT_START_UP)) await tell(each)
  for (const [round, each] of rolls.slice(AT_START_UP).entries()) {
    const own = `own words ${round} to ${name}.`
    const submit = () => {
      typed.push(own)
      return viewer.submit(own)
    }
    await waitFor('idle')
    if (each.moment === 'mid-turn') {
      model.on(own, hold(own))
      await submit()
      await model.held(own)
      expect(await tell(each)).toBe('queued')
      model.release(own)
    } else if (each.moment === 'around a turn') {
      model.on(own, stream('one two three four', 50))
      await submit()
      await tell(each)
    } else if (each.moment === 'at a dialog') {
      model.on(own, askToRun('touch answered'))
      await submit()
      // The prompt comes just before the dialog, or while it is open.
      expect(await tell(each)).toBe('queued')
      const [agent] = await waitFor('blocked')
      await call('answer', { agent: name, answer: 'deny', dialog: agent?.dialog })
    } else {
      typed.push(own)
      await viewer.type(own)
      // Around a draft, the user is still typing as the prompt comes. Otherwise they have walked away.
      if (each.moment === 'at a draft') await sleep(800)
      expect(await tell(each)).toBe('queued')
      await expect.poll(viewer.text).toContain(own)
      await sleep(400)
      await viewer.type('\r')
    }
  }
  expect(await waitFor('idle')).toMatchObject([{ prompts: [] }])
  expect(existsSync(join(worktree, 'answered'))).toBe(false)
  return { name, told, typed }
}

test(
  `${PROGRAMS.length * PROMPTS_EACH} prompts at random moments each arrive once and whole (seed ${SEED}) [long]`,
  { timeout: 300_000 },
  async ({ sandbox }) => {
    await addShop(sandbox)
    const core = new CoreClient({ home: sandbox.musterHome, startCore() {} })
    onTestFinished(() => core.close())
    const rolls = await fc.sample(fc.noBias(roll), { seed: SEED, numRuns: PROGRAMS.length * PROMPTS_EACH })
    const agents = await Promise.all(
      PROGRAMS.map((program, index) =>
        pester(sandbox, core, program, `${program}-${index}`, rolls.splice(0, PROMPTS_EACH)),
      ),
    )
    const received = promptsReceived(sandbox)
    expect(agents.flatMap(({ told }) => told)).toHaveLength(PROGRAMS.length * PROMPTS_EACH)
    expect(received.toSorted()).toEqual(agents.flatMap(({ told, typed }) => [...told, ...typed]).sort())
    for (const { name, told } of agents) expect(received.filter((text) => text.includes(`(${name} `))).toEqual(told)
  },
)
