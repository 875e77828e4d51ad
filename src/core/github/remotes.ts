import { join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { withoutMarkers } from '../../shared/node/processes'
import { git, gitList } from '../git/git'
import { remembered } from '../git/remembered'
import type { Project } from '../projects/project'
import { GITHUB_COM } from '../services/tokens'
import { run } from '../system/run'
import { sharedFolder } from '../worktrees/registration'

export interface Repository {
  host: string
  owner: string
  name: string
}

/** Where a project's issues and PRs are, and where its branches go. */
export interface Forge extends Repository {
  /** By the remote's name. Null for one whose address names no repository, such as a folder. */
  remotes: Map<string, Repository | null>
  /** git's settings under `branch` and `remote`. */
  settings: Map<string, string>
}

const REMOTE =
  /^(?:([a-z+]+):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/@]*@)?([^/:]+):\/?)([\w.-]+)\/([\w.-]+?)(?:\.git)?\/*$/i
const SSH_LIMIT_MS = 5000

export function slugOf({ owner, name }: Omit<Repository, 'host'>): string {
  return `${owner}/${name}`
}

export function sameName(a: string | null | undefined, b: string | null | undefined): boolean {
  return a?.toLowerCase() === b?.toLowerCase()
}

export async function parseRemote(url: string, env: Environment): Promise<Repository | null> {
  const [, scheme = 'ssh', inUrl, inShortForm, owner, name] = REMOTE.exec(url) ?? []
  const given = (inUrl ?? inShortForm)?.toLowerCase()
  if (!given || !owner || !name || scheme === 'file') return null
  const host = scheme.includes('ssh') && given !== GITHUB_COM ? await resolveAlias(given, env) : given
  return { host: host.replace(/^(ssh|www)\.(?=github\.com$)/, ''), owner, name }
}

async function resolveAlias(alias: string, env: Environment): Promise<string> {
  const ran = await run('ssh', ['-G', '--', alias], { cwd: '/', env, timeoutMs: SSH_LIMIT_MS }).catch(() => null)
  return ran?.stdout.match(/^hostname (\S+)$/m)?.[1]?.toLowerCase() ?? alias
}

/** Null for a project that is not on GitHub. */
export async function forgeOf(project: Project): Promise<Forge | null> {
  const env = withoutMarkers(process.env)
  const shared = sharedFolder(project.path)
  const { remotes, settings } = shared
    ? await remembered(['remotes', project.path], [join(shared, 'config')], () => readRemotes(project.path, env))
    : { remotes: new Map<string, Repository | null>(), settings: new Map<string, string>() }
  const chosen = [...remotes.keys()].find((remote) => settings.get(`remote.${remote}.gh-resolved`) === 'base')
  const [found] = [chosen ?? '', 'upstream', 'origin', ...remotes.keys()].flatMap((remote) => remotes.get(remote) ?? [])
  const [owner = found?.owner, name = found?.name] = project.github?.split('/') ?? []
  const named = [...remotes.values()].find((remote) => remote && sameName(slugOf(remote), project.github))
  const host = (named ?? found)?.host ?? (env.GH_HOST?.toLowerCase() || GITHUB_COM)
  return owner && name ? { host, owner, name, remotes, settings } : null
}

export async function getForge(project: Project): Promise<Forge> {
  const forge = await forgeOf(project)
  if (forge) return forge
  const remedy = `muster project set ${project.name} --github OWNER/REPO`
  throw new Error(`${project.name} has no GitHub remote. "${remedy}" names its repository.`)
}

async function readRemotes(cwd: string, env: Environment): Promise<Pick<Forge, 'remotes' | 'settings'>> {
  const listing = ['config', '-z', '--get-regexp', String.raw`^(remote|branch)\.`]
  const entries = await gitList({ cwd, env }, listing, { expect: [0, 1] })
  const settings = new Map(entries.map((entry) => entry.split(/\n(.*)/s, 2) as [string, string]))
  const remotes = new Map<string, Repository | null>()
  // These addresses have `insteadOf` applied. One that leads to a mirror on disk is read as it was written.
  for (const [, remote = '', url = ''] of (await git({ cwd, env }, ['remote', '-v'])).stdout.matchAll(
    /^(\S+)\t(.*) \(fetch\)/gm,
  )) {
    const written = settings.get(`remote.${remote}.url`) ?? ''
    remotes.set(remote, (await parseRemote(url, env)) ?? (await parseRemote(written, env)))
  }
  return { remotes, settings }
}

/** The remote that a branch is pushed to, and the owner of the repository there. */
export function pushTarget(forge: Forge, branch: string): { remote: string | undefined; owner: string } {
  const { settings, remotes } = forge
  // A branch that follows the base in upstream is still pushed to the fork.
  const followed = settings.get(`branch.${branch}.merge`) === `refs/heads/${branch}`
  const remote = [
    settings.get(`branch.${branch}.pushremote`),
    settings.get('remote.pushdefault'),
    followed ? settings.get(`branch.${branch}.remote`) : undefined,
    'origin',
    ...remotes.keys(),
  ].find((name) => name && remotes.has(name))
  return { remote, owner: remotes.get(remote ?? '')?.owner ?? forge.owner }
}
