import { expect, test } from 'vitest'
import { isQuiet } from '../../src/main/quiet-hours'

test.for([
  ['22:00-08:00', ['22:00', '00:00', '07:59'], ['21:59', '08:00', '12:00']],
  ['9:30 - 17:00', ['09:30', '16:59'], ['09:29', '17:00', '00:00']],
  [undefined, [], ['00:00', '12:00']],
] as const)('quiet hours of %s', ([hours, quiet, loud]) => {
  expect([...quiet, ...loud].filter((time) => isQuiet(hours, new Date(`2026-03-02T${time}`)))).toEqual(quiet)
})
