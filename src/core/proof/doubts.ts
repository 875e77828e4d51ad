import { git, gitList, PLAIN_DIFF, type Checkout } from '../git/git'

const TEST_FILE = /(^|\/)(tests?|specs?|__tests__)\/|[._-](test|spec)s?\.\w+$|(^|\/)test_[^/]*$/i
const CHECK_SETTINGS =
  /(^|\/)(\.github\/workflows\/.*|\.ci\/.*|\.gitlab-ci\.yml|muster\.yaml|Makefile|conftest\.py|pytest\.ini|tox\.ini|\.?ruff\.toml|tsconfig[^/]*\.json|\.?(eslint|oxlint|mocha|golangci|flake8|biome)[^/]*|(vitest|jest|playwright|karma)\.config\.\w+)$/
const DECLARES_TEST = /^\s*(?:(?:it|test)(?:\.\w+)*\(\s*(['"`])(.+?)\1|(?:async )?(?:def|func|fn) (test\w*))/i
const SKIPS =
  /\b(?:it|test|describe)\.(?:skip|only|todo|fixme)\b|\bx(?:it|describe|test)\(|\bskip: *true|@pytest\.mark\.(?:skip|xfail)|@unittest\.skip|\bt\.Skip|#\[ignore|@(?:Disabled|Ignore)\b/
// The rest of these files is dependencies.
const SETS_A_CHECK =
  /^\s*"(?:pre|post)?(?:test|lint|typecheck|check|build)[\w:-]*"\s*:|^\s*(?:addopts|testpaths|ignore|exclude|select)\s*=/
const MAX_DOUBTS = 50

/** The ways in which a change may have made the checks easier to pass. */
export async function findDoubts(
  checkout: Checkout,
  start: string,
  tree: string,
  commands: string[],
): Promise<string[]> {
  const plain = ['-c', 'core.quotePath=false', 'diff', ...PLAIN_DIFF, '--find-renames']
  const [changes, { stdout }] = await Promise.all([
    gitList(checkout, [...plain, '--name-only', '-z', '--diff-filter=AMD', start, tree]),
    git(checkout, [...plain, '-U0', '--src-prefix=a/', '--dst-prefix=b/', start, tree], {
      expect: 'any',
      maxOutput: 10_000_000,
    }),
  ])
  const words = commands.flatMap((command) => command.split(/\s+/).map((word) => word.replace(/^\.\//, '')))
  const doubts = changes
    .filter((path) => CHECK_SETTINGS.test(path) || (words.includes(path) && !TEST_FILE.test(path)))
    .map((path) => `It changes ${path}, on which the checks depend`)
  const declared = { '-': new Map<string, string>(), '+': new Map<string, string>() }
  for (const section of stdout.split(/^diff --git /m)) {
    const [head = '', ...hunks] = section.split(/^@@.*\n/m)
    const path = /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(head)?.[1] ?? /^--- "?a\/(.*?)"?\t?$/m.exec(head)?.[1] ?? ''
    const isDeleted = head.includes('\ndeleted file')
    if (isDeleted && TEST_FILE.test(path)) doubts.push(`It deletes the test file ${path}`)
    for (const line of isDeleted ? [] : hunks.join('').split('\n')) {
      const [sign, code] = [line.charAt(0), line.slice(1, 500)]
      if (sign !== '+' && sign !== '-') continue
      const [, , title, name = title] = DECLARES_TEST.exec(code) ?? []
      if (name) declared[sign].set(name, path)
      if (sign === '+' && SKIPS.test(code) && (TEST_FILE.test(path) || path.endsWith('.rs')))
        doubts.push(`It skips tests in ${path}: ${code.trim().slice(0, 100)}`)
      if (/(package\.json|pyproject\.toml)$/.test(path) && SETS_A_CHECK.test(code))
        doubts.push(`It changes a check in ${path}`)
    }
  }
  for (const [name, path] of declared['-'])
    if (!declared['+'].has(name)) doubts.push(`It removes or renames the test "${name}" in ${path}`)
  return [...new Set(doubts)].slice(0, MAX_DOUBTS)
}
