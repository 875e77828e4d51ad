import { execFile, spawn } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished } from 'vitest'
import { version } from '../../package.json'
import { CoreClient } from '../../src/shared/node/core-client'
import { tryConnect } from '../../src/shared/node/rpc'
import { enterNamespace, hasNamespaces } from '../faults/namespace'
import { desktopTest as test } from '../support/fixtures'
import {
  addShop,
  expectOnScreen,
  isRunning,
  processesOf,
  spawnOne,
  spawnScript,
  statusOf,
  waitFor,
} from '../support/fleet'
import { APP_ROOT, CLAUDE } from '../support/paths'
import { IS_LONG_RUN } from '../support/programs'
import { electronDist, outputOf, type Sandbox } from '../support/sandbox'
import { bash, hold, mcp, say } from '../support/script'
import { startSshHost } from '../support/ssh-host'
import { clickNotification, recordNotifications, xdotool } from './desktop'

const LONG = { timeout: 900_000 }

const inCheckout = async (file: string, ...args: string[]) =>
  (await promisify(execFile)(file, args, { cwd: APP_ROOT })).stdout.trim()

/** Where each test installs Muster, and where it is then moved to. */
const placesIn = ({ root }: Sandbox) => ({ first: join(root, 'installed'), moved: join(root, "it's moved") })

/** Waits until a window has the keyboard and its app's own core runs. Returns the app's process. */
async function appInFront(sandbox: Sandbox) {
  await expect.poll(() => xdotool('getactivewindow', 'getwindowname')).toBe('Muster')
  await expect.poll(() => processesOf(sandbox, 'core.cjs')).toEqual([])
  await expect
    .poll(() => tryConnect(join(sandbox.musterHome, 'run/core.sock')).then((socket) => socket?.destroy()))
    .toBeDefined()
  return Number(await xdotool('getactivewindow', 'getwindowpid'))
}

const selectedAgent = ({ musterHome }: Sandbox) =>
  JSON.parse(readFileSync(join(musterHome, 'window/preferences.json'), 'utf8')).layout.selected

/** From now on `muster` is that file, and sees an empty folder in the checkout's place. */
async function useInstalled(sandbox: Sandbox, file: string) {
  sandbox.cli = [file]
  // Anyone else would be root in there, and be refused by the session bus.
  if (!hasNamespaces || process.getuid?.() !== 0) return
  const claude = join(sandbox.bin, 'claude')
  rmSync(claude)
  writeFileSync(claude, '')
  const inside = await enterNamespace(sandbox)
  await inside(`mount --bind '${CLAUDE}' '${claude}'; mount -t tmpfs none '${APP_ROOT}'`)
}

async function installWithNpm(sandbox: Sandbox, source: string) {
  const { first } = placesIn(sandbox)
  await inCheckout('npm', 'install', '--global', '--prefix', first, '--prefer-offline', '--no-audit', source)
  await useInstalled(sandbox, join(first, 'bin/muster'))
  delete sandbox.env.ELECTRON_OVERRIDE_DIST_PATH
  await addShop(sandbox, { remote: true })

  const electron = join(first, 'lib/node_modules/muster/node_modules/electron')
  const cache = join(sandbox.home, '.cache/muster')
  expect([join(electron, 'dist'), cache].filter(existsSync)).toEqual([])
  // Stands for the download, which has tests of its own.
  const wanted = JSON.parse(readFileSync(join(electron, 'package.json'), 'utf8')).version
  mkdirSync(cache, { recursive: true })
  symlinkSync(await electronDist(), join(cache, `electron-${wanted}-${process.arch}`))
}

