import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Agent } from '../../src/core/agents/agent'
import { Fleet } from '../../src/core/agents/fleet'
import type { AgentRecord } from '../../src/core/agents/record'
import { windDown } from '../../src/core/archive/wind-down'
import { ConfigFile } from '../../src/core/config/config-file'
import { configSchema } from '../../src/core/config/schema'
import type { Core } from '../../src/core/core'
import { accountOf, Accounts } from '../../src/core/cost/accounts'
import { brake } from '../../src/core/cost/brake'
import { Budgets } from '../../src/core/cost/budgets'
import { NO_TOKENS } from '../../src/core/cost/spending'

vi.mock('../../src/core/archive/wind-down')
// The brake's pauses are real time.
vi.mock('../../src/core/agents/wait')

/** A fleet with no processes, an hour before midnight, whose facts the test adds. */
function bench(budgets: object) {
  vi.useFakeTimers({ now: new Date(2027, 5, 30, 23) })
  const home = mkdtempSync(join(tmpdir(), 'muster-'))
  onTestFinished(() => {
    vi.useRealTimers()
    vi.clearAllMocks()
    rmSync(home, { recursive: true })
  })
  const config = new ConfigFile(home, () => {})
  config.current = configSchema.parse({ budgets, projects: { shop: { path: home }, blog: { path: home } } })
  const fleet = new Fleet(home, config)
  const judge = new Budgets(fleet, config, new Accounts(home, fleet))
  fleet.on('change', (agent) => judge.notice(agent))
  const interrupt = vi.fn<Core['courier']['interrupt']>()
  const core = { fleet, courier: { interrupt }, isLeaving: () => false } as unknown as Core
  const now = () => (vi.advanceTimersByTime(1), Date.now())
  const working = (name: string, project = 'shop') => {
    const agent = fleet.create({ name, project, program: 'claude', worktree: home, createdAt: now() } as AgentRecord)
    agent.add({ kind: 'started', at: now(), pid: 1 }, { kind: 'status', at: now(), state: 'working', text: '' })
    return agent
  }
  const spend = (agent: Agent, usd: number, subagent?: string) =>
    agent.add({ kind: 'usage', at: now(), id: `${now()}`, model: 'a', tokens: NO_TOKENS, usd, subagent })
  return { home, fleet, core, interrupt, now, working, spend }
}

const reasons = (agent: Agent) => agent.assess().attention.map(({ reason }) => reason)

test("a project's budget counts its archived agents, and holds no other project", () => {
  const { home, fleet, working, spend } = bench({ project: 10 })
  const [gone, own, other] = [working('gone'), working('own'), working('other', 'blog')]
  spend(gone, 7)
  fleet.moveOut(gone, join(home, 'gone'))
  spend(other, 5)
  spend(own, 1)
  expect([reasons(own), reasons(other)]).toEqual([['budget'], []])
  spend(own, 2)
  expect([reasons(own), reasons(other)]).toEqual([['over-budget'], []])
})

test.for([
  ['at midnight', () => vi.advanceTimersByTime(3_600_000)],
  [
    'after a night in which the computer slept',
    () => vi.setSystemTime(new Date(2027, 6, 1, 8)).advanceTimersByTime(60_000),
  ],
] as const)("the day's budget lets an agent carry on %s", ([, passNight]) => {
  const { now, working, spend } = bench({ day: 1 })
  const agent = working('a')
  spend(agent, 1)
  agent.add({ kind: 'braked', at: now() }, { kind: 'status', at: now(), state: 'idle', text: '' })
  expect(reasons(agent)).toEqual(['over-budget'])
  passNight()
  expect(reasons(agent)).toEqual([])
  expect(agent.knowledge.prompts.inStage('held')).toMatchObject([{ text: expect.stringContaining('Carry on') }])
})

test('a turn is left its first reply, and one that ten tries do not stop is parked', async () => {
  const { core, interrupt, working, spend } = bench({ day: 1 })
  const agent = working('a')
  spend(working('b'), 1)
  await brake(core, agent)
  expect(interrupt).not.toHaveBeenCalled()
  spend(agent, 1)
  await brake(core, agent)
  expect(interrupt).toHaveBeenCalledTimes(10)
  expect(windDown).toHaveBeenCalledExactlyOnceWith(core, [agent], { keepShells: true, parked: true })
})

test('a dialog stays while subagents only finish the replies that they are on', async () => {
  const { core, interrupt, now, working, spend } = bench({ agent: 1 })
  const agent = working('a')
  spend(agent, 1)
  agent.add({ kind: 'status', at: now(), state: 'blocked', dialog: 'permission', text: 'Bash' })
  for (const subagent of ['one', 'two']) spend(agent, 1, subagent)
  await brake(core, agent)
  expect(windDown).not.toHaveBeenCalled()
  spend(agent, 1, 'one')
  await brake(core, agent)
  expect(windDown).toHaveBeenCalledOnce()
  expect(interrupt).not.toHaveBeenCalled()
})

test('each landing of an agent counts as a merge', () => {
  const { now, working } = bench({})
  const agent = working('a')
  for (const head of ['one', 'two']) agent.add({ kind: 'landed', at: now(), branch: head, head, base: 'main' })
  expect(accountOf(agent).merges).toMatchObject([{ name: 'shop one' }, { name: 'shop two' }])
})
