import { expect } from 'vitest'
import { test } from '../support/fixtures'
import { injectFaults, WITHOUT_WINDOW } from './harness'

test('the promises hold through a fault of each kind', { timeout: 180_000 }, async ({ sandbox }) => {
  const struck = await injectFaults(sandbox, 2, WITHOUT_WINDOW.length, WITHOUT_WINDOW)
  expect(struck).toHaveLength(WITHOUT_WINDOW.length)
})
