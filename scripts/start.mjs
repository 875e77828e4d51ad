import { delimiter } from 'node:path'
import { ELECTRON_LIBRARIES, installDebianPackages } from './debian.mjs'
import { prepareApp, run } from './setup.mjs'

/** Agents would otherwise be the tests' copies of the programs, with Muster's own tools and npm settings. */
function forgetNpm() {
  const { env } = process
  if (!env.npm_lifecycle_event) return
  const folders = env.PATH?.split(delimiter) ?? []
  // npm puts its folders first, and this one is the last of them.
  env.PATH = folders.slice(folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1).join(delimiter)
  for (const name of Object.keys(env)) if (name.startsWith('npm_')) delete env[name]
}

prepareApp()
// A server needs no desktop libraries to be told that it has no display.
if (process.env.DISPLAY || process.env.WAYLAND_DISPLAY) installDebianPackages(ELECTRON_LIBRARIES)
forgetNpm()
run(process.execPath, 'out/main/cli.cjs', ...process.argv.slice(2))
