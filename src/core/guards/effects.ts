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
  curl muster break continue return shift wait local declare hostname nproc lsof pgrep xxd base64 zcat bc cloc tokei`)
/** The arguments with which one of those writes after all, or runs another program. */
const EXCEPT = new Map(
  Object.entries({
    find: /^-(delete|fprint|fls)/,
    fd: /^(-\w*[xX]|--exec)/,
    rg: /^--pre\b/,
    sed: /^(-\w*f|--file)|(^|[;{}\s\d$/])[gpI]*[wWe](\s|$)/,
    awk: /^-[if]|system *\(|print("[^"]*"|[^";}])*[>|]|\| *getline/,
    xxd: /^-r/,
    base64: /^(-o|--output)/,
    cloc: /^--(out|report-file)/,
    yq: /^(-\w*[is]|--in-?place|--split)/,
    sort: /^(-\w*o|--o)/,
    tree: /^-o/,
    curl: /^(-[a-zA-Z]*[oOcDK]|--(output|remote-name|cookie-jar|dump-header|config|trace|stderr))/,
  }),
)
const TAKES_VALUE = '(-[CF]|--(filter|prefix|workspace|cwd|dir)|workspace)'
/** The options of a task runner, before its task. */
const OPTIONS = String.raw`( ${TAKES_VALUE} \S+| (?!${TAKES_VALUE} )[-+]\S+)*`
/** They may write caches and reports, which is not what a role's write paths are about. */
const CHECKS = new RegExp(
  `^((pnpm|yarn|bun) )?(${[
    `(npm|pnpm|yarn|bun|deno|make|just)${OPTIONS}( run)?${OPTIONS} (t|test|tests|lint|check|type-?check)(:\\S+)?`,
    `(cargo|go|dotnet|mix|swift|mvn|mvnw|gradle|gradlew|rake|playwright)${OPTIONS} (test|check|clippy|vet|nextest)`,
    'vitest|jest|mocha|pytest|tox|rspec|phpunit|ctest|eslint|oxlint|mypy|pyright|shellcheck|ruff check|flake8|pylint',
    'node --test|tsc .*--noEmit|(prettier|black|cargo fmt|ruff format) .*--check',
    'python[\\d.]* -m (pytest|unittest|mypy)|(source|\\.) \\S*/bin/activate',
    '(npm|pnpm|yarn|pip3?|cargo|go) (ls|list|view|info|show|why|outdated|freeze|tree)',
    'gh( (-R|--repo) \\S+)? (\\w+ (view|list|diff|checks|status)|search|api(?!.* (-[XfF]|--(method|field|raw-field|input))))',
    '(\\S+ --version|(node|npm) -v|go version)$',
  ].join('|')})( |$)`,
)
const REWRITES = /^(-u|--(fix|write|update|snapshot-update|output))|:(fix|write|update)/

const GIT_READS = oneOf(`
  status diff log show blame grep shortlog describe rev-parse rev-list merge-base cat-file ls-files ls-tree ls-remote show-ref
  for-each-ref name-rev range-diff diff-tree cherry check-ignore count-objects fetch help version merge-tree show-branch`)
/** Subcommands that only look when they are given nothing else. */
const LISTING = String.raw`( (-[arv]+|-\d+|--(all|remotes|show-current|short|(sort|format)=\S+)))*`
const GIT_LISTS = new RegExp(
  `^(${[
    `(branch|tag|remote|reflog)${LISTING}$|symbolic-ref${LISTING} HEAD$`,
    `(branch|tag)${LISTING} (-l|--(list|contains|merged|no-merged|points-at))`,
    '(stash|worktree) (list|show)|remote (show|get-url)|reflog show|submodule status|apply --check(?!.* --apply)',
    'config( --(global|local))? (--get|--list|-l|get|list|[\\w.-]+$)',
  ].join('|')})`,
)
/** These leave the files as they are. */
const GIT_RECORDS =
  /^((add|commit|push)( |$)|(checkout -b|switch -c) \S+$|reset(?!.* --(hard|merge|keep))|restore --staged(?!.* (-W|--worktree)))/
const GIT_REWRITES = oneOf('checkout switch restore reset clean stash apply am revert')
const CHANGES_OPERANDS = oneOf('rm rmdir unlink touch tee shred mv')
const EVERYTHING: Argument[] = [{ value: '.', isKnown: true }]

export function effectOf(step: Step): Effect {
  const { name, args } = step
  const line = wordsIn(step).join(' ')
  const has = (pattern: RegExp): boolean => args.some(({ value }) => pattern.test(value))
  if (name === 'git') return gitEffect(step)
  if (name === 'apply_patch') return step.input ? patchedFiles(step.input) : 'unknown'
  if (name === 'gh' && /^gh pr (create|edit|ready) /.test(`${line} `)) return 'commits'
  if (name === 'mkdir') return 'folders'
  if (/^(cp|mv|ln|install)$/.test(name)) return has(/^(-\w*t|--target)/) ? 'unknown' : copyEffect(step)
  if (name === 'truncate') return operands(args.filter((_, at) => args[at - 1]?.value !== '-s'))
  if (CHANGES_OPERANDS.test(name)) return operands(args)
  if (/^ch(mod|own|grp)$/.test(name)) return operands(args).slice(has(/^-[rwx]+$/) ? 0 : 1)
  if (/^(sed|perl)$/.test(name) && has(/^(-[a-zA-Z]*i|--in-place)/)) return editedInPlace(args)
  if (name === 'uniq' && operands(args).filter(({ value }) => !/^\d+$/.test(value)).length > 1) return 'unknown'
  if (!name || step.isWrapper) return step.outputs
  // An option that sends its output to /dev/null writes nothing.
  const writing = args.filter(
    ({ value }, at) => EXCEPT.get(name)?.test(value) && !(value === '-o' && args[at + 1]?.value === '/dev/null'),
  )
  if (READS.test(name)) return writing.length > 0 ? 'unknown' : []
  return CHECKS.test(line) && !has(REWRITES) ? [] : 'unknown'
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
  if (GIT_READS.test(command) || GIT_LISTS.test(line)) return / --output[= ]/.test(line) ? 'unknown' : []
  if (GIT_RECORDS.test(line)) return 'commits'
  if (options.length > 0) return 'unknown'
  if (/^(rm|mv|restore)$/.test(command) || line.startsWith('checkout -- ')) return operands(args)
  return GIT_REWRITES.test(command) ? EVERYTHING : 'unknown'
}
