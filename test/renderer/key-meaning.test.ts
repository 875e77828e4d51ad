import { expect, test } from 'vitest'
import { meaningOf } from '../../src/renderer/key-meaning'

function press(held: string, key: string, code = `Key${key.toUpperCase()}`) {
  const has = (modifier: string) => held.includes(modifier)
  return { key, code, ctrlKey: has('ctrl'), shiftKey: has('shift'), altKey: has('alt'), metaKey: has('cmd') }
}

test.for([true, false])('Ctrl+letter, Alt+letter and AltGr stay with the terminal (macOS: %s)', (mac) => {
  const keys = ['ctrl', 'alt', 'ctrl alt', 'ctrl alt shift'].flatMap((held) =>
    'abcdefghijklmnopqrstuvwxyz'.split('').map((letter) => press(held, letter)),
  )
  expect(keys.filter((key) => meaningOf(key, mac) !== null)).toEqual([])
})

test.for([
  [press('cmd', 'j'), true, 'nextAttention'],
  [press('ctrl shift', 'J'), true, null],
  [press('ctrl shift', 'J'), false, 'nextAttention'],
  [press('cmd', '3', 'Digit3'), true, 2],
  // Dvorak goes by the letter, Russian and French digits by the place.
  [press('ctrl shift', 'J', 'KeyC'), false, 'nextAttention'],
  [press('ctrl shift', 'О', 'KeyJ'), false, 'nextAttention'],
  [press('ctrl', '&', 'Digit1'), false, 0],
  [press('ctrl shift', '^', 'Digit6'), false, null],
] as const)('%o (macOS: %s) means %s', ([key, mac, meaning]) => {
  expect(meaningOf(key, mac)).toBe(meaning)
})
