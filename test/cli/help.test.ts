import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { spawn } from 'node-pty'
import { expect, onTestFinished } from 'vitest'
import { parseArguments } from '../../src/cli/arguments'
import { EXAMPLES } from '../../src/cli/examples'
import type { Command } from '../../src/core/commands/command'
import { commandSpecs } from '../../src/core/commands/specs'
import { commands } from '../../src/core/commands/table'
import { test } from '../support/fixtures'
import { addShop, spawnScript } from '../support/fleet'
import { writeFiles } from '../support/sandbox'

test('every example is a right call', () => {
  const specs = commandSpecs()
  for (const line of EXAMPLES) {
    const words = line.match(/"[^"]*"|\S+/g)?.map((word) => word.replaceAll('"', '')) ?? []
    const call = parseArguments(specs, words)
    if (call.kind !== 'command') expect.unreachable(line)
    const { input } = (commands as Record<string, Command>)[call.spec.name] ?? expect.unreachable(line)
    expect(input.safeParse(call.input).error, line).toBeUndefined()
  }
})

test('help has examples, and a mistyped command or name gets the right one', async ({ sandbox }) => {
  await addShop(sandbox)
  await spawnScript(sandbox, '', '--name', 'checkout')
  const said = async (line: string) => Object.values(await sandbox.muster(...line.split(' '))).join(' ')
  expect(await said('--help')).toMatch(/^0 .*Examples:\n {2}muster project add/s)
  expect(await said('project set --help')).toMatch(/Examples:\n {2}muster project set shop/)
  expect(await said('statsu')).toMatch(/^2 .*Did you mean status\?/s)
  expect(await said('peek Chekout')).toMatch(/^1 .*Did you mean checkout\?/s)
  expect(await said('spawn shpo')).toContain('Did you mean shop?')
  expect(await said('spawn shop --role reveiwer')).toContain('Did you mean reviewer?')
  expect(await said('peek nothing-alike')).not.toContain('Did you mean')
})

const SHELLS = {
  bash: { args: ['--norc'], setUp: 'eval "$(muster completion bash)"' },
  zsh: { args: ['-f'], setUp: 'autoload -U compinit && compinit -uD && eval "$(muster completion zsh)"' },
  fish: { args: ['--no-config'], setUp: 'muster completion fish | source' },
}

test.for(Object.entries(SHELLS))(
  '%s completes commands, names, flags, values and paths',
  async ([shell, how], { sandbox }) => {
    await addShop(sandbox)
    await spawnScript(sandbox, '', '--name', 'checkout')
    // It answers only for completion, and otherwise prints what the line has become.
    const script = `#!/bin/sh
case "$*" in
  'complete -- peek far'*) echo far@big ;;
  complet*) exec ${sandbox.musterHome}/bin/muster "$@" ;;
  *) echo "ran[$*]" ;;
esac
`
    writeFileSync(join(sandbox.bin, 'muster'), script, { mode: 0o755 })
    writeFiles(sandbox.home, { 'notes.md': '' })
    const terminal = spawn(shell, how.args, { cwd: sandbox.home, env: { ...sandbox.env, TERM: 'dumb' }, cols: 200 })
    onTestFinished(() => terminal.kill('SIGKILL'))
    let screen = ''
    terminal.onData((data) => (screen += data))
    terminal.write(`${how.setUp}; muster ready\r`)
    await expect.poll(() => screen).toContain('ran[ready]')
    for (const [typed, wanted] of [
      ['wai\tch\t--st\tbl\t', 'wait checkout --state blocked'],
      ['proj\tse\tsh\t', 'project set shop'],
      ['handoff --file not\t', 'handoff --file notes.md'],
      ['peek far@b\t', 'peek far@big'],
    ]) {
      terminal.write(`muster ${typed}\r`)
      await expect.poll(() => screen).toContain(`ran[${wanted}]`)
    }
  },
)
