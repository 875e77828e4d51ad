import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join, parse, resolve, sep } from 'node:path'
import which from 'which'
import type { Environment } from '../../shared/core-protocol'

interface Target {
  worktree: string
  file?: string
  line: number
}

/** Graphical editors, in the order in which they are looked for, and how each is sent to a line. */
const EDITORS: { names: string[]; goTo: (worktree: string, file: string, line: number) => string[] }[] = [
  {
    names: ['code', 'cursor', 'windsurf', 'codium', 'code-insiders'],
    goTo: (worktree, file, line) => [worktree, '--goto', `${file}:${line}`],
  },
  { names: ['zed', 'zeditor', 'subl'], goTo: (worktree, file, line) => [worktree, `${file}:${line}`] },
  {
    names: ['idea', 'webstorm', 'pycharm', 'goland', 'clion', 'rustrover', 'kate', 'mate'],
    goTo: (_, file, line) => ['--line', String(line), file],
  },
  { names: ['gvim', 'mvim', 'emacs', 'gedit'], goTo: (_, file, line) => [`+${line}`, file] },
]

/** Gives the editor's path. No shell is involved, so a file's name is never read as a command. */
export async function openEditor(setting: string | undefined, target: Target, env: Environment): Promise<string> {
  const { worktree, file, line } = target
  const path = resolve(worktree, file ?? '.')
  if (!(join(path, sep).startsWith(join(worktree, sep)) && existsSync(path)))
    throw new Error(file ? `There is no ${file} in ${worktree}.` : `The folder ${worktree} is gone.`)
  const [editor, ...flags] = await findEditor(setting?.trim(), env)
  const known = EDITORS.find(({ names }) => names.includes(parse(editor).name))
  const args = [...flags, ...(file && known ? known.goTo(worktree, path, line) : [path])]
  const child = spawn(editor, args, { cwd: worktree, env, detached: true, stdio: 'ignore' })
  child.unref()
  await once(child, 'spawn')
  return editor
}

async function findEditor(setting: string | undefined, env: Environment): Promise<[string, ...string[]]> {
  const words = setting?.match(/"[^"]*"|'[^']*'|\S+/g)?.map((word) => word.replace(/^(["'])(.*)\1$/, '$2'))
  const candidates = setting && words ? [[setting], words] : EDITORS.flatMap(({ names }) => names.map((name) => [name]))
  for (const [name = '', ...flags] of candidates) {
    const found = await which(name, { path: env.PATH, nothrow: true })
    if (found) return [found, ...flags]
  }
  const cause = setting ? `The editor "${setting}" is not on your PATH` : 'No graphical editor is on your PATH'
  throw new Error(`${cause}. Set "editor" in the settings to a command such as "code".`)
}
