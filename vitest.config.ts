import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    // Tests run real programs, often on two busy cores. These limits only catch a hang.
    testTimeout: 90_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: 'headless',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/e2e/**'],
          // These tests mostly wait for programs, so two cores have room for four.
          maxWorkers: Math.max(4, availableParallelism()),
          // Most polls start the CLI, which takes the processor from the programs that they wait for.
          expect: { poll: { interval: 150 } },
        },
      },
      {
        extends: true,
        // There is one desktop, and only one window can have its keyboard.
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          globalSetup: 'test/support/fetch-electron.ts',
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
})
