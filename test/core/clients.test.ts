import { expect, onTestFinished, test, vi } from 'vitest'
import type { Agent } from '../../src/core/agents/agent'
import { Clients, type Client } from '../../src/core/clients'

vi.mock('../../src/core/agents/view', () => ({ agentView: (agent: Agent) => agent.assess() }))

function caller(name: string) {
  const now = { name, attention: [] as number[] }
  const agent = { name, assess: () => ({ ...now }), dialogId: () => null, request: () => null } as unknown as Agent
  return { agent, now }
}

test("one agent's flood of calls reaches the window a few times a second, and another's call at once", () => {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  const [loud, quiet] = [caller('loud'), caller('quiet')]
  const clients = new Clients(() => ({ all: [loud.agent, quiet.agent], agents: [] }) as never)
  const send = vi.fn()
  const client = { peer: { $callEvent: send }, subscription: null } as unknown as Client
  clients.all.add(client)
  clients.subscribe(client, { window: true })
  const call = ({ agent, now }: typeof loud, number: number) => {
    now.attention = [number]
    clients.changed(agent)
    vi.advanceTimersByTime(1)
  }

  for (let number = 0; number < 2500; number++) call(loud, number)
  expect(send.mock.calls.length).toBeLessThan(15)
  vi.advanceTimersByTime(1000)
  expect(send.mock.lastCall?.[1].agents).toEqual([loud.now])
  for (let number = 0; number < 10; number++) call(loud, number)
  call(quiet, 1)
  expect(send.mock.lastCall?.[1].agents).toContainEqual(quiet.now)
})
