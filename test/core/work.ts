import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import type { KilledAgent } from '../../src/shared/archive'
import { writeFiles, type Sandbox } from '../support/sandbox'

export const SHOP_FILES = { '.gitignore': '*.log\nnode_modules\n', 'cart.txt': 'cart\n', 'old.txt': 'old\n', run: '' }

/** A commit, and one change of every kind that a commit does not hold. */
export function leaveWork(sandbox: Sandbox, worktree: string) {
  sandbox.commit(worktree, { 'done.txt': 'committed\n' })
  writeFiles(worktree, { 'cart.txt': 'staged\n', 'größe 1.txt': 'new and staged\n' })
  sandbox.git(worktree, 'add', '.')
  writeFiles(worktree, { 'cart.txt': 'unstaged\n', 'notes/todo.txt': 'untracked\n', 'debug.log': 'ignored\n' })
  rmSync(join(worktree, 'old.txt'))
  chmodSync(join(worktree, 'run'), 0o755)
  symlinkSync('nowhere', join(worktree, 'link'))
}

function filesIn(folder: string): Record<string, unknown> {
  const entries = readdirSync(folder).map((name) => {
    const path = join(folder, name)
    const stat = lstatSync(path)
    if (stat.isSymbolicLink()) return [name, `-> ${readlinkSync(path)}`]
    return [name, stat.isDirectory() ? filesIn(path) : `${stat.mode & 0o100} ${readFileSync(path, 'utf8')}`]
  })
  return Object.fromEntries(entries) as Record<string, unknown>
}

/** All that a restore must bring back. */
export function stateOf(sandbox: Sandbox, worktree: string) {
  return {
    files: filesIn(worktree),
    index: sandbox.git(worktree, 'ls-files', '--stage'),
    status: sandbox.git(worktree, 'status', '--porcelain=v2', '--branch'),
  }
}

export async function kill(sandbox: Sandbox, name = 'shop-1') {
  return (await sandbox.json<KilledAgent[]>('kill', name))[0] as KilledAgent
}

export function branchesOf(sandbox: Sandbox, repo: string) {
  return sandbox.git(repo, 'branch', '--format=%(refname:short)').split('\n')
}

export function collectGarbage(sandbox: Sandbox, repo: string) {
  sandbox.git(repo, 'reflog', 'expire', '--expire=now', '--all')
  sandbox.git(repo, 'gc', '--quiet', '--prune=now')
}

export function writeScript(path: string, body: string) {
  writeFiles('/', { [path]: `#!/bin/sh\n${body}\n` })
  chmodSync(path, 0o755)
}

/** Makes the first git call that has `word` among its arguments wait, until it is released or abandoned. */
export function stallGit(sandbox: Sandbox, word: string) {
  const stall = join(sandbox.root, 'stall')
  const wait = `while [ -d ${stall} ] && [ ! -s ${stall}/next ]; do sleep 0.02; done; . ${stall}/next`
  writeScript(
    join(sandbox.bin, 'git'),
    `case " $* " in *" ${word} "*) if mkdir ${stall} 2>/dev/null; then ${wait}; fi;; esac
exec ${sandbox.root}/system/git "$@"`,
  )
  return {
    isReached: () => existsSync(stall),
    release: () => writeFiles(stall, { next: ':' }),
    abandon: () => writeFiles(stall, { next: 'exit' }),
  }
}
