import { ELECTRON_LIBRARIES, installDebianPackages } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

installDebianPackages(ELECTRON_LIBRARIES)
prepareApp()
run(process.execPath, '--import=tsx', 'scripts/demo/index.ts')
