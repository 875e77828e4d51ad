// What a command does to files, as far as its words tell.
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { gitCall, pathOf, wordsIn, type Argument, type Step } from './shell'

/** The files that it changes, or: it only makes folders, only records work in git, or cannot be told. */
export type Effect = Argument[] | 'folders' | 'commits' | 'unknown'

const oneOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`)

const READS = oneOf(String.raw`
  cat head tail wc ls tree pwd cd pushd popd echo printf true false : test \[ read sleep date which type command env
  printenv export unset set exit grep egrep fgrep rg ag find fd sed awk jq yq sort uniq cut tr paste join comm column nl tac rev
  fold seq expr diff cmp file stat du df basename dirname realpath readlink od hexdump strings (md5|sha\d*)sum whoami id uname ps
  curl muster`)
/** The arguments with which one of those writes after all, or runs another program. */
const EXCEPT = new Map(
  Object.entries({
    find: /^-(delete|fprint|fls)/,
    fd: /^(-\w*[xX]|--exec)/,
    rg: /^--pre\b/,
    sed: /^(-\w*f|--file)|(^|[;{}\s\d$/])[gpI]*[wWe](\s|$)/,
    awk: /^-[if]|system *\(|print[^;}]*[>|]|\| *getline/,
    yq: /^(-\w*[is]|--in-?place|--split)/,
    sort: /^(-\w*o|--o)/,
    tree: /^-o/,
    curl: /^(-[a-zA-Z]*[oOcDK]|--(output|remote-name|cookie-jar|dump-header|config|trace|stderr))/,
  }),
)
/** They may write caches and reports, which is not what a role's write paths are about. */
const CHECKS = new RegExp(
  `^(${[
    '(npm|pnpm|yarn|bun|deno|make|just)( run)?( -s| --silent)? (t|test|tests|lint|check|typecheck)(:\\S+)?',
    '(cargo|go|dotnet|mix|swift|mvn|mvnw|gradle|gradlew|rake|playwright) (test|check|clippy|vet|nextest)',
    'vitest|jest|mocha|pytest|tox|rspec|phpunit|ctest|eslint|oxlint|mypy|pyright|shellcheck|ruff check',
    'node --test|python[\\d.]* -m (pytest|unittest|mypy)|tsc .*--noEmit|prettier .*--check',
    'gh (pr|issue|run|repo) (view|list|diff|checks|status)|\\S+ --version$',
  ].join('|')})( |$)`,
)
const REWRITES = /^(-u|--(fix|write|update|snapshot-update|output))|:(fix|write|update)/

const GIT_READS = oneOf(`
  status diff log show blame grep shortlog describe rev-parse rev-list merge-base cat-file ls-files ls-tree ls-remote show-ref
  for-each-ref name-rev range-diff diff-tree cherry check-ignore count-objects fetch help version`)
/** Subcommands that only look when they are given nothing else. */
const GIT_LISTS =
  /^((branch|tag|remote|reflog)( (-[arv]+|--(all|show-current)))*$|(branch|tag) (-l|--(list|contains|merged|no-merged))|(stash|worktree) (list|show)|remote (show|get-url)|reflog show|config (--get|--list|-l|get|list|[\w.-]+$))/
const GIT_REWRITES = oneOf('checkout switch restore reset clean stash apply am revert')
const CHANGES_OPERANDS = oneOf('rm rmdir unlink touch tee truncate shred mv')
const EVERYTHING: Argument[] = [{ value: '.', isKnown: true }]

export function effectOf(step: Step): Effect {
  const { name, args } = step
  const has = (pattern?: RegExp): boolean => args.some(({ value }) => pattern?.test(value))
  if (name === 'git') return gitEffect(step)
  if (name === 'apply_patch') return step.input ? patchedFiles(step.input) : 'unknown'
  if (name === 'mkdir') return 'folders'
  if (/^(cp|mv|ln|install)$/.test(name)) return has(/^(-\w*t|--target)/) ? 'unknown' : copyEffect(step)
  if (CHANGES_OPERANDS.test(name)) return operands(args)
  if (/^ch(mod|own|grp)$/.test(name)) return operands(args).slice(has(/^-[rwx]+$/) ? 0 : 1)
  if (/^(sed|perl)$/.test(name) && has(/^(-[a-zA-Z]*i|--in-place)/)) return editedInPlace(args)
  if (name === 'uniq' && operands(args).filter(({ value }) => !/^\d+$/.test(value)).length > 1) return 'unknown'
  if (!name || step.isWrapper) return step.outputs
  if (READS.test(name)) return has(EXCEPT.get(name)) ? 'unknown' : []
  return CHECKS.test(wordsIn(step).join(' ')) && !has(REWRITES) ? [] : 'unknown'
}

/** The files of a patch in the format of Codex and OpenCode. */
export function patchedFiles(patch: string): Argument[] {
  const paths = patch.match(/(?<=^\s*\*\*\* (?:\w+ File|Move to): ).+/gm) ?? []
  return paths.map((path) => ({ value: path.trim(), isKnown: true }))
}

export function operands(args: Argument[]): Argument[] {
  return args.filter(({ value }) => value && !value.startsWith('-'))
}

function editedInPlace(args: Argument[]): Argument[] {
  const isScript = (at: number): boolean => /^(-\w*[ef]|--expression)$/.test(args[at - 1]?.value ?? '')
  const rest = args.filter((_, at) => !isScript(at))
  return operands(rest).slice(rest.length < args.length ? 0 : 1)
}

function copyEffect({ name, args, cwd }: Step): Argument[] {
  const sources = operands(args)
  const target = sources.length > 1 ? sources.pop() : EVERYTHING[0]
  if (!target) return []
  const isFolder = statSync(pathOf(target, cwd) ?? '', { throwIfNoEntry: false })?.isDirectory()
  const inside = ({ value, isKnown }: Argument): Argument => ({ value: `${target.value}/${basename(value)}`, isKnown })
  return [...(isFolder ? sources.map(inside) : [target]), ...(name === 'mv' ? sources : [])]
}

function gitEffect(step: Step): Effect {
  const { options = [], command = '', args = [] } = gitCall(step) ?? {}
  const line = [command, ...args.map(({ value }) => value)].join(' ')
  if (GIT_READS.test(command) || GIT_LISTS.test(line)) return / --output\b/.test(line) ? 'unknown' : []
  if (/^(add|commit|push)$/.test(command)) return 'commits'
  if (options.length > 0) return 'unknown'
  if (/^(rm|mv|restore)$/.test(command) || line.startsWith('checkout -- ')) return operands(args)
  return GIT_REWRITES.test(command) ? EVERYTHING : 'unknown'
}
