import { expect, test } from 'vitest'
import { columnsFor, panesPerPage } from '../../src/renderer/panes/grid-shape'

const LAPTOP = { width: 1220, height: 870 }

test('the fixed grids have the shapes that their numbers suggest', () => {
  expect([1, 2, 4, 9].map((count) => columnsFor(count, LAPTOP))).toEqual([1, 2, 2, 3])
})

test('a tall window stacks its panes', () => {
  expect(columnsFor(2, { width: 900, height: 1600 })).toBe(1)
})

test('"all" grows with the window, and pages before panes get too small', () => {
  expect(panesPerPage('all', LAPTOP)).toBe(9)
  expect(panesPerPage('all', { width: 2260, height: 1370 })).toBe(15)
})
