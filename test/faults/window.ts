import { listFolder } from '../../src/core/system/files'
import { messageOf } from '../../src/shared/text'
import type { App } from '../support/app'
import { procFile } from '../support/fleet'
import type { World } from './world'

// Playwright cannot follow a page across a crash, so the main process is asked to look.
const READ_SIDEBAR = `[...document.querySelectorAll('[data-agent]')].map(
  (row) => row.dataset.agent + ' ' + row.querySelector('[data-state]')?.dataset.state)`
const ANSWER_WITHIN_MS = 1000

/** Electron's own. They write over their environment, but share the app's process group. */
export function processesOfApp({ electron }: App) {
  const { pid } = electron.process()
  const program = (each: number) => procFile(each, 'cmdline').split(/[\0 ]/)[0]
  return listFolder('/proc')
    .map(Number)
    .filter(
      (each) =>
        Number(procFile(each, 'stat').split(') ')[1]?.split(' ')[2]) === pid &&
        /electron$|self.exe$/.test(program(each) ?? ''),
    )
}

export async function rendererOf({ electron }: App) {
  const pid = await electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0]?.webContents.getOSProcessId(),
  )
  if (!pid) throw new Error('The window has no renderer.')
  return pid
}

export function killApp(world: World, app: App) {
  world.doomed.push(...processesOfApp(app))
  app.electron.process().kill('SIGKILL')
  world.app = null
}

/** An open window shows each agent in its state. */
export async function windowFaults({ app, fleet }: World) {
  if (!app) return []
  const rows = await app.electron
    .evaluate(
      ({ BrowserWindow }, [script, withinMs]) =>
        Promise.race([
          BrowserWindow.getAllWindows()[0]?.webContents.executeJavaScript(script) as Promise<string[]>,
          new Promise<string[]>((resolve) => setTimeout(resolve, withinMs, ['no page'])),
        ]),
      [READ_SIDEBAR, ANSWER_WITHIN_MS] as const,
    )
    .catch((error: unknown) => [messageOf(error)])
  const [shown, wanted] = [rows, fleet.map(({ name, state }) => `${name} ${state}`)].map((each) => each.sort().join())
  return shown === wanted ? [] : [`false window: it shows [${shown}] for [${wanted}]`]
}
