import { app, dialog } from 'electron'
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { musterHome } from '../shared/node/home'
import { messageOf } from '../shared/text'
import { CoreWorker } from './core-worker'

function fail(error: unknown): void {
  console.error(error)
  dialog.showErrorBox('Muster has to close', `${messageOf(error)}\n\nAgents that are running go on.`)
  app.exit(1)
}

const home = musterHome()
const userData = join(home, 'window')
mkdirSync(userData, { recursive: true, mode: 0o700 })
// The lock belongs to this folder, so each home has one app.
app.setPath('userData', userData)

if (app.requestSingleInstanceLock()) {
  const worker = new CoreWorker()
  // Also when a background core answers, since that one yields. It loads while this thread loads the rest.
  worker.start()
  import('./desktop').then(({ runDesktop }) => runDesktop({ home, worker, fail })).catch(fail)
} else {
  app.quit()
}
