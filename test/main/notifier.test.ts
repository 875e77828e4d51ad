import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { BURST_MS, Notifier, type Notice } from '../../src/main/notifier'
import type { AgentView, AttentionReason } from '../../src/shared/agent'
import { agent } from './agents'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

function desktop(first: AgentView[] = []) {
  const shown = new Set<Notice>()
  const goTo = vi.fn<(agent: string) => void>()
  const post = vi.fn((notice: Notice) => {
    shown.add(notice)
    return () => void shown.delete(notice)
  })
  const notifier = new Notifier({ post, goTo })
  const board = (
    agents: AgentView[],
    { watched = null as string | null, muted = false, off = [] as AttentionReason[] } = {},
  ) => notifier.update(agents, { watched, muted, off })
  board(first)
  const titles = () => [...shown].map(({ title }) => title)
  return { board, titles, post, goTo, click: () => [...shown].at(-1)?.onClick() }
}

const a = agent('a', 'finished', 'Done')
const b = agent('b', 'permission', 'rm -r build')
const c = agent('c', 'failed', 'Overloaded')

test('attention from before the start is left to the window', () => {
  const { board, titles } = desktop([a])
  board([a, b])
  expect(titles()).toEqual(['b'])
})

test('an attention is announced once, however many boards carry it', () => {
  const { board, post } = desktop()
  board([a])
  vi.advanceTimersByTime(BURST_MS)
  board([{ ...a }])
  expect(post.mock.calls).toMatchObject([[{ title: 'a', body: 'Finished: Done' }]])
})

test("an agent's new attention replaces its notification", () => {
  const { board, titles, post } = desktop()
  board([a])
  vi.advanceTimersByTime(BURST_MS)
  board([agent('a', 'permission', 'ls', 5)])
  expect(titles()).toEqual(['a'])
  expect(post.mock.lastCall?.[0].body).toBe('Needs permission: ls')
})

test.for([{ watched: 'b' }, { muted: true }])('what arose under %o is not announced later', (circumstance) => {
  const { board, post } = desktop()
  board([b], circumstance)
  board([b])
  vi.runAllTimers()
  expect(post).not.toHaveBeenCalled()
})

test('a burst is merged, and a click goes to the most urgent that still waits', () => {
  const { board, titles, goTo, click } = desktop()
  board([a])
  board([a, b])
  board([a, b, c])
  expect(titles()).toEqual(['a'])
  vi.advanceTimersByTime(BURST_MS)
  expect(titles()).toEqual(['3 agents need you'])
  board([a, agent('b'), c])
  click()
  expect(goTo).toHaveBeenCalledExactlyOnceWith('c')
})

test('a merged notification stays until all of its agents are dealt with', () => {
  const { board, titles } = desktop()
  board([a, b])
  board([agent('a'), b])
  expect(titles()).toEqual(['2 agents need you'])
  board([agent('a'), b], { watched: 'b' })
  expect(titles()).toEqual([])
})

test('a call that is held for a burst survives the withdrawal of the first, and is dropped once dealt with', () => {
  const { board, titles } = desktop()
  board([a])
  board([a, b, c])
  board([agent('a'), b, agent('c')])
  vi.runAllTimers()
  expect(titles()).toEqual(['b'])
})

test('a call does not wait behind a notification that is gone', () => {
  const { board, titles } = desktop()
  board([a])
  board([agent('a')])
  board([agent('a'), b])
  expect(titles()).toEqual(['b'])
})

test('a reason that is switched off posts nothing, also once it is on again', () => {
  const { board, titles } = desktop()
  board([a], { off: ['finished'] })
  board([a])
  expect(titles()).toEqual([])
  board([a, b], { off: ['finished'] })
  expect(titles()).toEqual(['b'])
})
