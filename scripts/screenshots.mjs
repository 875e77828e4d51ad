import { installDebianPackages, TEST_DESKTOP } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

if (!installDebianPackages(TEST_DESKTOP)) process.exit(1)
prepareApp()
run(
  'scripts/with-desktop.sh',
  process.execPath,
  '--import=tsx',
  'scripts/demo/screenshots.ts',
  ...process.argv.slice(2),
)
