import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Environment } from '../../shared/core-protocol'
import { PUSH_GUARD_FILE } from '../../shared/node/processes'
import { shellQuote } from '../../shared/text'
import { commonFolder, gitFolder } from '../git/head'
import type { Project } from '../projects/project'
import { listFolder } from '../system/files'
import { pushSetting } from './policy'

// git looks for all hooks in one folder, so each kind needs a stand-in. Those that receive a push never see this setting.
const HOOKS = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge post-rewrite reference-transaction pre-auto-gc post-index-change
  sendemail-validate p4-changelist p4-prepare-changelist p4-post-changelist p4-pre-submit`.split(/\s+/)

const MARK = "# Muster's stand-in for the repository's own hook."

const FIND_OWN = `#!/bin/sh
${MARK}
own=$(unset GIT_CONFIG_PARAMETERS; git rev-parse --git-path "hooks/\${0##*/}") || exit`

const PASS_ON = `${FIND_OWN}
[ ! -x "$own" ] || exec "$own" "$@"
`

// Plain shell that writes no file, so that it also runs in a program's sandbox.
const prePush = (project: Project, branches: string[]): string => `${FIND_OWN}
updates=$(cat; echo .)
printf %s "\${updates%.}" | while read -r update; do
  update=\${update% *}
  for branch in ${[...new Set(branches)].map(shellQuote).join(' ')}; do
    case \${update##* } in refs/heads/$branch)
      echo "Muster: agents may not push to or delete \${update##* refs/heads/}. Push a branch of your own." >&2
      echo ${shellQuote(pushSetting(project))} >&2
      exit 1
    esac
  done
done || exit
[ ! -x "$own" ] || printf %s "\${updates%.}" | "$own" "$@"
`

function folderOf(home: string, project: Project): string {
  return join(home, 'guards', project.name)
}

/** Null for a folder that is no repository. A bare one is its own git folder. */
function sharedFolder({ path }: Project): string | null {
  const common = commonFolder(gitFolder(path) ?? path)
  return existsSync(join(common, 'HEAD')) ? realpathSync(common) : null
}

/**
 * An installer that an agent runs, as lefthook's in "npm install", takes Muster's folder for the repository's.
 * Its hook goes where it was meant to, unless one is there.
 */
export function clearInstalledHook(project: Project, path: string, text: string | null): void {
  if (text?.includes(MARK) || basename(path) === PUSH_GUARD_FILE) return
  const [folder, name, shared] = [dirname(path), basename(path), sharedFolder(project)]
  // It may be a link to a file of the agent's, which must not be written over. "pre-push.old" is the installer's backup.
  for (const file of listFolder(folder))
    if (file === name || file.startsWith(`${name}.`)) rmSync(join(folder, file), { recursive: true, force: true })
  if (!shared || !text || existsSync(join(shared, 'hooks', name))) return
  mkdirSync(join(shared, 'hooks'), { recursive: true })
  writeFileSync(join(shared, 'hooks', name), text, { mode: 0o755 })
}

/** By path. With no branch to protect, git uses the repository's own hooks directly. */
export function pushGuardFiles(home: string, project: Project, branches: string[]): Record<string, string> {
  const folder = folderOf(home, project)
  const hooks = join(folder, 'hooks')
  return {
    ...Object.fromEntries(HOOKS.map((name) => [join(hooks, name), PASS_ON])),
    [join(hooks, 'pre-push')]: prePush(project, branches),
    [join(folder, PUSH_GUARD_FILE)]: branches.length > 0 ? `[core]\nhooksPath = ${JSON.stringify(hooks)}\n` : '',
  }
}

/** Guards these projects' checkouts and submodules, and no other repository. A program may drop GIT_CONFIG_KEY_0 as a secret. */
export function pushGuardEnvironment(home: string, projects: Project[], base: Environment): Environment {
  const settings = projects.flatMap((project) => {
    const shared = sharedFolder(project)?.replace(/[*?[\\]/g, '\\$&')
    if (!shared) return []
    const file = shellQuote(join(folderOf(home, project), PUSH_GUARD_FILE))
    return [shared, `${shared}/**`].map((folder) => `${shellQuote(`includeIf.gitdir:${folder}.path`)}=${file}`)
  })
  return settings.length > 0
    ? { GIT_CONFIG_PARAMETERS: [base.GIT_CONFIG_PARAMETERS || [], settings].flat().join(' ') }
    : {}
}
