import { app, dialog } from 'electron'
import { existsSync, mkdirSync } from 'node:fs'
import { enableCompileCache } from 'node:module'
import { join } from 'node:path'
import { musterHome, socketPath, whyUnwritable } from '../shared/node/home'
import { messageOf } from '../shared/text'
import { appCommand } from './app-command'
import { CoreWorker } from './core-worker'

function fail(error: unknown): void {
  console.error(error)
  dialog.showErrorBox('Muster has to close', `${messageOf(error)}\n\nAgents that are running go on.`)
  app.exit(1)
}

const home = musterHome()
const userData = join(home, 'window')
const problem = whyUnwritable(home)
if (!problem) mkdirSync(userData, { recursive: true, mode: 0o700 })
// The lock belongs to this folder, so each home has one app.
app.setPath('userData', userData)

if (problem) {
  // Linux shows no dialog before that.
  void app.whenReady().then(() => fail(problem))
} else if (app.requestSingleInstanceLock(appCommand())) {
  enableCompileCache(join(userData, 'compiled'))
  const worker = new CoreWorker()
  // With no core to answer meanwhile, it loads while this thread loads the rest.
  if (!existsSync(socketPath(home, 'core'))) worker.start()
  // The page loads nothing from the network, so that needs no process of its own.
  const features = ['NetworkServiceInProcess2']
  // Under Wayland, only the desktop's portal can grant a system-wide key.
  if (process.env.WAYLAND_DISPLAY) features.push('GlobalShortcutsPortal')
  app.commandLine.appendSwitch('enable-features', features.join())
  // No V8 flags: with --optimize-for-size, one start in seventy deadlocked under load.
  import('./desktop').then(({ runDesktop }) => runDesktop({ home, worker, fail })).catch(fail)
} else {
  app.quit()
}
