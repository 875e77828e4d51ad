import { delimiter, join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { UTF8_LOCALE } from '../../shared/node/platform'
import { withoutPushGuard } from '../../shared/node/processes'
import type { Core } from '../core'
import { loginEnvironment } from '../system/login-shell'
import type { Agent } from './agent'
import { PORTS_PER_AGENT } from './allocate'
import type { AgentRecord } from './record'

/** For any terminal in an agent's worktree. It does not say whose it is: the user's own shells get it too. */
export function terminalEnvironment(home: string, record: AgentRecord, base: Environment): Environment {
  const bin = join(home, 'bin')
  return {
    ...(base.LC_ALL || base.LC_CTYPE ? {} : { LANG: UTF8_LOCALE }),
    ...withoutPushGuard(base),
    PATH: [...new Set([bin, ...(base.PATH?.split(delimiter) ?? [])])].join(delimiter),
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'Muster',
    MUSTER_HOME: home,
    MUSTER_PROJECT_PATH: record.repository,
    MUSTER_PORT: String(record.port),
    MUSTER_PORT_LAST: String(record.port + PORTS_PER_AGENT - 1),
    PORT: String(record.port),
  }
}

/** Fits another caller's environment to an agent, so that it never runs on a different account than it began with. */
export function onSameAccount({ name, record, program }: Agent, base: Environment): Environment {
  const missing = record.providerVariables.filter((variable) => !base[variable])
  if (missing.length > 0)
    throw new Error(`${name} was started with ${missing.join(' and ')} set. Resume it from a shell that has that too.`)
  const isForeign = (variable: string): boolean =>
    Boolean(program.providerVariables?.test(variable)) && !record.providerVariables.includes(variable)
  const env = Object.fromEntries(Object.entries(base).filter(([variable]) => !isForeign(variable)))
  const { config } = program
  if (!config || !record.configFolder || config.folder(env) === record.configFolder) return env
  delete env[config.variable]
  return config.folder(env) === record.configFolder ? env : { ...env, [config.variable]: record.configFolder }
}

/** For what Muster runs on an agent's behalf: the environment of its spawn, or after a reboot the login shell's. */
export async function environmentOf({ host }: Core, { name }: Agent): Promise<Environment> {
  return (await host.environment(name)) ?? loginEnvironment()
}
