import { test as base } from 'vitest'
import { createSandbox, type Sandbox } from './sandbox'

function testWithSandbox(desktop: boolean) {
  return base.extend<{ sandbox: Sandbox }>({
    // oxlint-disable-next-line no-empty-pattern -- vitest reads a fixture's dependencies from this pattern.
    sandbox: async ({}, use) => {
      if (desktop && !process.env.MUSTER_TEST_DESKTOP) {
        throw new Error('This test clicks and types, so it needs the test desktop. Run it with `npm test -- <file>`.')
      }
      const sandbox = await createSandbox({ desktop })
      await use(sandbox)
      await sandbox.dispose()
    },
  })
}

/** Gives each test a fresh `sandbox`. */
export const test = testWithSandbox(false)

/** The same, with a sandbox that can open the window on the test desktop. */
export const desktopTest = testWithSandbox(true)
