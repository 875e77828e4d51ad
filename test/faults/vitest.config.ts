import { defineConfig } from 'vitest/config'

// Apart from the suite, since where a fault lands depends on timing.
export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    include: ['test/faults/seeds.ts'],
    reporters: 'verbose',
    hookTimeout: 60_000,
  },
})
