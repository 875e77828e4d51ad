import { homedir } from 'node:os'
import { delimiter } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { IS_POSIX } from '../../shared/node/platform'
import { withoutMarkers } from '../../shared/node/processes'
import { run } from './run'

const MARK = '__muster_environment__'
const TIME_LIMIT_MS = 10_000

let cached: Promise<Environment> | undefined

export function userShell(env: Environment): string {
  return env.SHELL ?? env.COMSPEC ?? '/bin/sh'
}

/** An app started from a launcher lacks the PATH and keys that the user's start-up files set. */
export function loginEnvironment(): Promise<Environment> {
  return (cached ??= readLoginEnvironment())
}

async function readLoginEnvironment(): Promise<Environment> {
  const own = withoutMarkers(process.env)
  if (!IS_POSIX) return own
  const script = `printf ${MARK}; /usr/bin/env -0; printf ${MARK}`
  const ran = await run(userShell(own), ['-ilc', script], { cwd: homedir(), env: own, timeoutMs: TIME_LIMIT_MS }).catch(
    () => null,
  )
  const listing = ran?.stdout.split(MARK)[1]
  if (!listing) {
    console.error(`The login shell gave no environment, so agents get Muster's own. ${ran?.stderr ?? ''}`)
    return own
  }
  const login = withoutMarkers(
    Object.fromEntries(
      listing
        .split('\0')
        .filter(Boolean)
        .map((pair) => pair.split(/=(.*)/s)),
    ) as Environment,
  )
  // Some /etc/profile files start PATH afresh, dropping what the launching terminal had.
  const path = new Set([login.PATH, own.PATH].flatMap((value) => value?.split(delimiter) ?? []))
  return { ...login, PATH: [...path].join(delimiter) }
}
