import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    // On two cores all of them take half an hour. Naming one with -t also runs it.
    testNamePattern: process.env.MUSTER_TEST_LONG ? undefined : /^(?!.*\[long\])/,
    // Tests run real programs, often on two busy cores. These limits only catch a hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'headless',
          globalSetup: 'test/support/global-setup.ts',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/e2e/**'],
          // These tests mostly wait for programs, so two cores have room for four.
          maxWorkers: Math.max(4, availableParallelism()),
          // A poll takes the processor from the programs that it waits for.
          expect: { poll: { interval: 100 } },
        },
      },
      {
        extends: true,
        // There is one desktop, and only one window can have its keyboard.
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          globalSetup: ['test/support/global-setup.ts', 'test/support/fetch-electron.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
})
