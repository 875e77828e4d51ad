import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { _electron, type ElectronApplication, type Locator, type Page } from 'playwright-core'
import { electronArgs, findElectron } from '../../src/cli/electron-runtime'
import { processesOf } from './fleet'
import { APP_ROOT } from './paths'
import type { Sandbox } from './sandbox'

export interface App {
  electron: ElectronApplication
  page: Page
  /** A pane that is on screen. */
  pane: (terminal: string) => Locator
  /** An agent's row in the sidebar. */
  row: (agent: string) => Locator
  /** A button of the dialog that is open. */
  button: (name: string | RegExp) => Locator
  /** The text that a pane shows. */
  screen: (terminal: string) => Promise<string>
  /** The terminal that has the page's keyboard. */
  focused: () => Promise<string | null>
  /** `kill -9`. */
  kill: () => Promise<void>
}

/** Starts the built app on the sandbox's home, and waits until it shows the board. `muster stop` ends it. */
export async function launchApp(sandbox: Sandbox, ...args: string[]): Promise<App> {
  const electron = await _electron.launch({
    executablePath: await findElectron(APP_ROOT),
    args: [...electronArgs(APP_ROOT), ...args],
    env: sandbox.env,
    // Playwright would otherwise force the light theme.
    colorScheme: null,
  })
  const app = await windowOf(electron, null)
  // A background core answers until the window is up, and then yields.
  const deadline = Date.now() + 60_000
  while (processesOf(sandbox, 'core.cjs').length > 0 && Date.now() < deadline) await sleep(20)
  return app
}

/** Waits for a project's own window, or for the main one. */
export async function windowOf(electron: ElectronApplication, project: string | null): Promise<App> {
  const child = electron.process()
  const isWanted = (page: Page): boolean =>
    page.url().startsWith('muster-page:') && new URL(page.url()).searchParams.get('project') === project
  const deadline = Date.now() + 60_000
  let found: Page | undefined
  while (!(found = electron.windows().find(isWanted))) {
    if (Date.now() > deadline) throw new Error(`The window of ${project ?? 'Muster'} did not open.`)
    await sleep(10)
  }
  const page = found
  await page.locator('.app').waitFor()
  const pane = (terminal: string): Locator => page.locator(`[data-terminal="${terminal}"]`)
  return {
    electron,
    page,
    pane,
    row: (agent) => page.locator(`[data-agent="${agent}"]`),
    button: (name) => page.getByRole('dialog').getByRole('button', { name, exact: true }),
    screen: async (terminal) =>
      (await pane(terminal).locator('.xterm-rows > div').allTextContents()).join('\n').replaceAll('\u00a0', ' '),
    focused: () =>
      page.evaluate(
        () =>
          document.activeElement?.closest('.xterm')?.closest<HTMLElement>('[data-terminal]')?.dataset.terminal ?? null,
      ),
    kill: async () => {
      child.kill('SIGKILL')
      await once(child, 'exit')
    },
  }
}
