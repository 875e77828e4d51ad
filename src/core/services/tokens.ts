import { basename, join } from 'node:path'
import { z } from 'zod'
import type { Environment } from '../../shared/core-protocol'
import { withoutMarkers } from '../../shared/node/processes'
import { oneLine } from '../../shared/text'
import type { ConfigFile } from '../config/config-file'
import { parseJson, readText } from '../system/files'
import { loginEnvironment } from '../system/login-shell'
import { replaceFile } from '../system/replace-file'
import { run } from '../system/run'

export const LINEAR = 'linear'
export const TELEGRAM = 'api.telegram.org'
export const GITHUB_COM = 'github.com'

const GITHUB_VARIABLES = /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN|GITHUB_(API|GRAPHQL)_URL|GH_HOST)$/
const LINEAR_VARIABLES = /^LINEAR_API_(KEY|URL)$/
// A password manager may ask the user first.
const COMMAND_LIMIT_MS = 60_000

const secrets = z.object({ format: z.literal(1), tokens: z.record(z.string(), z.string()) })

/** There is no token, or the service refuses it. */
export class NeedsToken extends Error {}

/** Finds the token for a service: a GitHub host, Linear or Telegram. A token goes only to a host that it was given for. */
export class Tokens {
  private readonly offered = new Map<RegExp, Environment>()
  private readonly found = new Map<string, { source: string; token: Promise<string | null> }>()
  private readonly path: string

  constructor(
    private readonly home: string,
    private readonly config: ConfigFile,
  ) {
    this.path = join(home, 'secrets.json')
  }

  /** The core may have been started from a shell that lacked what the user's has now. */
  offer(env: Environment): void {
    for (const family of [GITHUB_VARIABLES, LINEAR_VARIABLES])
      if (variablesOf(family, env).length > 0) this.offered.set(family, withoutMarkers(env))
  }

  async environment(service: string): Promise<Environment> {
    const family = familyOf(service)
    const own = withoutMarkers(process.env)
    return this.offered.get(family) ?? (variablesOf(family, own).length > 0 ? own : loginEnvironment())
  }

  async get(service: string): Promise<string> {
    const env = await this.environment(service)
    const command = this.config.current.services[service]?.tokenCommand
    const pasted = this.pasted()[service]
    const source = JSON.stringify([command, pasted, variablesOf(familyOf(service), env)])
    if (this.found.get(service)?.source !== source) {
      const token = command ? this.fromCommand(command, env) : Promise.resolve(pasted ?? this.ambient(service, env))
      this.found.set(service, { source, token })
    }
    try {
      const token = await this.found.get(service)?.token
      if (token) return token
      throw new NeedsToken(`There is no token for ${service}. ${remedyFor(service)}`)
    } catch (error) {
      this.forget(service)
      throw error
    }
  }

  /** Says where a token is kept if it wins over gh's, since a new login with gh would then change nothing. */
  async refusal(host: string, token: string): Promise<NeedsToken> {
    const env = await this.environment(host)
    const place =
      token === this.pasted()[host]
        ? basename(this.path)
        : this.variablesFor(host, env).find((name) => env[name]?.trim() === token)
    return new NeedsToken(
      place
        ? `${host} refuses the token in ${place}. Give a new one: "${pasteCommand(host)}".`
        : `${host} refuses the token. ${remedyFor(host)}`,
    )
  }

  /** The next `get` looks again. */
  forget(service: string): void {
    this.found.delete(service)
  }

  /** Replaces what Muster keeps for the service. With neither, it keeps nothing. */
  keep(
    service: string,
    { token, tokenCommand }: { token?: string; tokenCommand?: string },
    note: (text: string) => void,
  ): void {
    if (tokenCommand ?? this.config.current.services[service])
      this.config.edit(['services', service], { tokenCommand: tokenCommand ?? null })
    const { [service]: _, ...others } = this.pasted()
    const tokens = token ? { ...others, [service]: token } : others
    replaceFile(this.path, `${JSON.stringify({ format: 1, tokens }, null, 2)}\n`, { mode: 0o600 })
    if (token) note(`The token is saved in ${this.path}, which only you can read.`)
  }

  async fromCommand(command: string, env: Environment): Promise<string> {
    const options = { cwd: this.home, env, timeoutMs: COMMAND_LIMIT_MS }
    const { exit, stdout, stderr } = await run('/bin/sh', ['-c', command], options)
    // Password managers put notes on further lines.
    const [token = ''] = stdout.trim().split(/\r?\n/)
    if (exit === 0 && isToken(token)) return token
    throw new NeedsToken(`The token command printed no token${stderr.trim() && `: ${oneLine(stderr, 160)}`}.`)
  }

  private pasted(): Record<string, string | undefined> {
    return parseJson(secrets, readText(this.path))?.tokens ?? {}
  }

  private async ambient(service: string, env: Environment): Promise<string | null> {
    if (service === TELEGRAM) return null
    const [token] = this.variablesFor(service, env).flatMap((name) => env[name]?.trim() || [])
    if (token || service === LINEAR) return token && isToken(token) ? token : null
    // gh would hand out an enterprise token for any host that it is asked about.
    const loginsOnly = Object.fromEntries(Object.entries(env).filter(([name]) => !GITHUB_VARIABLES.test(name)))
    const options = { cwd: this.home, env: loginsOnly, timeoutMs: COMMAND_LIMIT_MS }
    const ran = await run('gh', ['auth', 'token', `--hostname=${service}`], options).catch(() => null)
    return ran?.exit === 0 && isToken(ran.stdout.trim()) ? ran.stdout.trim() : null
  }

  private variablesFor(service: string, env: Environment): string[] {
    const usual = ['GH_TOKEN', 'GITHUB_TOKEN']
    const enterprise = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN']
    if (service === LINEAR) return ['LINEAR_API_KEY']
    if (isCloud(service)) return usual
    // The user has then said where every call goes.
    if (env.GITHUB_API_URL || env.GITHUB_GRAPHQL_URL) return [...enterprise, ...usual]
    return env.GH_HOST?.toLowerCase() === service || service in this.config.current.services ? enterprise : []
  }
}

export function isCloud(host: string): boolean {
  return host === GITHUB_COM || host.endsWith('.ghe.com')
}

/** Anything else would be refused as a header, in an error that repeats it. */
export function isToken(text: string): boolean {
  return /^[!-~]+$/.test(text)
}

export function remedyFor(service: string): string {
  if (service === TELEGRAM) return 'Make a bot with @BotFather, and run "muster phone pair --token -".'
  if (service === LINEAR) return 'Set LINEAR_API_KEY, or run "muster connect linear --token -".'
  return `Run "gh auth login", or "${pasteCommand(service)}".`
}

function pasteCommand(host: string): string {
  return `muster connect${host === GITHUB_COM ? '' : ` ${host}`} --token -`
}

function familyOf(service: string): RegExp {
  return service === LINEAR ? LINEAR_VARIABLES : GITHUB_VARIABLES
}

function variablesOf(family: RegExp, env: Environment): [string, string][] {
  return Object.entries(env).filter(([name, value]) => value && family.test(name))
}
