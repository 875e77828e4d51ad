import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import type { CheckResult } from '../../shared/foresight'
import { git, listIgnored, unobserved, type Checkout } from '../git/git'
import { essenceOfFailure } from '../loops/fingerprint'
import { removeFolder } from '../system/move'
import { run } from '../system/run'

const KEPT_OUTPUT = 8000
const SCRIPT = [
  // The time limit is the core's, so a check must not outlive it.
  '(while kill -0 $PPID; do sleep 1; done; kill -KILL -$$) >/dev/null 2>&1 &',
  'sh -c "$0" </dev/null 2>&1; status=$?',
  // A server that a check leaves running would hold its port against the next run.
  'trap "" TERM; kill -TERM -$$; exit $status',
].join('\n')
// What a fresh copy of the base lacks to run its checks.
const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|\.env[^/]*)\/?$/
const SAYS_WHAT_FAILED = /fail|error|not ok|panic|[✗✖×]/i

export interface Limits {
  timeoutMs: number
  signal: AbortSignal
}

export async function runCheck(
  { cwd, env }: Checkout,
  name: string,
  command: string,
  limits: Limits,
): Promise<CheckResult> {
  const startedAt = Date.now()
  // Test runners would otherwise watch for changes, and never end.
  const { exit, stdout } = await run('/bin/sh', ['-c', SCRIPT, command], {
    cwd,
    env: { ...env, CI: '1', NO_COLOR: '1' },
    keepLast: KEPT_OUTPUT * 4,
    ...limits,
  })
  limits.signal.throwIfAborted()
  const ending = exit === null ? `\nIt was stopped after ${limits.timeoutMs / 1000} s.` : ''
  const whole = stripVTControlCharacters(stdout).replaceAll(cwd, '.').trimEnd() + ending
  // Half a line would match nothing in the base's output.
  const output = whole.length > KEPT_OUTPUT ? whole.slice(-KEPT_OUTPUT).replace(/^.*\n/, '') : whole
  const seconds = Math.round((Date.now() - startedAt) / 100) / 10
  return { name, command, passed: exit === 0, failsOnBase: false, seconds, output: output.trim() }
}

/** Runs a check on a plain copy of a commit, with the dependencies that the agent has installed. */
export async function runOnCommit(
  home: string,
  checkout: Checkout,
  commit: string,
  check: CheckResult,
  limits: Limits,
): Promise<CheckResult> {
  const scratch = join(home, 'scratch', randomUUID())
  const cwd = join(scratch, 'base')
  mkdirSync(cwd, { recursive: true, mode: 0o700 })
  try {
    const apart = unobserved({ cwd: checkout.cwd, env: { ...checkout.env, GIT_INDEX_FILE: join(scratch, 'index') } })
    await git(apart, ['read-tree', commit])
    await git(apart, ['checkout-index', '--all', `--prefix=${cwd}/`], { yields: true })
    const ignored = await listIgnored(checkout)
    for (const path of ignored.filter((each) => DEPENDENCIES.test(each)).map((each) => each.replace(/\/$/, '')))
      if (existsSync(dirname(join(cwd, path))) && !existsSync(join(cwd, path)))
        symlinkSync(join(checkout.cwd, path), join(cwd, path))
    // git must not take a repository further up for this one.
    const result = await runCheck(
      { cwd, env: { ...checkout.env, GIT_CEILING_DIRECTORIES: scratch } },
      check.name,
      check.command,
      limits,
    )
    // Stack traces show where the linked dependencies really are.
    return { ...result, output: result.output.replaceAll(checkout.cwd, '.') }
  } finally {
    await removeFolder(scratch)
  }
}

/** Nothing fails that does not fail on the base too. */
export function failsAlike(own: CheckResult, base: CheckResult): boolean {
  const [ours = [], theirs = []] = [own, base].map(({ output }) => essenceOfFailure(output).split('\n'))
  const complaints = ours.filter((line) => SAYS_WHAT_FAILED.test(line))
  // The number that pass may well have grown.
  const plain = (line: string): string => line.replace(/\d+ (passed|total)|\(\d+\)/g, '')
  const known = new Set(theirs.map(plain))
  return !base.passed && (complaints.length > 0 ? complaints : ours).every((line) => known.has(plain(line)))
}
