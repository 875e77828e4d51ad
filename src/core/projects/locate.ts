import { realpathSync, statSync } from 'node:fs'
import { basename } from 'node:path'
import { git, gitLine, type Checkout } from '../git/git'

/**
 * The folder that a path stands for. A folder of tracked files stands for its repository. Any other folder inside a
 * repository, as in a home kept in git, is a plain folder.
 */
export async function locateProject({ cwd, env }: Checkout): Promise<{ path: string; isRepository: boolean }> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${cwd} is not a folder.`)
  const folder = { cwd: realpathSync(cwd).replace(/[/\\]\.git$/, ''), env: { ...env, LC_ALL: 'C' } }
  const { exit, stdout, stderr } = await git(folder, ['rev-parse', '--is-bare-repository', '--show-prefix'], {
    expect: 'any',
  })
  if (exit !== 0 && !stderr.includes('not a git repository')) throw new Error(stderr.trim())
  const [bare, prefix] = stdout.split('\n')
  if (exit !== 0 || bare === 'true' || !prefix) return { path: folder.cwd, isRepository: exit === 0 }
  if (!(await gitLine(folder, ['ls-files']))) return { path: folder.cwd, isRepository: false }
  return { path: await gitLine(folder, ['rev-parse', '--show-toplevel']), isRepository: true }
}

export function nameForProject(path: string, taken: string[]): string {
  const words = basename(path, '.git')
    .normalize()
    .match(/[\p{L}\p{N}][\p{L}\p{N}_]*/gu) ?? ['project']
  const stem = words.join('-').slice(0, 40)
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}${number}`
    if (!taken.some((other) => other.toLowerCase() === name.toLowerCase())) return name
  }
}
