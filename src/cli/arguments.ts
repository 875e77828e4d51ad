import { Argument, Command, InvalidArgumentError, Option } from 'commander'
import { version } from '../../package.json'
import type { CommandSpec, ParameterSpec } from '../shared/core-protocol'
import { examplesOf } from './examples'

const SHELLS = ['bash', 'zsh', 'fish'] as const
export type Shell = (typeof SHELLS)[number]

/** Those that are not in the command table, since they need no core or outlast one. */
export const OWN_COMMANDS = ['serve', 'mcp', ...SHELLS.map((shell) => `completion ${shell}`)]

export function dashed(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)
}

function helpWithExamples(command?: string): string {
  const lines = examplesOf(command)
  return lines.length > 0 ? ['\nExamples:', ...lines].join('\n  ') : ''
}

export interface CommandCall {
  kind: 'command'
  spec: CommandSpec
  input: Record<string, unknown>
  json: boolean
  watch: boolean
  /** The file for a page; true for the usual place. */
  html: string | boolean
}

type Invocation =
  | CommandCall
  | { kind: 'window' }
  | { kind: 'serve' }
  | { kind: 'mcp'; manager: boolean }
  | { kind: 'link'; to: 'core' | 'host' }
  | { kind: 'completion'; shell: Shell }
  | { kind: 'complete'; words: string[] }

/** Throws a CommanderError after it has printed help, or why the call is wrong. */
export function parseArguments(specs: CommandSpec[], argv: string[]): Invocation {
  let invocation: Invocation = { kind: 'window' }
  if (argv.length === 0) return invocation
  if (argv[0] === 'complete') return { kind: 'complete', words: argv.slice(2) }
  const root = new Command('muster')
    .description('Run a fleet of coding agents. With no command, opens the window.')
    .version(version)
    .option('--json', 'Print the result as JSON')
    .addHelpText('after', () => helpWithExamples())
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
  root.enablePositionalOptions()
  const dashes = argv.includes('--') ? argv.indexOf('--') : argv.length
  // A prompt may begin like a list. No flag has a space in its name.
  const hasDashedText = argv.slice(0, dashes).some((arg) => /^-[^=]*\s/.test(arg)) && argv[0] !== 'spawn'
  // Declaring all commands takes longer than running one, so the others are declared only for help and mistakes.
  const named = specs.filter(({ name }) => name.split(' ')[0] === argv[0])
  for (const spec of named.length > 0 ? named : specs) {
    const command = declare(root, spec)
      .allowUnknownOption(hasDashedText)
      .action(() => {
        const { json, watch, html, ...input } = command.optsWithGlobals<Record<string, unknown>>()
        const inForm = (form: ParameterSpec['form']): ParameterSpec[] =>
          spec.parameters.filter((parameter) => parameter.form === form)
        for (const [index, { name }] of inForm('argument').entries()) input[name] = command.processedArgs[index]
        for (const { name } of inForm('rest')) input[name] = argv.slice(dashes + 1)
        invocation = {
          kind: 'command',
          spec,
          input,
          json: json === true,
          watch: watch === true,
          html: typeof html === 'string' ? html : html === true,
        }
      })
  }
  if (named.length === 0) {
    root
      .command('serve')
      .description('Run the core in the foreground, with no window')
      .option('--json', 'Has no effect, since nothing is printed to stdout')
      .action(() => void (invocation = { kind: 'serve' }))
    root
      .command('mcp')
      .description("Serve Muster's commands as MCP tools, on stdin and stdout")
      .addOption(new Option('--manager', "Also list the orchestrator's tools").hideHelp())
      .action(({ manager = false }: { manager?: boolean }) => void (invocation = { kind: 'mcp', manager }))
    root
      .command('completion')
      .description("Print the script that completes Muster's commands and names in a shell")
      .addArgument(new Argument('<shell>').choices(SHELLS))
      .action((shell: Shell) => void (invocation = { kind: 'completion', shell }))
    root
      .command('link <to>', { hidden: true })
      .action((to: string) => void (invocation = { kind: 'link', to: to === 'host' ? to : 'core' }))
  }
  const takesRest = named.some(({ parameters }) => parameters.some(({ form }) => form === 'rest'))
  root.parse(takesRest ? argv.slice(0, dashes) : argv, { from: 'user' })
  return invocation
}

function declare(root: Command, { name, description, parameters }: CommandSpec): Command {
  const [first = '', second] = name.split(' ')
  const parent = second
    ? (root.commands.find((group) => group.name() === first) ??
      root.command(first).description(`See "muster ${first} --help"`))
    : root
  const command = parent
    .command(second ?? first)
    .description(description)
    .addHelpText('after', () => helpWithExamples(name))
    .option('--json', 'Print the result as JSON')
  if (name === 'status') command.option('--watch', 'Keep it up to date')
  if (name === 'prs')
    command.option('--html [file]', 'Write them as a page: to that file, a pipe, or prs.html in the home')
  for (const parameter of parameters) {
    const word = dashed(parameter.name)
    if (parameter.form === 'rest') {
      command.usage(`${command.usage()} [-- ${word}...]`).addHelpText('after', `\nAfter --: ${parameter.description}`)
    } else if (parameter.form === 'argument') {
      const shown = parameter.type === 'array' ? `${word}...` : word
      command.argument(parameter.required ? `<${shown}>` : `[${shown}]`, parameter.description)
    } else if (parameter.type === 'boolean') {
      command.option(`--${word}`, parameter.description).addOption(new Option(`--no-${word}`).hideHelp())
    } else {
      const option = new Option(`--${word} <value>`, parameter.description).makeOptionMandatory(parameter.required)
      command.addOption(option.argParser((text: string, earlier: unknown) => parseValue(parameter.type, text, earlier)))
    }
  }
  return command
}

function parseValue(type: ParameterSpec['type'], text: string, earlier: unknown): unknown {
  if (type === 'array') return [earlier ?? [], text.split(',').map((item) => item.trim())].flat()
  if (type !== 'number') return text
  if (!text.trim() || !Number.isFinite(Number(text))) throw new InvalidArgumentError('It must be a number.')
  return Number(text)
}
