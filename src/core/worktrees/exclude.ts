import { appendFileSync, existsSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { gitLine, type Checkout } from '../git/git'
import { commonFolder, gitFolder } from '../git/head'
import { remembered } from '../git/remembered'
import { listFolder, readText } from '../system/files'
import { replaceFile } from '../system/replace-file'

// git has no exclude file per worktree: info/exclude would hide the same paths in the user's own checkout. So each
// worktree gets a core.excludesFile of its own, through a conditional include.
const CONFIG = 'muster.config'
const INCLUDE = `\n[include]\n\tpath = ${CONFIG}\n`

/** The user's own patterns. A worktree's file takes the place of theirs, so it starts with them. */
export async function personalExcludes(repo: Checkout): Promise<string> {
  const home = repo.env.HOME ?? homedir()
  const folder = join(repo.env.XDG_CONFIG_HOME || join(home, '.config'), 'git')
  const own = join(commonFolder(gitFolder(repo.cwd) ?? repo.cwd), 'config')
  const configs = [own, repo.env.GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'), join(folder, 'config')]
  const named = await remembered(['excludes', configs], configs, () =>
    gitLine(repo, ['config', '--type=path', '--get', 'core.excludesFile'], { expect: [0, 1] }),
  )
  return readText(resolve(repo.cwd, named || join(folder, 'ignore'))) ?? ''
}

/** Hides paths from git in one worktree only. `folder` is its private git folder. */
export function excludeInWorktree(folder: string, personal: string, paths: string[]): void {
  const file = join(folder, 'muster.exclude')
  writeFileSync(file, [personal, ...paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`), ''].join('\n'))
  writeFileSync(join(folder, CONFIG), `[core]\n\texcludesFile = ${JSON.stringify(file)}\n`)
  includeWorktreeConfigs(commonFolder(folder))
}

/** Lists the worktrees that have a config of their own, in the repository's. */
export function includeWorktreeConfigs(common: string): void {
  const includes = listFolder(join(common, 'worktrees'))
    .filter((name) => existsSync(join(common, 'worktrees', name, CONFIG)))
    .map((name) => `[includeIf "gitdir:./worktrees/${name}"]\n\tpath = worktrees/${name}/${CONFIG}\n`)
  if (includes.length === 0) return
  replaceFile(join(common, CONFIG), includes.join(''), { fsync: false })
  if (!readText(join(common, 'config'))?.includes(CONFIG)) appendFileSync(join(common, 'config'), INCLUDE)
}
