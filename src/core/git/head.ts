import { statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { readText } from '../system/files'
import { checkoutAt, gitLine, type Checkout } from './git'

/** A checkout's private git folder. Null when the folder is not the top of a checkout. */
export function gitFolder(checkout: string): string | null {
  const dotGit = join(checkout, '.git')
  const stat = statSync(dotGit, { throwIfNoEntry: false })
  if (!stat?.isFile()) return stat ? dotGit : null
  const target = readText(dotGit)?.match(/^gitdir: (.+)$/m)?.[1]
  return target ? resolve(checkout, target) : null
}

/** The git folder that all worktrees of a repository share. */
export function commonFolder(privateFolder: string): string {
  return resolve(privateFolder, readText(join(privateFolder, 'commondir'))?.trim() ?? '.')
}

/** Null on no branch. */
export async function liveBranch(checkout: string): Promise<string | null> {
  const folder = gitFolder(checkout)
  return folder && branchIn(folder, () => checkoutAt(checkout))
}

/** Reads HEAD, since a git process for each agent would dominate `status`. */
export async function branchIn(folder: string, checkout: () => Checkout): Promise<string | null> {
  const branch = readText(join(folder, 'HEAD'))?.match(/^ref: refs\/heads\/(.+)$/m)?.[1]
  // A reftable repository keeps only this stub in the file.
  if (branch !== '.invalid') return branch ?? null
  return (await gitLine(checkout(), ['branch', '--show-current'])) || null
}

/** The branch that an unfinished rebase will move, where it stands, and the file that names it. */
export function rebaseIn(folder: string): { name: string; tip: string; file: string } | null {
  for (const kind of ['rebase-merge', 'rebase-apply']) {
    const file = join(folder, kind, 'head-name')
    const name = readText(file)?.match(/^refs\/heads\/(.+)$/m)?.[1]
    const tip = readText(join(folder, kind, 'orig-head'))?.trim()
    if (name && tip) return { name, tip, file }
  }
  return null
}
