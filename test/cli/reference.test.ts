import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { format } from 'prettier'
import { globSync } from 'tinyglobby'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { dashed } from '../../src/cli/arguments'
import { examplesOf } from '../../src/cli/examples'
import { commandSpecs } from '../../src/core/commands/specs'
import { configSchema } from '../../src/core/config/schema'
import type { CommandSpec, ParameterSpec } from '../../src/shared/core-protocol'
import { APP_ROOT } from '../support/paths'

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

type Schema = z.core.JSONSchema.JSONSchema
const LONGEST_DEFAULT = 120
// Their own pages list the keys below these.
const DESCRIBED_ELSEWHERE = /(^|\.)(guards|programs|shortcuts)$/

function takes(schema: Schema): string {
  const { type, items, minimum, maximum, exclusiveMinimum, additionalProperties: each } = schema
  if (schema.enum && schema.enum.length <= 6) return schema.enum.map((value) => `\`${value}\``).join(', ')
  if (type === 'array') return `list${(items as Schema).type === 'object' ? ' of maps' : ''}`
  if (type === 'object') return each && typeof each === 'object' && each.type === 'string' ? 'map of text' : 'map'
  if (type !== 'number' && type !== 'integer') return type === 'boolean' ? '`true`, `false`' : 'text'
  const least =
    exclusiveMinimum === undefined ? minimum !== undefined && `from ${minimum}` : `above ${exclusiveMinimum}`
  return [type, least, maximum && maximum < Number.MAX_SAFE_INTEGER && `up to ${maximum}`].filter(Boolean).join(' ')
}

function settingRows(key: string, schema: Schema): string[] {
  const { description = '', additionalProperties: each, items } = schema
  const [step, inner] = items ? ['[]', items as Schema] : typeof each === 'object' ? ['.<name>', each] : ['', schema]
  const below = DESCRIBED_ELSEWHERE.test(key) ? [] : Object.entries(inner.properties ?? {})
  const usual = JSON.stringify(schema.default) ?? ''
  const shown = /^(|\{\}|\[\])$/.test(usual) || usual.length > LONGEST_DEFAULT ? '' : `\`${usual}\``
  return [
    `| \`${key}\` | ${takes(schema)} | ${shown} | ${description} |`,
    ...below.flatMap(([name, child]) => settingRows(`${key}${step}.${name}`, child as Schema)),
  ]
}

test('the page of settings has the schema of config.yaml as it is', async () => {
  const { properties = {} } = z.toJSONSchema(configSchema, { io: 'input', unrepresentable: 'any' })
  const page = [
    '# Every setting\n\nThis page is generated from the schema of [`config.yaml`](configuration.md).\n',
    '| Key | Takes | Default | Meaning |\n| --- | --- | --- | --- |',
    ...Object.entries(properties).flatMap(([key, schema]) =>
      key === 'format' ? [] : settingRows(key, schema as Schema),
    ),
  ].join('\n')
  await expect(await format(page, { parser: 'markdown' })).toMatchFileSnapshot('../../docs/settings.md')
})

test('every link between the pages leads to a page and a heading that exist', () => {
  const anchorsOf = (path: string) =>
    [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading = '']) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = globSync(['*.md', 'docs/*.md'], { cwd: APP_ROOT, absolute: true }).flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const path = file ? join(dirname(page), file) : page
        return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)) ? [] : `${page}: ${link}`
      },
    ),
  )
  expect(broken).toEqual([])
})
