import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { electronArgs, findElectron } from '../../src/cli/electron-runtime'
import { DEFAULT_LAYOUT } from '../../src/shared/bridge'
import { hasDisplay } from '../../src/shared/node/platform'
import { messageOf } from '../../src/shared/text'
import { cleaningUp } from '../../test/support/cleaning-up'
import { APP_ROOT } from '../../test/support/paths'
import { createSandbox, electronDist, writeFiles } from '../../test/support/sandbox'
import { addDemoProject, spawnDemoAgents } from './fleet'

// Claude Code picks light or dark as it starts, so the window should be there first.
const WINDOW_HEAD_START_MS = 3000

function giveUp(cause: unknown): never {
  console.error(messageOf(cause))
  process.exit(1)
}

if (!hasDisplay()) giveUp('There is no display to show the demo on.')
process.env.ELECTRON_OVERRIDE_DIST_PATH = await electronDist().catch(giveUp)
const sandbox = await createSandbox({ desktop: true })
const services = new AbortController()
await cleaningUp(
  () => {
    services.abort()
    return sandbox.dispose()
  },
  async () => {
    await addDemoProject(sandbox, services.signal)
    const preferences = { layout: { ...DEFAULT_LAYOUT, grid: 4 }, maximized: true }
    writeFiles(sandbox.musterHome, { 'window/preferences.json': JSON.stringify(preferences) })
    const app = spawn(await findElectron(APP_ROOT), electronArgs(APP_ROOT), {
      env: sandbox.env,
      stdio: ['ignore', 'ignore', 'inherit'],
      detached: true,
    })
    console.log(`The demo runs in ${sandbox.root}. Quit Muster or press Ctrl+C to end it and remove that folder.`)
    const closed = once(app, 'exit')
    if (await Promise.race([sleep(WINDOW_HEAD_START_MS, true), closed.then(() => false)]))
      await spawnDemoAgents(sandbox)
    await closed
    process.exitCode = app.exitCode ?? 1
  },
)
