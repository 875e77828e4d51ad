import { ELECTRON_LIBRARIES, installDebianPackages } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

prepareApp()
// A server needs no desktop libraries to be told that it has no display.
if (process.env.DISPLAY || process.env.WAYLAND_DISPLAY) installDebianPackages(ELECTRON_LIBRARIES)
run(process.execPath, 'out/main/cli.cjs', ...process.argv.slice(2))
