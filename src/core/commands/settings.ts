import { homedir } from 'node:os'
import { delimiter, join, resolve } from 'node:path'
import { parse } from 'yaml'
import { z } from 'zod'
import { messageOf } from '../../shared/text'
import { findPrograms } from '../doctor/tools'
import { UsageError } from '../errors'
import { linkLauncher } from '../system/launcher'
import { command } from './command'
import * as field from './fields'

// The names under these may hold dots themselves. No key begins with a digit, so "gpt-4.1" is all name.
const NAMED =
  /^(programs|projects|services|prices|hosts)\.(.+?)(?:\.((?:env|templates|guards|checks)\.[^.]+|[a-z]\w*))?$/

function pathOf(key: string): string[] {
  const [, map, name, rest] = NAMED.exec(key) ?? []
  return map && name ? [map, name, ...(rest?.split('.') ?? [])] : key.split('.')
}

function valueOf(text: string): unknown {
  try {
    return parse(text) ?? null
  } catch (error) {
    throw new UsageError(`The value is not YAML. Put text in quotes. ${messageOf(error).split('\n')[0]}`)
  }
}

export const settingsCommands = {
  'config get': command({
    description: 'Print the settings in force, with their defaults',
    input: z.strictObject({ host: field.host }),
    callers: 'user',
    readOnly: true,
    prints: 'json',
    run: ({ config: { current, path, problem } }) => ({ path, problem, settings: current }),
  }),

  'config set': command({
    description: 'Change one setting in config.yaml, keeping its comments',
    input: z.strictObject({
      key: z.string().min(1).describe('Such as theme, or notifications.sound'),
      value: field.argument.describe('As YAML; "" restores the default'),
      host: field.host,
    }),
    positional: ['key', 'value'],
    callers: 'user',
    prints: 'nothing',
    run({ config }, { key, value }) {
      const path = pathOf(key)
      config.edit(path.slice(0, -1), { [path.at(-1) ?? '']: valueOf(value) })
      return { key }
    },
  }),

  'install-command': command({
    description: 'Put the "muster" command on your PATH, as a link that follows the app when it moves',
    input: z.strictObject({
      folder: z.string().min(1).optional().describe('Where the link goes; ~/.local/bin by default'),
    }),
    callers: 'user',
    hosts: 'here',
    prints: 'text',
    async run({ home }, input, call) {
      const folder = input.folder ? resolve(call.cwd, input.folder) : join(homedir(), '.local', 'bin')
      const link = linkLauncher(home, folder)
      if (!(await call.environment()).PATH?.split(delimiter).includes(folder))
        call.note(`${folder} is not on your PATH. Add it in your shell's start-up file.`)
      return `Installed ${link}.`
    },
  }),

  programs: command({
    description: 'List the programs, where each is installed, and whether it is logged in',
    input: z.strictObject({ host: field.host }),
    callers: 'user',
    readOnly: true,
    prints: 'fields',
    run: async (core, _, call) => findPrograms(core, await call.environment()),
  }),
}
