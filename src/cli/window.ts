import { resolve } from 'node:path'
import { makePrivateHome, musterHome } from '../shared/node/home'
import { entryFile, startDetached, withoutMarkers } from '../shared/node/processes'
import { hasDisplay } from '../shared/node/platform'
import { electronArgs, findElectron } from './electron-runtime'

/** Starts the app. If it runs already, that brings its window back. */
export async function openWindow(): Promise<void> {
  if (!hasDisplay())
    throw new Error('There is no display to open the window on. "muster serve" runs Muster without one.')
  const home = musterHome()
  const appRoot = resolve(entryFile('app'), '../../..')
  makePrivateHome(home)
  const env = { ...withoutMarkers(process.env), MUSTER_HOME: home }
  // The packaged app's own binary is running this, as Node.
  const isPackaged = process.versions.electron && /[\\/]resources[\\/]app$/i.test(appRoot)
  startDetached({
    file: isPackaged ? process.execPath : await findElectron(appRoot),
    args: electronArgs(appRoot),
    cwd: home,
    env,
  })
}