/** The app is moved in the middle of the agent's turn. `command` is the path of `muster` within it. */
async function runToNotificationClick(sandbox: Sandbox, command: string) {
  const { model } = sandbox
  const { first, moved } = placesIn(sandbox)
  await recordNotifications()
  await spawnScript(sandbox)
  const steps = [
    hold('move'),
    bash('git push --no-verify origin HEAD:main'),
    hold('ask'),
    mcp('muster', 'update', { summary: 'Said through MCP' }),
    bash('muster update --status "Said through the CLI"'),
    say('Reported'),
  ]
  const { worktree, pid } = await spawnOne(sandbox, '--prompt', model.on('Push, then report', ...steps))
  outputOf(await sandbox.muster('open', 'shop-1'))
  const oldApp = await appInFront(sandbox)
  await model.held('move')

  renameSync(first, moved)
  sandbox.cli = sandbox.cli.with(-1, join(moved, command))
  model.release('move')
  // The guard holds the call until it knows the new place.
  await expect.poll(() => processesOf(sandbox, 'shop-2/guard').length).toBeGreaterThan(1)
  outputOf(await sandbox.muster())
  await expect.poll(() => isRunning(oldApp)).toBe(false)
  await appInFront(sandbox)
  await expect.poll(() => selectedAgent(sandbox)).toBe('shop-1')
  model.release('ask')

  expect(await waitFor(sandbox, 'blocked', 'shop-2')).toMatchObject({
    pid,
    worktree,
    summary: 'Said through MCP',
    attention: [{ detail: expect.stringContaining('muster update') }],
  })
  await expectOnScreen(sandbox, 'This push would skip the hook', 'shop-2')
  await clickNotification()
  await expect.poll(() => selectedAgent(sandbox)).toBe('shop-2')
  await sandbox.json('answer', 'shop-2', 'allow')
  await expect.poll(() => statusOf(sandbox, 'shop-2')).toMatchObject({ state: 'idle', status: 'Said through the CLI' })
  expect(readFileSync(join(sandbox.musterHome, 'agents/shop-2/hooks.jsonl'), 'utf8')).toContain('"Stop"')
}

async function copiesItselfOverSsh(sandbox: Sandbox) {
  const host = await startSshHost(sandbox, 'big')
  onTestFinished(host.dispose)
  await host.add()
  await host.addShop()
  await sandbox.json('spawn', 'shop@big', '--name', 'far', '--', 'sh', '-c', 'echo Over there; exec sleep 600')
  await expect.poll(async () => (await sandbox.muster('peek', 'far@big')).stdout).toContain('Over there')
}

test('installed from the tarball, it runs an agent to a notification click', async ({ sandbox }) => {
  const tarball = await inCheckout('npm', 'pack', '--ignore-scripts', '--pack-destination', sandbox.root)
  await installWithNpm(sandbox, join(sandbox.root, tarball))
  await runToNotificationClick(sandbox, 'bin/muster')
  if (IS_LONG_RUN) await copiesItselfOverSsh(sandbox)
})

// This installs the last commit, and not the working tree.
test('so it does from a git URL [long]', LONG, async ({ sandbox }) => {
  await installWithNpm(sandbox, `git+file://${APP_ROOT}#${await inCheckout('git', 'rev-parse', 'HEAD')}`)
  await runToNotificationClick(sandbox, 'bin/muster')
  await copiesItselfOverSsh(sandbox)
})

test('so does the packaged app, with no Node [long]', LONG, async ({ sandbox }) => {
  const { first, moved } = placesIn(sandbox)
  const release = join(sandbox.root, 'release')
  await inCheckout('npm', 'run', 'package', '--', release)
  mkdirSync(first)
  const archive = join(release, `muster-${version}-linux-${process.arch}.tar.gz`)
  await inCheckout('tar', '-xf', archive, '-C', first, '--strip-components=1')
  rmSync(release, { recursive: true })
  const system = join(sandbox.root, 'system')
  rmSync(join(sandbox.bin, 'node'))
  delete sandbox.env.ELECTRON_OVERRIDE_DIST_PATH
  await useInstalled(sandbox, join(first, 'muster'))

  // As a desktop launcher starts it: without the login shell's PATH.
  const [file, ...args] = [...sandbox.cli.slice(0, -1), join(first, 'muster-desktop'), '--no-sandbox']
  const app = spawn(file ?? '', args, { cwd: sandbox.home, env: { ...sandbox.env, PATH: system }, stdio: 'ignore' })
  const entry = join(sandbox.home, '.local/share/applications/muster.desktop')
  await expect.poll(() => existsSync(entry) && readFileSync(entry, 'utf8')).toContain('NoDisplay=false')
  const window = new CoreClient({ home: sandbox.musterHome, startCore() {} })
  const call = (command: string) => window.call({ command, input: {}, agent: null, shell: null })
  expect((await call('programs')).value).toContainEqual(expect.objectContaining({ path: join(sandbox.bin, 'claude') }))
  expect((await call('install-command')).failure).toBeNull()
  window.close()
  app.kill()
  await expect.poll(() => isRunning(app.pid ?? null)).toBe(false)

  await addShop(sandbox, { remote: true })
  await runToNotificationClick(sandbox, 'muster')
  expect(readFileSync(entry, 'utf8')).toContain(`Exec="${moved}/muster-desktop"`)
  sandbox.cli = sandbox.cli.with(-1, join(sandbox.home, '.local/bin/muster'))
  await copiesItselfOverSsh(sandbox)
})
