import type { CommandSpec, ParameterSpec } from '../shared/core-protocol'
import { splitName } from '../shared/remote'
import { dashed, OWN_COMMANDS, type Shell } from './arguments'
import { connect } from './call'

// Each asks `muster complete` for the words that fit. With none, the shell completes a path.
export const COMPLETION_SCRIPTS: Record<Shell, string> = {
  // Bash breaks a word at "@", and replaces only the part from there on.
  bash: `_muster() {
  local words word
  read -ra words <<<"\${COMP_LINE:0:COMP_POINT}."
  words[\${#words[@]}-1]=\${words[\${#words[@]}-1]%.}
  word=\${words[\${#words[@]}-1]}
  COMPREPLY=()
  while read -r; do COMPREPLY+=("\${REPLY#"\${word%"$2"}"}"); done < <(muster complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _muster muster`,
  zsh: `#compdef muster
_muster() {
  local -a fitting=(\${(f)"$(muster complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -a fitting || _files
}
if [[ $funcstack[1] == _muster ]]; then _muster "$@"; else compdef _muster muster; fi`,
  fish: `function __muster_words
  set -l last (commandline -ct)
  muster complete -- (commandline -opc)[2..] "$last" 2>/dev/null; or __fish_complete_path "$last"
end
complete -c muster -f -a '(__muster_words)'`,
}

const AGENT_FIELDS = ['agent', 'agents', 'other', 'from', 'follow', 'first', 'last', 'pr']
const LISTS: Record<string, string> = {
  project: 'project list',
  host: 'host list',
  role: 'role list',
  team: 'team list',
}

interface Choices {
  enum?: string[]
  items?: Choices
  anyOf?: Choices[]
}

function choicesIn({ enum: own = [], items, anyOf = [] }: Choices): string[] {
  return [...own, ...[items ?? [], anyOf].flat().flatMap(choicesIn)]
}

async function valuesOf({ name: command, schema }: CommandSpec, { name, type }: ParameterSpec): Promise<string[]> {
  const isArchived = command === 'restore' || command === 'archive empty'
  const list = AGENT_FIELDS.includes(name) && type !== 'number' ? (isArchived ? 'archive list' : 'status') : LISTS[name]
  if (!list) return choicesIn((schema as { properties: Record<string, Choices> }).properties[name] ?? {})
  // As the user, the board would count as having shown them each open dialog.
  const core = connect({ mcp: true })
  const { value } = await core.call(list, {}).finally(() => core.close())
  // A shell would run what a file's or another machine's name may hold.
  return ((value ?? []) as { name: string }[]).map((item) => item.name).filter(isPlainName)
}

function isPlainName(name: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u.test(splitName(name).own)
}

async function candidates(specs: CommandSpec[], before: string[], last: string): Promise<string[]> {
  const spec = specs.find(({ name }) => name.split(' ').every((word, index) => word === before[index]))
  if (!spec) {
    const names = [...specs.map(({ name }) => name), ...OWN_COMMANDS].map((name) => name.split(' '))
    return names.flatMap(
      (words) => (before.every((word, index) => word === words[index]) && words[before.length]) || [],
    )
  }
  if (before.includes('--')) return []
  const flags = new Map(
    spec.parameters.filter(({ form }) => form === 'flag').map((each) => [`--${dashed(each.name)}`, each]),
  )
  const awaiting = (word = ''): ParameterSpec | undefined =>
    flags.get(word)?.type === 'boolean' ? undefined : flags.get(word)
  const flag = awaiting(before.at(-1))
  if (!flag && last.startsWith('-')) return [...flags.keys(), '--json', '--help']
  const given = before.filter((word, index) => !word.startsWith('--') && !awaiting(before[index - 1]))
  const positional = spec.parameters.filter(({ form }) => form === 'argument')
  const variadic = positional.findLast(({ type }) => type === 'array')
  const parameter = flag ?? positional[given.length - spec.name.split(' ').length] ?? variadic
  return parameter ? valuesOf(spec, parameter) : []
}

/** The words that could end this command line, whose last word is the one that is being typed. */
export async function complete(specs: CommandSpec[], words: string[]): Promise<string[]> {
  const last = words.at(-1) ?? ''
  return [...new Set(await candidates(specs, words.slice(0, -1), last))].filter((word) => word.startsWith(last))
}
