import { installPackages, prepareApp, run } from './setup.mjs'

prepareApp()
installPackages('packaging')
run(process.execPath, '--import=tsx', 'packaging/build.ts', ...process.argv.slice(2))
