import { expect, test } from 'vitest'
import type { Fact, FactOf } from '../../src/core/attention/facts'
import { assessed, knowing } from '../support/facts'

const status = (at: number, state: FactOf<'status'>['state']): Fact => ({ kind: 'status', at, state, text: '' })

test('a program that never reports becomes unknown and calls the user', () => {
  expect(assessed(knowing(), 1000)).toMatchObject({ state: 'starting', attention: [], changesAt: 15_000 })
  expect(assessed(knowing(), 15_000)).toMatchObject({ state: 'unknown', attention: [{ reason: 'silent' }] })
})

test('a turn that stays silent stays working', () => {
  const working = knowing(status(1, 'working'))
  const states = [10, 20_000, 3_600_000].map((now) => assessed(working, now, { output: { from: 0, to: 1 } }).state)
  expect(states).toEqual(['working', 'working', 'working'])
})

test('a repeated report does not call the user again, but the next turn does', () => {
  const facts: Fact[] = [status(1, 'done'), { kind: 'seen', at: 2 }, status(3, 'done')]
  expect(assessed(knowing(...facts), 10).attention).toEqual([])
  expect(assessed(knowing(...facts, status(4, 'working'), status(5, 'done')), 10).attention).toMatchObject([
    { reason: 'finished' },
  ])
})

test('a state file that trails the reports does not block', () => {
  const waiting: Fact = { kind: 'waiting', at: 3, dialog: 'permission' }
  expect(assessed(knowing(status(2, 'working'), waiting), 10).state).toBe('working')
  expect(assessed(knowing(waiting), 10).state).toBe('blocked')
})

test('a turn left open by an earlier run says nothing about this one', () => {
  const turn: Fact = { kind: 'turn', at: 1, phase: 'started', text: 'Go' }
  expect(
    assessed(knowing(turn, { kind: 'launching', at: 2, prompted: false }, { kind: 'started', at: 3, pid: 2 }), 10)
      .state,
  ).toBe('starting')
})

test('time that the computer slept is not staleness', () => {
  const working = knowing(status(1, 'working'))
  expect(assessed(working, 3_600_000).attention).toMatchObject([{ reason: 'stale' }])
  expect(assessed(working, 3_600_000, { wokeAt: 3_599_000 })).toMatchObject({ attention: [], changesAt: 3_839_000 })
})

test('a draft calls the user once it has been left for a minute', () => {
  const drafted = knowing(status(1, 'idle'), { kind: 'draft', at: 10, present: true, text: 'Half', keyAt: 9 })
  expect(assessed(drafted, 59_000).attention).toEqual([])
  expect(assessed(drafted, 61_000).attention).toMatchObject([{ reason: 'unsent' }])
})

test('a finished turn calls nobody while a prompt is on its way', () => {
  const prompt: Fact = { kind: 'prompt', at: 1, id: 'a', text: 'Next', digest: 'd', command: false, interrupt: false }
  expect(assessed(knowing(prompt, status(2, 'done')), 10)).toMatchObject({ attention: [], owesTurn: true })
})

test('a prompt that the program was slow to take still has its turn to come', () => {
  const knowledge = knowing(
    status(1, 'done'),
    { kind: 'prompt', at: 2, id: 'a', text: 'Next', digest: 'd', command: false, interrupt: false },
    { kind: 'delivery', at: 3, id: 'a', stage: 'typing', text: '' },
    { kind: 'received', at: 8000, digest: 'd' },
  )
  expect(assessed(knowledge, 8010)).toMatchObject({ readiness: 'no', owesTurn: true })
  expect(assessed(knowledge, 13_000)).toMatchObject({ readiness: 'ready', owesTurn: false })
})

test('a turn whose end is not reported is over once the transcript says so and the screen is quiet', () => {
  const turn = (phase: 'started' | 'finished'): Fact => ({ kind: 'turn', at: 200, phase, text: '' })
  const evidence = { missesTurnEnds: true, output: { from: 0, to: 1000 } }
  const knowledge = knowing(status(100, 'working'), turn('finished'))
  expect(assessed(knowledge, 2000, evidence)).toMatchObject({ state: 'working', changesAt: 7000 })
  expect(assessed(knowledge, 7000, evidence)).toMatchObject({ state: 'idle', attention: [{ reason: 'finished' }] })
  expect(assessed(knowledge, 7000).state).toBe('working')
  expect(assessed(knowing(status(100, 'working'), turn('started')), 7000, evidence).state).toBe('working')
})
