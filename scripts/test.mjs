import { installDebianPackages, TEST_DESKTOP } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

if (!installDebianPackages(TEST_DESKTOP)) process.exit(1)
prepareApp()

const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]
if (process.platform === 'linux') {
  run('scripts/with-desktop.sh', process.execPath, ...vitest)
} else {
  console.error('Leaving out test/e2e: its desktop needs Linux.')
  run(process.execPath, ...vitest, '--project=headless')
}
