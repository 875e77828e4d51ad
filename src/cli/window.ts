import type { ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { statSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { appPidFile, logFile, makePrivateHome, musterHome } from '../shared/node/home'
import { hasDisplay, IS_LINUX } from '../shared/node/platform'
import { entryFile, startDetached, withoutMarkers } from '../shared/node/processes'
import { shellQuote } from '../shared/text'
import DEBIAN_LIBRARIES from './debian-libraries.json'
import { electronArgs, findElectron } from './electron-runtime'

// An app that cannot start ends far sooner. One that is only slow is left to it.
const START_MS = 10_000
const POLL_MS = 50
const SAID_LINES = 5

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
  const file = isPackaged ? process.execPath : await findElectron(appRoot)
  const logged = statSync(logFile(home), { throwIfNoEntry: false })?.size ?? 0
  const app = startDetached({ file, args: electronArgs(appRoot), cwd: home, env })
  await once(app, 'spawn')
  if (await comesUp(app, home)) return

  const said = (await readFile(logFile(home))).subarray(logged).toString().trim()
  const end = `The window did not open: Electron ended with ${app.signalCode ?? `status ${app.exitCode}`}.`
  const lastLines = said.split('\n').slice(-SAID_LINES).join('\n')
  throw new Error([end, lastLines, remedyFor(said, file)].filter(Boolean).join('\n\n'))
}

/** A second app hands over to the first, and ends with status 0. */
async function comesUp(app: ChildProcess, home: string): Promise<boolean> {
  for (let waited = 0; waited < START_MS; waited += POLL_MS) {
    await sleep(POLL_MS)
    if (app.exitCode !== null || app.signalCode !== null) return app.exitCode === 0
    if ((await readFile(appPidFile(home), 'utf8').catch(() => '')) === String(app.pid)) break
  }
  return true
}

function remedyFor(said: string, electron: string): string {
  if (/SUID sandbox|No usable sandbox/.test(said)) {
    const helper = shellQuote(join(dirname(electron), 'chrome-sandbox'))
    return `Chromium's sandbox needs its helper on this system:\n\n  sudo chown root ${helper} && sudo chmod 4755 ${helper}`
  }
  if (said.includes('Missing X server')) return 'The display that DISPLAY names is not there, or does not let you in.'
  // A library that is loaded late is missed with a crash, and no word.
  const install = `sudo apt-get satisfy '${DEBIAN_LIBRARIES.join(', ')}'`
  return IS_LINUX ? `See that it has its libraries. On Debian or Ubuntu:\n\n  ${install}` : ''
}
