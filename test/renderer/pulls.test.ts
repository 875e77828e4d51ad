import { expect, test } from 'vitest'
import { choicesFor, typedKeys } from '../../src/renderer/issues/choices'
import { placePulls } from '../../src/renderer/pulls/places'
import { stepsOf } from '../../src/renderer/pulls/steps'
import type { Checks, IssueView, PullView } from '../../src/shared/pulls'

function pull(number: number, more: Partial<PullView> = {}) {
  const usual = { agent: 'shop-1', state: 'open', group: 'waiting', head: 'a', heldComments: [], checks: {} }
  return { ...usual, number, url: `/pull/${number}`, ...more } as PullView
}

function failed(failsOnBase: boolean): Checks {
  return { state: 'failed', total: 1, passed: 0, pending: 0, failing: [{ name: 'tests', url: null, failsOnBase }] }
}

test('held rows keep their places and the head that was seen, and new ones come last', () => {
  const held = placePulls([pull(1), pull(2)])
  const sections = placePulls([pull(3, { group: 'ready' }), pull(2, { group: 'ready', head: 'b' })], held)
  expect(sections).toMatchObject([
    {
      group: 'waiting',
      places: [
        { pull: { number: 1 }, gone: true },
        { pull: { number: 2, head: 'b' }, seenHead: 'a', gone: false },
      ],
    },
    { group: 'ready', places: [{ pull: { number: 3 } }] },
  ])
})

test.for<[Partial<PullView>, string | undefined]>([
  [{ group: 'ready', canMerge: true }, 'merge'],
  [{}, 'autoMerge'],
  [{ autoMerge: true }, undefined],
  [{ draft: true }, undefined],
  [{ group: 'needs-you', checks: failed(false) }, 'fix'],
  [{ group: 'needs-you', checks: failed(true) }, 'open'],
  [{ group: 'fixing', checks: failed(false) }, undefined],
  [{ group: 'merged', state: 'merged' }, 'archive'],
  [{ group: 'other', agent: null, canMerge: true }, 'start'],
])('the next step for %j is %s', ([state, step]) => {
  expect(stepsOf(pull(1, state)).next).toBe(step)
})

test('numbers, keys and addresses count as typed only when there is nothing else', () => {
  expect(typedKeys('#12, int-3 12 https://example.com/a#b')).toEqual(['12', 'INT-3', 'https://example.com/a#b'])
  expect(typedKeys('404 page')).toEqual([])
})

test('the picker lists what was typed, then what matches, then what a search found', () => {
  const issue = (key: string, title: string) => ({ key, title, labels: ['bug'], assignees: ['me'] }) as IssueView
  const listed = [issue('12', 'Cart'), issue('7', 'Search')]
  const keys = (text: string, found: IssueView[] = []) => choicesFor(text, listed, found).map(({ key }) => key)
  expect(keys('1')).toEqual(['1', '12'])
  expect(keys('BUG @me cart', [issue('3', 'Basket'), issue('12', 'Cart')])).toEqual(['12', '3'])
})
