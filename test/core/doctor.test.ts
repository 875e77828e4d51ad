import { rmSync } from 'node:fs'
import { createConnection } from 'node:net'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { CoreApi } from '../../src/shared/core-protocol'
import type { Finding } from '../../src/shared/doctor'
import { socketPath } from '../../src/shared/node/home'
import { rpc } from '../../src/shared/node/rpc'
import { test } from '../support/fixtures'
import { addShop, spawnOne, spawnScript, waitFor } from '../support/fleet'
import { CLI } from '../support/paths'
import type { Sandbox } from '../support/sandbox'
import { kill, writeScript } from './work'

async function doctor(sandbox: Sandbox, env = {}) {
  const { status, stdout } = await sandbox.musterWith({ env }, 'doctor', '--json')
  const findings = JSON.parse(stdout) as Finding[]
  return { status, findings, faults: findings.filter(({ ok }) => !ok) }
}

test('a sound set-up has no fault, and no token is printed', async ({ sandbox }) => {
  sandbox.configure({ programs: { unused: {} } })
  await addShop(sandbox)
  await spawnScript(sandbox)
  sandbox.commit((await spawnScript(sandbox)).worktree, { a: 'a' })
  await kill(sandbox, 'shop-2')
  const { status, stdout } = await sandbox.musterWith({ env: { ANTHROPIC_AUTH_TOKEN: 'sk-secret' } }, 'doctor')
  expect(status).toBe(0)
  for (const line of [/git: Version 2/, /claude: .*logged in/, /unused: Not installed/, /leftovers: None/, /disk: /])
    expect(stdout).toMatch(line)
  expect(stdout).not.toContain('sk-secret')
})

test('an old git, a missing log-in and a missing program are faults', async ({ sandbox }) => {
  writeScript(join(sandbox.bin, 'git'), 'echo git version 2.9.5')
  expect(await doctor(sandbox, { ANTHROPIC_AUTH_TOKEN: '' })).toMatchObject({
    status: 1,
    faults: [
      { check: 'git', remedy: 'Install git 2.38 or later.' },
      { check: 'claude', remedy: 'Run "claude auth login".' },
    ],
  })
  rmSync(join(sandbox.bin, 'git'))
  sandbox.configure({ program: 'nonesuch' })
  expect((await doctor(sandbox, { ANTHROPIC_AUTH_TOKEN: '' })).faults).toMatchObject([{ check: 'nonesuch' }])
})

test('a low limit gets advice', async ({ sandbox }) => {
  const { status, stdout } = await sandbox.run('sh', ['-c', 'ulimit -n 256; node "$0" doctor', CLI])
  expect([status, stdout]).toEqual([0, expect.stringMatching(/note +descriptors: The limit is 256.*\n.*ulimit -Hn/)])
})

test('a window on a desktop with no notification service is a fault, and clicks, focus and the tray get advice', async ({
  sandbox,
}) => {
  await sandbox.json('status')
  const socket = createConnection(socketPath(sandbox.musterHome, 'core'))
  await rpc<CoreApi>(socket, { board: () => {}, stopped: () => {} }).subscribe({ window: true })
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${sandbox.root}/bus` }
  writeScript(join(sandbox.bin, 'dbus-send'), 'exit 1')
  expect((await doctor(sandbox, env)).faults).toMatchObject([{ check: 'notifications' }])
  writeScript(join(sandbox.bin, 'dbus-send'), 'exit 0')
  expect((await doctor(sandbox, env)).faults).toEqual([])
  socket.destroy()
  const desktop = async (more: object) => {
    const { findings } = await doctor(sandbox, { ...env, DISPLAY: ':0', ...more })
    return findings.filter(({ check }) => /notifications|focus|tray/.test(check)).map(({ remedy }) => remedy)
  }
  expect(await desktop({ WAYLAND_DISPLAY: 'wayland-0', XDG_CURRENT_DESKTOP: 'ubuntu:GNOME' })).toEqual(
    ['status bar', 'by hand', 'AppIndicator'].map((words) => expect.stringContaining(words)),
  )
  writeScript(join(sandbox.bin, 'dbus-send'), `echo 'string "actions"'; echo boolean true`)
  writeScript(join(sandbox.bin, 'xprop'), 'echo _NET_ACTIVE_WINDOW')
  expect(await desktop({})).toEqual([null, null, null])
})

test('leftovers are named, are no fault, and go with their remedies', async ({ sandbox }) => {
  const repo = await addShop(sandbox)
  await spawnOne(sandbox, '--', 'sh', '-c', 'trap "" HUP; sleep 600 >/dev/null 2>&1 </dev/null &')
  await waitFor(sandbox, 'exited')
  const folder = sandbox.folder('.muster/worktrees/stray')
  const gone = join(sandbox.musterHome, 'worktrees/gone')
  sandbox.git(repo, 'worktree', 'add', '--detach', gone)
  rmSync(gone, { recursive: true })
  for (const branch of ['shop-9', 'shop-window']) sandbox.git(repo, 'branch', branch)
  const { status, findings } = await doctor(sandbox)
  const leftovers = findings.filter(({ check }) => check.startsWith('leftover'))
  expect([status, leftovers]).toMatchObject([
    0,
    [{ detail: folder }, { check: 'leftover worktree' }, { detail: 'shop-9' }, { check: 'leftover processes' }],
  ])
  rmSync(folder, { recursive: true })
  for (const { remedy } of leftovers.slice(1)) await sandbox.run('sh', ['-c', remedy?.split(': ')[1] ?? ''])
  expect((await doctor(sandbox)).findings.at(-1)).toMatchObject({ check: 'leftovers', detail: 'None' })
})
