import { format } from 'prettier'
import { expect, test } from 'vitest'
import { dashed } from '../../src/cli/arguments'
import { examplesOf } from '../../src/cli/examples'
import { commandSpecs } from '../../src/core/commands/specs'
import type { CommandSpec, ParameterSpec } from '../../src/shared/core-protocol'

const INTRODUCTION = `# Commands

This page is generated from the command table. Each command also takes \`--json\` and \`--help\`; see
[Scripting](scripting.md). A switch is turned off as \`--no-<switch>\`, and a list in a flag is separated by commas.

| Command | Does |
| --- | --- |
| \`muster\` | Opens the window, or brings it back |
| \`muster serve\` | Runs the core in the foreground, with no window |
| \`muster mcp\` | Serves these commands as [MCP tools](orchestrator.md#mcp) |
| \`muster completion <shell>\` | Prints the [completion](getting-started.md#completion) for bash, zsh or fish |
| \`muster status --watch\` | Keeps the board up to date |
`
const CALLERS = { anyone: '', managers: ' For you and the orchestrator.', user: ' For you only.' }

function spelling({ name, form, type, required }: ParameterSpec) {
  const word = dashed(name)
  if (form === 'flag') return `--${word}${type === 'boolean' ? '' : ' <value>'}`
  const shown = `${form === 'rest' ? '-- ' : ''}${word}${type === 'array' ? '…' : ''}`
  return required ? `<${shown}>` : `[${shown}]`
}

function section({ name, description, callers, parameters }: CommandSpec) {
  const examples = examplesOf(name)
  const rows = parameters.map((parameter) => `| \`${spelling(parameter)}\` | ${parameter.description} |`)
  return [
    `## ${name}\n`,
    `${description}.${CALLERS[callers]}\n`,
    ...(examples.length > 0 ? ['```sh', ...examples, '```\n'] : []),
    ...(rows.length > 0 ? ['| Takes | Meaning |', '| --- | --- |', ...rows] : []),
  ].join('\n')
}

test('the reference page has the command table as it is', async () => {
  const page = await format([INTRODUCTION, ...commandSpecs().map(section)].join('\n\n'), { parser: 'markdown' })
  await expect(page).toMatchFileSnapshot('../../docs/commands.md')
})
