import { expect, test } from 'vitest'
import type { Fact, FactOf } from '../../src/core/attention/facts'
import { assessed, knowing } from '../support/facts'

const status = (at: number, state: FactOf<'status'>['state']): Fact => ({ kind: 'status', at, state, text: '' })

test('a program that never reports becomes unknown and calls the user', () => {
  expect(assessed(knowing(), 1000)).toMatchObject({ state: 'starting', attention: [], changesAt: 15_000 })
  expect(assessed(knowing(), 15_000)).toMatchObject({ state: 'unknown', attention: [{ reason: 'silent' }] })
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
