// npm run faults -- <count> [seed]
import { installDebianPackages, TEST_DESKTOP } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

const [count = '1000', seed = String(Date.now() % 1_000_000)] = process.argv.slice(2)
if (!/^[1-9]\d*$/.test(count) || !/^\d+$/.test(seed)) {
  console.error('Usage: npm run faults -- <count> [seed]')
  process.exit(2)
}
if (!installDebianPackages(TEST_DESKTOP)) process.exit(1)
prepareApp()
Object.assign(process.env, { MUSTER_TEST_FAULTS: count, MUSTER_TEST_SEED: seed })
run(
  'scripts/with-desktop.sh',
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config=test/faults/vitest.config.ts',
)
