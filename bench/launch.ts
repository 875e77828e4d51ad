import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { electronArgs, findElectron } from '../src/cli/electron-runtime'
import { APP_ROOT } from '../test/support/paths'
import type { Sandbox } from '../test/support/sandbox'
import { inTime, until } from './measure'
import { assertRunning } from './workbench'

export const AGENTS = 20

const PRINTER = String.raw`for line in {1..1000}; do printf '\e[3%dm%04d\e[m %080d\n' $((line % 7)) $line 0; done
echo "$MUSTER_AGENT is ready."; exec cat`

const BARE_APP = {
  'package.json': '{ "name": "bare", "main": "main.cjs" }',
  'index.html': '<div class="xterm-rows">It is ready.</div>',
  'main.cjs': `const { app, BrowserWindow, Menu } = require('electron')
Menu.setApplicationMenu(null)
app.whenReady().then(() => new BrowserWindow({ width: 1520, height: 940 }).loadFile('index.html'))`,
}

// Both apps load this first. A debugger would add its own time and memory to both, and flatter the ratio.
// It looks just after each frame, so on both sides the text has been drawn.
const PROBE = `require('electron').app.once('web-contents-created', (_, page) => page.once('dom-ready', () =>
  page.executeJavaScript(\`new Promise(function look(done) {
    const isThere = () => document.querySelector('.xterm-rows')?.textContent.includes('is ready.')
    requestAnimationFrame(() => setTimeout(() => (isThere() ? done() : look(done))))
  })\`).then(() => console.log('painted'))))`

/** Starts agents that have 1,000 lines each, and gives their names. */
export async function startPrinters(sandbox: Sandbox): Promise<string[]> {
  const agents = await sandbox.json('spawn', 'shop', '--count', `${AGENTS}`, '--', 'bash', '-c', PRINTER)
  assertRunning(agents, AGENTS)
  await until('all have printed', async () =>
    (await sandbox.json('status')).every(({ lastLine }) => lastLine?.endsWith('is ready.')),
  )
  return agents.map(({ name }) => name)
}

/** Starts Muster or a bare Electron window, measures it once its text is painted, and quits it. */
export async function withApp<Figure>(
  sandbox: Sandbox,
  side: 'muster' | 'bare',
  measure: (app: { pid: number; startMs: number }) => Figure | Promise<Figure>,
): Promise<Figure> {
  const bare = sandbox.folder('bare', { ...BARE_APP, 'probe.cjs': PROBE })
  const args = ['--require', join(bare, 'probe.cjs'), ...electronArgs(side === 'bare' ? bare : APP_ROOT)]
  const electron = await findElectron(APP_ROOT)
  const start = performance.now()
  const app = spawn(electron, args, { env: sandbox.env, stdio: ['ignore', 'pipe', 'ignore'] })
  const exited = once(app, 'exit')
  try {
    const painted = new Promise((resolve) =>
      createInterface(app.stdout).on('line', (line) => line === 'painted' && resolve(line)),
    )
    await inTime(`the ${side} window is painted`, painted)
    return await measure({ pid: app.pid ?? NaN, startMs: performance.now() - start })
  } finally {
    app.kill()
    await exited
    // Waits for the core that takes over, so that its start is not in the next figure.
    await sandbox.json('status')
  }
}
