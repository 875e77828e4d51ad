import { BENCH_TOOLS, installDebianPackages, TEST_DESKTOP } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

if (!installDebianPackages([...TEST_DESKTOP, ...BENCH_TOOLS])) process.exit(1)
prepareApp()
run('scripts/with-desktop.sh', process.execPath, '--import=tsx', 'bench/index.ts', ...process.argv.slice(2))
