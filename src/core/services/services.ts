import type { ConfigFile } from '../config/config-file'
import { GitHubApi } from '../github/api'
import { LinearApi } from '../linear/api'
import { Tokens } from './tokens'

/** One client for each service, so that its limits are kept across all callers. */
export class Services {
  readonly tokens: Tokens
  readonly linear: LinearApi
  private readonly hosts = new Map<string, GitHubApi>()

  constructor(
    home: string,
    private readonly config: ConfigFile,
  ) {
    this.tokens = new Tokens(home, config)
    this.linear = new LinearApi(this.tokens)
  }

  github(host: string): GitHubApi {
    if (!this.config.current.github.enabled) throw new Error('GitHub is switched off: see "github" in config.yaml.')
    const api = this.hosts.get(host) ?? new GitHubApi(host, this.tokens)
    this.hosts.set(host, api)
    return api
  }
}
