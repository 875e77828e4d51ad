import { spawn as spawnPty } from 'node-pty'
import { spawn } from 'node:child_process'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { FleetEvent } from '../../src/shared/agent'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, isRunning, spawnOne, spawnScript, statusOf, waitFor } from '../support/fleet'
import { CLI } from '../support/paths'
import type { Sandbox } from '../support/sandbox'
import { bash, hold, say, script } from '../support/scripted-model'
import { bareTerminal, textOf } from '../support/viewer'

/** Runs the CLI in a terminal that, like any real one, answers queries. */
function inTerminal(sandbox: Sandbox, ...args: string[]) {
  const size = { cols: 60, rows: 20 }
  const xterm = bareTerminal(size)
  const pty = spawnPty(process.execPath, [CLI, ...args], { ...size, env: sandbox.env })
  pty.onData((data) => xterm.write(data))
  xterm.onData((data) => pty.write(data))
  onTestFinished(() => pty.kill())
  return {
    pty,
    xterm,
    text: () => textOf(xterm),
    exit: new Promise<number>((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode))),
  }
}

test('the board is one line an agent, most urgent first, and fits the terminal', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox)
  await spawnScript(sandbox, '', '--name', '日本語')
  const board = inTerminal(sandbox, 'status', '--watch')
  await expect.poll(board.text).toMatch(/^shop-1 {2}unknown.*\n日本語 {2}unknown.*$/)
  await sandbox.json('notify', '見て'.repeat(50), '--agent', '日本語')
  await expect.poll(board.text).toMatch(/^日本語 {2}unknown.*Says: 見て.*…\nshop-1.*$/)
})

test('attach is the live terminal, answers no query, and detaches', async ({ sandbox }) => {
  await addShop(sandbox)
  const { pid } = await spawnOne(
    sandbox,
    '--',
    'sh',
    '-c',
    'echo earlier; read go; stty size; stty -icanon; printf "\\033[6n"; cat -v',
  )
  const attached = inTerminal(sandbox, 'attach', 'shop-1')
  await expect.poll(attached.text).toContain('earlier')
  attached.pty.write('\r')
  await expect.poll(attached.text).toMatch(/20 60\n.*R/)
  attached.pty.write('é')
  await expect.poll(attached.text).toContain('é')
  // Once echoed by the terminal, and once by cat.
  expect(attached.text().match(/\d+;\d+R/g)).toHaveLength(2)
  attached.pty.write('\x1c')
  expect(await attached.exit).toBe(0)
  expect(isRunning(pid)).toBe(true)
  expect((await sandbox.musterWith({ env: { MUSTER_AGENT: 'shop-1' } }, 'attach', 'shop-1')).stderr).toContain(
    'Only the user',
  )
})

test('log prints the conversation', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnOne(
    sandbox,
    '--prompt',
    sandbox.model.on('List the files', say('Looking.'), bash('ls'), say('One file.\n\x1b[2JNo more.')),
  )
  await waitFor(sandbox, 'idle')
  expect((await sandbox.muster('log', 'shop-1')).stdout).toMatch(
    /^\d{4}-.*\n❯ List the files\n● Looking.\n {2}→ Bash ls\n {2}← README.md\n● One file.\n {2}.*No more.\n$/,
  )
  expect((await sandbox.muster('log', 'shop-1')).stdout).not.toContain('\x1b')
})

test('events stream as JSON lines, and run the commands of the config', async ({ sandbox }) => {
  sandbox.configure({ on: [{ event: 'failed', run: 'cat >>"$HOME/handled-$MUSTER_EVENT_AGENT"' }] })
  await addShop(sandbox)
  const streaming = spawn(process.execPath, [CLI, 'events', '--after', '0'], { env: sandbox.env })
  let output = ''
  streaming.stdout.on('data', (data: Buffer) => (output += data.toString()))
  await spawnOne(sandbox, '--', 'sh', '-c', `echo '$(touch "$HOME/ran")'; exit 3`)
  const events = () =>
    output
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line) as FleetEvent)
  await expect.poll(() => events().at(-1)).toMatchObject({ agent: 'shop-1', event: 'attention', reason: 'failed' })
  expect([events()[0], events().at(-2)]).toMatchObject([{ event: 'added' }, { event: 'state', state: 'exited' }])
  const handled = join(sandbox.home, 'handled-shop-1')
  await expect
    .poll(() => existsSync(handled) && readFileSync(handled, 'utf8'))
    .toBe(`${JSON.stringify(events().at(-1))}\n`)
  expect(existsSync(join(sandbox.home, 'ran'))).toBe(false)
  await sandbox.muster('stop')
  await expect.poll(() => streaming.exitCode).not.toBeNull()
})

test('an agent records its own details, and live values win', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(
    sandbox,
    'muster update --summary "Fix cart" --issue 7 --pr https://example.com/o/r/pull/12; muster update --status testing --branch other; echo said',
  )
  await expectOnScreen(sandbox, 'said')
  expect(await statusOf(sandbox)).toMatchObject({
    summary: 'Fix cart',
    status: 'testing',
    issue: '7',
    pr: { number: 12, url: 'https://example.com/o/r/pull/12' },
    branch: 'shop-1',
    warnings: ['It says that its branch is other, but its worktree is on shop-1.'],
  })
})

test('a worktree or branch that was changed by hand is explained', async ({ sandbox }) => {
  await addShop(sandbox)
  const { worktree } = await spawnScript(sandbox)
  const after = async (change: () => unknown) => {
    change()
    return (await statusOf(sandbox)).warnings.join()
  }
  const git = (...args: string[]) => after(() => sandbox.git(worktree, ...args))
  expect(await git('switch', '-c', 'other')).toContain('switched from shop-1 to other')
  expect(await git('switch', 'shop-1')).toBe('')
  expect(await git('branch', '--move', 'better')).toContain('shop-1 was renamed to better')
  expect(await git('switch', 'other')).toContain('shop-1 was deleted')
  expect(await after(() => rmSync(join(worktree, '.git')))).toContain('no longer a git worktree')
  await sandbox.muster('stop')
  expect(await sandbox.muster('resume', '--all')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no longer a git worktree'),
  })
  expect(await after(() => rmSync(worktree, { recursive: true }))).toContain('was deleted or moved')
})

test('a turn with no sign of life is stale, and one that is cut off says so', async ({ sandbox }) => {
  sandbox.configure({ staleAfter: 1 })
  await addShop(sandbox)
  await spawnOne(sandbox, '--prompt', script(hold()))
  await expect.poll(() => statusOf(sandbox)).toMatchObject({ state: 'working', attention: [{ reason: 'stale' }] })
  await sandbox.muster('stop')
  expect((await sandbox.muster('status')).stdout).toMatch(/asleep.*Cut off in a turn/)
  await sandbox.json('resume', '--all')
  expect((await waitFor(sandbox, 'idle')).cutOff).toBe(false)
})
