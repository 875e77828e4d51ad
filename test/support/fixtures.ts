import { test as base } from 'vitest'
import { createSandbox, type Sandbox } from './sandbox'
import { shortcutFor } from './shortcut'

function testWithSandbox(desktop: boolean) {
  return base.extend<{ sandbox: Sandbox }>({
    sandbox: async ({ task }, use) => {
      if (desktop && !process.env.MUSTER_TEST_DESKTOP) {
        throw new Error('This test clicks and types, so it needs the test desktop. Run it with `npm test -- <file>`.')
      }
      const sandbox = await createSandbox({ desktop })
      // The CLI's own tests start it every time, and the window's for each change.
      if (!task.file.name.startsWith('test/cli/')) sandbox.shortcut = shortcutFor(sandbox, { onlyReads: desktop })
      await use(sandbox)
      await sandbox.dispose()
    },
  })
}

/** Gives each test a fresh `sandbox`. */
export const test = testWithSandbox(false)

/** The same, with a sandbox that can open the window on the test desktop. */
export const desktopTest = testWithSandbox(true)
