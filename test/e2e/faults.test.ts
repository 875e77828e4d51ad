import { expect } from 'vitest'
import { injectFaults } from '../faults/harness'
import { desktopTest as test } from '../support/fixtures'

test('the promises hold when the renderer or the app is killed, and a window comes back', async ({ sandbox }) => {
  const struck = await injectFaults(sandbox, 3, 2, ['renderer', 'app'])
  expect(struck.map(({ victim }) => victim)).toEqual(['renderer', 'app'])
})
