import type { Environment } from '../../shared/core-protocol'
import { withoutMarkers, withoutPushGuard } from '../../shared/node/processes'
import { run, type Ran, type RunOptions } from '../system/run'

/** A folder to run git in, with the caller's environment, where git finds its helpers and keys. */
export interface Checkout {
  cwd: string
  env: Environment
}

/** For git that Muster runs with no caller, and that needs no network. */
export function checkoutAt(cwd: string): Checkout {
  return { cwd, env: withoutMarkers(process.env) }
}

/** Flags that keep the user's settings from running a program on a diff, or colouring it. */
export const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color']

const LACKS_LFS = /git-lfs.*not found|'lfs' is not a git command/

type GitOptions = Pick<RunOptions, 'input' | 'timeoutMs' | 'maxOutput' | 'yields'> & { expect?: number[] | 'any' }

/** Throws git's own reason on an exit status that the caller does not expect. */
export async function git(
  { cwd, env }: Checkout,
  args: string[],
  { expect = [0], ...options }: GitOptions = {},
): Promise<Ran> {
  // Without optional locks an agent never meets an index.lock of Muster's.
  const ran = await run('git', args, {
    ...options,
    cwd,
    env: { ...withoutPushGuard(env), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' },
  })
  if (expect === 'any' || (ran.exit !== null && expect.includes(ran.exit))) return ran
  const reason =
    ran.stderr.trim() || `git ${args[0]} ${ran.exit === null ? 'ran out of time' : `exited with ${ran.exit}`}`
  throw new Error(LACKS_LFS.test(reason) ? `${reason}\nThis repository needs Git LFS. Install git-lfs.` : reason)
}

/** For Muster's own bookkeeping, which must run none of the user's hooks, and leave nothing running or shared. */
export function unobserved({ cwd, env }: Checkout): Checkout {
  const settings = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.splitIndex=false', 'core.safecrlf=false']
  const parameters = [env.GIT_CONFIG_PARAMETERS ?? [], settings.map((setting) => `'${setting}'`)].flat()
  return { cwd, env: { ...env, GIT_CONFIG_PARAMETERS: parameters.join(' ') } }
}

export async function gitLine(checkout: Checkout, args: string[], options?: GitOptions): Promise<string> {
  return (await git(checkout, args, options)).stdout.replace(/\n$/, '')
}

/** For commands run with `-z`. */
export async function gitList(checkout: Checkout, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(checkout, args, options)).stdout.split('\0').filter(Boolean)
}

export async function isAncestor(checkout: Checkout, ancestor: string, commit: string): Promise<boolean> {
  return (await git(checkout, ['merge-base', '--is-ancestor', ancestor, commit], { expect: [0, 1] })).exit === 0
}

/** A folder that is ignored whole is one path, which ends in "/". */
export function listIgnored(checkout: Checkout): Promise<string[]> {
  return gitList(checkout, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'])
}
