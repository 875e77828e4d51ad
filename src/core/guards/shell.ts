import { homedir } from 'node:os'
import { basename, isAbsolute } from 'node:path'
import { forEachChild, parse, type Command, type Redirect, type SyntaxNode, type Word } from 'unbash'

export interface Argument {
  value: string
  /** False if the shell will put something else in its place. */
  isKnown: boolean
}

/** One simple command. A wrapper such as `env` gives one for itself, and one for what it runs. */
export interface Step {
  /** Without its folder. Empty for a lone redirection or assignment. */
  name: string
  args: Argument[]
  /** The variables that it sets. */
  sets: string[]
  /** The files that its output is redirected to. */
  outputs: Argument[]
  /** Null after a `cd` to a place that cannot be known. */
  cwd: string | null
  /** All that it does is run the steps that follow it. */
  isWrapper: boolean
  /** Its here-document. */
  input?: string
}

const SHELLS = /^(sh|bash|zsh|dash|ksh)$/
/** Commands that run their arguments, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: /^-[ugCDh]$/,
    env: /^(-u|--unset)$/,
    timeout: /^-[sk]$/,
    nice: /^-n$/,
    xargs: /^-[IndPLsEa]$/,
    npx: /^(-p|--package)$/,
    exec: /^-a$/,
    watch: /^-n$/,
    dotenv: /^-[ef]$/,
    ...Object.fromEntries(
      ['command', 'builtin', 'nohup', 'time', 'stdbuf', 'setsid', 'bunx', 'cross-env'].map((name) => [name, /^$/]),
    ),
  }),
)
const OWN_SHELL = ['Subshell', 'CommandExpansion', 'ProcessSubstitution', 'Pipeline']
const UNKNOWN: Argument = { value: '…', isKnown: false }

/** Every command in a script, however deep, in order. What cannot be parsed is a step of unknown name. */
export function stepsOf(script: string, start: string | null): Step[] {
  const steps: Step[] = []
  let cwd = start
  const add = (step: Partial<Step>): void =>
    void steps.push({ name: '', args: [], sets: [], outputs: [], cwd, isWrapper: false, ...step })

  const run = ([first, ...args]: Argument[], input?: string): void => {
    if (!first) return
    const name = basename(first.value)
    const inner = scriptOf(name, args, input)
    const wrapped = wrappedBy(name, args)
    add({ name, args, input, isWrapper: inner !== undefined || (wrapped.length > 0 && name !== 'find') })
    if (inner !== undefined) steps.push(...stepsOf(inner, cwd))
    for (const words of wrapped) run(words, input)
    if (/^(cd|pushd|popd)$/.test(name)) cwd = pathOf(args.findLast(({ value }) => value[0] !== '-') ?? UNKNOWN, cwd)
  }

  const visit = (node: SyntaxNode): void => {
    const before = cwd
    forEachChild(node, visit)
    if (node.type === 'Command') run(wordsOf(node), inputOf(node))
    else if (node.type === 'Assignment') add({ sets: [node.name] })
    else if (node.type === 'Redirect' && isOutput(node))
      add({ outputs: [node.target ? argument(node.target) : UNKNOWN] })
    else if (node.type === 'Script' && node.errors?.length) add({ name: UNKNOWN.value })
    else if (OWN_SHELL.includes(node.type)) cwd = before
  }

  visit(parse(script))
  return steps
}

/** Not normalized, since ".." after a symbolic link leads elsewhere than it seems to. */
export function pathOf({ value, isKnown }: Argument, cwd: string | null): string | null {
  const path = value.replace(/^~(?=$|\/)/, () => homedir())
  if (!isKnown || path.startsWith('~')) return null
  return isAbsolute(path) ? path : cwd && `${cwd}/${path}`
}

export function wordsIn({ name, args }: Step): string[] {
  return [name, ...args.map(({ value }) => value)]
}

