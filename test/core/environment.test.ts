import { cpSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { loginEnvironment } from '../../src/core/system/login-shell'
import { lastWake } from '../../src/core/system/sleep-watch'
import { connect } from '../support/direct'
import { test } from '../support/fixtures'
import { addShop, expectOnScreen, waitFor } from '../support/fleet'
import { APP_ROOT } from '../support/paths'
import { outputOf, writeFiles } from '../support/sandbox'
import { bash, say, script } from '../support/scripted-model'
import { writeScript } from './work'

function stopTheClock() {
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
}

test("the window's agents get the login shell's PATH, though its start-up asks a question", async ({ sandbox }) => {
  const profile = `printf 'Update? [y/n] '; read -r ANSWER; export ANSWER PATH=~/tools:'${sandbox.env.PATH}'`
  writeFiles(sandbox.home, { '.profile': `${profile}\nalias short=found\n` })
  for (const path of ['tools/found', 'tools/chosen', 'elsewhere/chosen'])
    writeScript(join(sandbox.home, path), `echo "${path} $1 [$ANSWER]"`)
  sandbox.configure({ programs: { chosen: { command: '~/elsewhere/chosen' } } })
  await addShop(sandbox)
  const call = connect(sandbox, null)
  await call('spawn', { project: 'shop', command: ['found', 'yes'] })
  await call('spawn', { project: 'shop', program: 'chosen' })
  await expectOnScreen(sandbox, 'tools/found yes []')
  await expectOnScreen(sandbox, 'elsewhere/chosen', 'shop-2')
  const { failure } = await call('spawn', { project: 'shop', program: 'short' })
  expect(failure?.message).toMatch(/not on PATH \(.*home\/tools:.*programs\.short\.command/)
})

test.for([
  ['fish', '.config/fish/config.fish', 'set -x PATH ~/tools $PATH'],
  ['zsh', '.zshrc', 'export PATH=~/tools:$PATH'],
] as const)('so they do from %s', async ([shell, file, line], { sandbox }) => {
  sandbox.env.SHELL = `/usr/bin/${shell}`
  writeFiles(sandbox.home, { [file]: `echo Welcome\n${line}\n` })
  // Without this folder, fish would read every manual page in the background.
  sandbox.folder('.local/share/fish/generated_completions')
  writeScript(join(sandbox.home, 'tools/found'), 'echo "it runs"')
  await addShop(sandbox)
  await connect(sandbox, null)('spawn', { project: 'shop', command: ['found'] })
  await expectOnScreen(sandbox, 'it runs')
})

test("a login shell that hangs is given up, and Muster's own environment is used", async ({ sandbox }) => {
  const shell = join(sandbox.bin, 'hanging')
  writeScript(shell, 'exec sleep 600')
  vi.stubEnv('SHELL', shell)
  const complaint = vi.spyOn(console, 'error').mockReturnValue()
  onTestFinished(() => void vi.unstubAllEnvs())
  stopTheClock()
  const reading = loginEnvironment()
  vi.advanceTimersByTime(10_000)
  expect((await reading).SHELL).toBe(shell)
  expect(complaint).toHaveBeenCalledWith(expect.stringContaining('gave no environment'))
})

test("an agent gets a terminal type and a UTF-8 locale, unless there is one of the user's", async ({ sandbox }) => {
  await addShop(sandbox)
  const { LANG: _lang, TERM: _term, ...bare } = sandbox.env
  const command = ['sh', '-c', 'echo "$TERM $LANG,$LC_ALL"']
  const cases = [
    [{}, /^xterm-256color \S+\.UTF-8,$/],
    [{ LANG: 'POSIX' }, / POSIX,$/],
    [{ LC_ALL: 'C' }, / ,C$/],
  ] as const
  for (const [index, [locale, expected]] of cases.entries()) {
    await connect(sandbox, { cwd: sandbox.home, env: { ...bare, ...locale } })('spawn', { project: 'shop', command })
    expect((await waitFor(sandbox, 'exited', `shop-${index + 1}`)).lastLine).toMatch(expected)
  }
})

test('hooks and transcripts work with spaces in the installation and a link in the home', async ({ sandbox }) => {
  const installed = sandbox.folder("My Apps/Muster's (v2)")
  cpSync(join(APP_ROOT, 'out/main'), join(installed, 'out/main'), { recursive: true })
  for (const name of ['node_modules', 'resources']) symlinkSync(join(APP_ROOT, name), join(installed, name))
  symlinkSync(sandbox.folder('real_home.v2'), sandbox.musterHome)
  outputOf(await sandbox.run('node', [join(installed, 'out/main/cli.cjs'), 'status']))
  await addShop(sandbox)
  await sandbox.json('spawn', 'shop', '--prompt', script(bash('ls'), say('Listed')))
  expect(await waitFor(sandbox, 'idle,blocked')).toMatchObject({ lastMessage: 'Listed', tokens: { output: 40 } })
  expect((await sandbox.muster('log', 'shop-1')).stdout).toContain('← README.md')
  const launcher = join(sandbox.musterHome, 'bin/muster')
  expect(outputOf(await sandbox.run('cat', [launcher]))).toContain('My Apps')
  expect(outputOf(await sandbox.run(launcher, ['status']))).toContain('shop-1')
})

test('a gap in the clock counts as a sleep, and time that merely passes does not', () => {
  stopTheClock()
  const before = lastWake()
  vi.advanceTimersByTime(3_600_000)
  expect(lastWake()).toBe(before)
  vi.setSystemTime(Date.now() + 3_600_000)
  expect(lastWake()).toBe(Date.now())
})
