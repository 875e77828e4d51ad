import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { globSync } from 'tinyglobby'
import { gitList, type Checkout } from '../git/git'
import { commonFolder, gitFolder } from '../git/head'
import { remembered } from '../git/remembered'
import { readText } from '../system/files'
import { hasEditableInstall } from './editable-install'
import { excludeInWorktree, personalExcludes } from './exclude'

export interface CarryLists {
  link: string[]
  copy: string[]
}

/** The untracked things of the main checkout that a worktree needs in order to run. */
export interface Carried extends CarryLists {
  from: string
  personalExcludes: string
}

export async function findCarried(main: Checkout, lists: CarryLists, note: (text: string) => void): Promise<Carried> {
  // Some people call their Python environment ".env". A copy of one is large, and does not work.
  const venvs = globSync(
    lists.copy.map((pattern) => `${pattern}/pyvenv.cfg`),
    { cwd: main.cwd, dot: true },
  ).map(dirname)
  const link = [...lists.link, ...venvs].filter((path) => existsSync(join(main.cwd, path)))
  const copy = globSync(lists.copy, { cwd: main.cwd, dot: true, ignore: ['.git', ...venvs] })
  if (link.length + copy.length === 0) return { from: main.cwd, link, copy, personalExcludes: '' }
  const listing = ['ls-files', '-z', '--', ...link, ...lists.copy]
  const [tracked, personal] = await Promise.all([
    remembered([main.cwd, listing], [join(gitFolder(main.cwd) ?? main.cwd, 'index')], () => gitList(main, listing)),
    personalExcludes(main),
  ])
  const trackedFiles = new Set(tracked)
  const isLinkable = (path: string): boolean => {
    if (tracked.some((file) => file === path || file.startsWith(`${path}/`))) return false
    if (!hasEditableInstall(join(main.cwd, path), main.cwd)) return true
    note(
      `${path} is not linked: it has an editable install of the project, so tests would run the main checkout's code. Create one in the set-up command.`,
    )
    return false
  }
  return {
    from: main.cwd,
    link: link.filter(isLinkable),
    copy: copy.filter((file) => !trackedFiles.has(file)),
    personalExcludes: personal,
  }
}

/** Links and copies into a new worktree. Nothing replaces a path, passes through a link or shows as a change. */
export async function carryInto(worktree: Checkout, carried: Carried, note: (text: string) => void): Promise<void> {
  const placed: string[] = []
  for (const path of [...carried.link, ...carried.copy]) {
    if (!isFree(worktree.cwd, path)) continue
    const [source, target] = [join(carried.from, path), join(worktree.cwd, path)]
    mkdirSync(dirname(target), { recursive: true })
    if (carried.link.includes(path)) symlinkSync(source, target)
    else copyFileSync(source, target, constants.COPYFILE_FICLONE)
    placed.push(path)
  }
  const folder = gitFolder(worktree.cwd)
  if (!folder || placed.length === 0) return
  excludeInWorktree(folder, carried.personalExcludes, placed)
  if (!hasNegations(worktree.cwd, folder, placed)) return
  const check = ['check-ignore', '--no-index', '-z', '--stdin']
  const hidden = new Set(await gitList(worktree, check, { input: placed.join('\0'), expect: [0, 1] }))
  for (const path of placed.filter((path) => !hidden.has(path))) {
    rmSync(join(worktree.cwd, path))
    note(`${path} is left out: a "!" rule in .gitignore would make it a change to commit.`)
  }
}

/** Only a "!" rule can outrank the worktree's own exclude file, so most spawns need not ask git. */
function hasNegations(root: string, folder: string, paths: string[]): boolean {
  const folders = paths.flatMap((path) =>
    path.split('/').map((_, depth, parts) => join(root, ...parts.slice(0, depth))),
  )
  const files = [...new Set(folders)].map((each) => join(each, '.gitignore'))
  return [...files, join(commonFolder(folder), 'info', 'exclude')].some((file) => /^!/m.test(readText(file) ?? ''))
}

function isFree(root: string, path: string): boolean {
  let current = root
  for (const part of path.split('/')) {
    current = join(current, part)
    const stat = lstatSync(current, { throwIfNoEntry: false })
    if (!stat?.isDirectory()) return !stat
  }
  return false
}