function argument({ value, parts }: Word): Argument {
  const flat = parts?.flatMap((part): readonly { type: string }[] =>
    part.type === 'DoubleQuoted' ? part.parts : [part],
  )
  return { value, isKnown: !flat?.some(({ type }) => /Expansion|Substitution/.test(type)) }
}

function wordsOf({ name, args }: Command): Argument[] {
  const words = args.flatMap((word) => (word.type === 'Word' ? choicesIn(word) : { value: word.text, isKnown: false }))
  return name ? [argument(name), ...words] : []
}

/** The words that one with a plain choice stands for, as in test/{unit,e2e}. */
function choicesIn(word: Word): Argument[] {
  const [, before, choices, after] = /^([\w./-]*)\{([\w./-]*,[\w./,-]*)\}([\w./-]*)$/.exec(word.text) ?? []
  return (
    choices?.split(',').map((choice) => ({ value: `${before}${choice}${after}`, isKnown: true })) ?? [argument(word)]
  )
}

function inputOf({ redirects }: Command): string | undefined {
  const given = redirects.findLast(({ type }) => type !== 'Redirect')
  return given?.type === 'HereDoc' ? given.body.text : given?.target?.value
}

function isOutput({ operator, target }: Redirect): boolean {
  return operator.includes('>') && !(operator === '>&' && /^(\d+|-)$/.test(target?.value ?? ''))
}

function scriptOf(name: string, args: Argument[], input?: string): string | undefined {
  const words = args.map(({ value }) => value)
  if (name === 'eval') return words.join(' ')
  if (!SHELLS.test(name)) return undefined
  const flag = words.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word))
  if (flag >= 0) return words.slice(flag + 1).find((word) => !word.startsWith('-'))
  return words.every((word) => word.startsWith('-')) ? input : undefined
}

function wrappedBy(name: string, args: Argument[]): Argument[][] {
  const words = args.map(({ value }) => value)
  if (name === 'find') {
    return words.flatMap((word, at) => {
      if (!/^-(exec|ok)(dir)?$/.test(word)) return []
      const end = words.findIndex((each, place) => place > at && /^[;+]$/.test(each))
      return [args.slice(at + 1, end < 0 ? undefined : end).map((arg) => (arg.value.includes('{}') ? UNKNOWN : arg))]
    })
  }
  // As in "uv run pytest" and "aws-vault exec prod -- terraform apply".
  if (/^(uv|poetry|pipenv|bundle|pnpm|npm|yarn|aws-vault|op|doppler|mise) (run|exec)$/.test(`${name} ${words[0]}`)) {
    const isScript = /npm|yarn/.test(name) && words[0] === 'run'
    const hasOptions = /^(aws-vault|op|doppler|mise)$/.test(name) || words[1]?.startsWith('-')
    const from = hasOptions ? words.indexOf('--') + 1 || words.findIndex((word, at) => at && word[0] !== '-') : 1
    return isScript || from < 1 ? [] : [args.slice(from)]
  }
  if (name === 'direnv' && words[0] === 'exec') return [args.slice(2)]
  const takesValue = WRAPPERS.get(name)
  if (!takesValue || (name === 'command' && /^-[vV]/.test(words[0] ?? ''))) return []
  const from = words.findIndex(
    (word, at) => !/^(-|\w+=|[\d.]+[smhd]?$)/.test(word) && !takesValue.test(words[at - 1] ?? '-'),
  )
  return from < 0 ? [] : [[...args.slice(from), ...(name === 'xargs' ? [UNKNOWN] : [])]]
}

/** A git command without the options before its subcommand. */
export function gitCall(step: Step): { options: string[]; command: string; args: Argument[] } | null {
  if (step.name !== 'git') return null
  const words = step.args.map(({ value }) => value)
  const takesValue = /^(-[cC]|--(git-dir|work-tree|namespace|config-env))$/
  const at = words.findIndex((word, place) => !word.startsWith('-') && !takesValue.test(words[place - 1] ?? ''))
  if (at < 0) return { options: words, command: 'version', args: [] }
  return { options: words.slice(0, at), command: words[at] ?? '', args: step.args.slice(at + 1) }
}
